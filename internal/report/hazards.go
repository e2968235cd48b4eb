package report

import "fmt"

// copiedHazard is a hazard with the other places that have it word for word, as roots made from one template do.
type copiedHazard struct {
	Hazard
	others []string
}

// foldedHazards is for the formats that a person reads. The others list every place.
func (d *Document) foldedHazards() []copiedHazard {
	var folded []copiedHazard
	first := map[Hazard]int{}
	for _, h := range d.Hazards {
		words := h
		words.At = Location{}
		if i, seen := first[words]; seen {
			folded[i].others = append(folded[i].others, h.At.String())
			continue
		}
		first[words] = len(folded)
		folded = append(folded, copiedHazard{Hazard: h})
	}
	return folded
}

// elsewhere is empty for a hazard that has no copies.
func (h copiedHazard) elsewhere() string {
	const named = 5
	if len(h.others) > named {
		return fmt.Sprintf("%s, which `--format json` lists", some(h.others, named))
	}
	return some(h.others, named)
}

func (h copiedHazard) sentence() string {
	text := joined("; ", joined(": ", h.Address, h.Cause), h.Remedy)
	if len(h.others) > 0 {
		text += "; also at " + h.elsewhere()
	}
	return text
}

func (h copiedHazard) alert() alert { return alert{h.Rule, h.Address, h.sentence() + ".", h.At} }
