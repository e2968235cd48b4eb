package match

import (
	"iter"
	"regexp"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
)

// affixes is the text around a key at one path.
type affixes struct {
	at            uint64
	before, after string
}

var number = regexp.MustCompile(`[0-9]+`)

// qualifies reports whether the text is what a provider adds to a name: a path before it, or a domain after it.
func (a affixes) qualifies(claimed affixes) bool {
	before, startsAlike := strings.CutSuffix(a.before, claimed.before)
	after, endsAlike := strings.CutPrefix(a.after, claimed.after)
	return startsAlike && endsAlike && before+after != "" &&
		(before == "" || strings.HasSuffix(before, "/") || strings.HasSuffix(before, ":")) && (after == "" || after[0] == '.')
}

// pairByAffixes is for a block none of whose objects has its key as the arguments spell it: the
// provider qualifies names, or the text around the key was edited. Most objects must then hold a
// declared key between the same two texts. An object that gives a key of its own is a removed item,
// unless only a qualifier sets it apart.
func (t *table) pairByAffixes() {
	if t.g.pairs > 0 || t.g.complete() || t.keyStored() {
		return
	}
	recovered := t.recoveredKeys()
	instances, claimed := map[string]*instance{}, map[uint64]affixes{}
	for _, inst := range t.g.instances {
		key := normal(inst.newKey.Text())
		if _, twin := instances[key]; twin {
			return
		}
		instances[key] = inst
		for _, c := range t.rows[inst.index].claims {
			if before, after, found := strings.Cut(normal(c.text), key); c.carries && found && key != "" {
				claimed[c.at.loose] = around(c.at, before, after)
			}
		}
	}
	if len(claimed) == 0 {
		return
	}
	var best affixes
	found := map[affixes][]*class{}
	for _, o := range t.g.objects {
		t.stored(o, func(at path, text string, _ *eval.Value) {
			if want, ok := claimed[at.loose]; ok && o.free() {
				for a, inst := range keysIn(at, normal(text), instances) {
					if own := recovered[o]; own.IsZero() || own == inst.newKey || a.qualifies(want) {
						found[a] = append(found[a], &class{instances: []*instance{inst}, objects: []*object{o}})
					}
				}
			}
		})
	}
	most, tied := 0, false
	for a, classes := range found {
		if len(classes) > most {
			best, most, tied = a, len(classes), false
		} else if len(classes) == most && (a.before != best.before || a.after != best.after) && !samePairs(classes, found[best]) {
			tied = true
		}
	}
	if tied || most*2 <= min(len(t.g.instances), len(t.g.objects)) || most < 2 && best != claimed[best.at] && !best.qualifies(claimed[best.at]) {
		return
	}
	t.pairDistinct(found[best])
	t.g.reshaped = t.g.pairs > 0 && best != claimed[best.at]
}

// around hides numbers, which may be positions.
func around(at path, before, after string) affixes {
	return affixes{at.loose, number.ReplaceAllString(before, "0"), number.ReplaceAllString(after, "0")}
}

func keysIn(at path, text string, instances map[string]*instance) map[affixes]*instance {
	found := map[affixes]*instance{}
	for start, end := range spans(text) {
		if inst := instances[text[start:end]]; inst != nil {
			found[around(at, text[:start], text[end:])] = inst
		}
	}
	return found
}

// spans visits the parts of a name that start and end between words. A long text is no name, and has none.
func spans(text string) iter.Seq2[int, int] {
	const maxCuts = 64
	var cuts []int
	for i := 0; i <= len(text) && len(cuts) <= maxCuts; i++ {
		if isBoundary(text, i) {
			cuts = append(cuts, i)
		}
	}
	return func(yield func(start, end int) bool) {
		for i := 0; i < len(cuts) && len(cuts) <= maxCuts; i++ {
			for _, end := range cuts[i+1:] {
				if !yield(cuts[i], end) {
					return
				}
			}
		}
	}
}

func samePairs(a, b []*class) bool {
	for i := range a {
		if a[i].instances[0] != b[i].instances[0] || a[i].objects[0] != b[i].objects[0] {
			return false
		}
	}
	return true
}

// pairDistinct leaves out an instance that several objects point to.
func (t *table) pairDistinct(classes []*class) {
	count := map[*instance]int{}
	for _, c := range classes {
		count[c.instances[0]]++
	}
	var distinct []*class
	for _, c := range classes {
		if count[c.instances[0]] == 1 {
			distinct = append(distinct, c)
		}
	}
	t.pairClasses(distinct, false)
}
