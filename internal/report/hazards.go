package report

import "fmt"

// copiedHazard is a hazard with the other places that have it word for word, as roots made from one template do.
type copiedHazard struct {
	Hazard
	others []string
}

// foldedHazards is for the formats that a person reads. The others list every place.
func (d *Document) foldedHazards(unfolded bool) []copiedHazard {
	return foldHazards(d.Hazards, func(h Hazard) string {
		if unfolded {
			return h.At.prefix() + h.Rule + h.Cause
		}
		return fmt.Sprintln(h.Rule, h.Address, h.Cause, h.Remedy)
	})
}

func foldHazards(hazards []Hazard, key func(Hazard) string) []copiedHazard {
	return each(groupBy(hazards, key), func(group []Hazard) copiedHazard {
		return copiedHazard{group[0], each(group[1:], func(h Hazard) string { return h.At.String() })}
	})
}

func (d *Document) hazardsText(t *Terminal) {
	hazards := d.foldedHazards(t.Verbose)
	if t.density == byKind {
		hazards = foldHazards(d.Hazards, func(h Hazard) string { return h.Rule })
	}
	shown, rest := split(hazards, max(t.routine, 1))
	for _, h := range shown {
		heading := joined("  ", h.Address, h.At.String(), "["+h.Rule+"]")
		switch t.density {
		case byKind:
			t.Line(Warn, "hazard    ", joined(", and ", heading, counted(len(h.others), "other"))+": "+h.Cause)
		case terse:
			t.Line(Warn, "hazard    ", joined("; ", heading+"  "+h.Cause, h.Remedy))
		default:
			t.Line(Warn, "hazard    ", heading)
			t.field("also at", h.elsewhere())
			t.field("why", h.Cause)
			t.field("next", h.Remedy)
			t.blank()
		}
	}
	t.more(len(rest), "kind")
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
