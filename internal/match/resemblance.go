package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/eval"
)

// Providers store other values than they were given, and objects drift. So an object that seems to have lost its
// item may be that of an item that seems new, and to tell them apart would destroy what the original leaves alone.

// Beyond this many combinations of leftover objects and new items, only those at one position are compared.
const maxCombinations = 10_000

// hasLeftovers reports whether an object has no instance while an instance has no object.
func (g *group) hasLeftovers() bool { return g.pairs < len(g.objects) && g.pairs < len(g.instances) }

// likeness is how an object answers the claims that an instance has from its item.
type likeness struct {
	agreed, otherForm int
	denied            []claim
}

// storedTexts is what an object holds, by exact path.
type storedTexts map[uint64]string

func (t *table) textsOf(o *object) storedTexts {
	texts := storedTexts{}
	t.stored(o, func(at path, text string, _ *eval.Value) { texts[at.exact] = text })
	return texts
}

func (t *table) likeness(inst *instance, o *object, texts storedTexts) (l likeness) {
	for _, c := range t.rows[inst.index].claims {
		switch {
		case c.origin&ofItem == 0:
		case t.holds(o, c.loose):
			l.agreed++
		case c.at.soft || !t.denies(o, c):
		case c.verbatim || !isOtherForm(c.text, texts[c.at.exact]):
			l.denied = append(l.denied, c)
		case c.text != "" && texts[c.at.exact] != "0":
			l.agreed++ // A default or a zero would fit any item, but this does not.
			fallthrough
		default:
			l.otherForm++
		}
	}
	return l
}

// pairOtherForms pairs where all that an object denies may be a provider's way of storing the item's values.
func (t *table) pairOtherForms() {
	g := t.g
	if !g.hasLeftovers() {
		return
	}
	anywhere := (len(g.objects)-g.pairs)*(len(g.instances)-g.pairs) <= maxCombinations
	leftovers := slices.DeleteFunc(slices.Clone(g.objects), func(o *object) bool { return o.instance != nil })
	texts, fitting, suitors := map[*object]storedTexts{}, map[*instance][]*object{}, map[*object]int{}
	for _, o := range leftovers {
		texts[o] = t.textsOf(o)
	}
	for _, inst := range g.instances {
		candidates := leftovers
		if !anywhere {
			candidates = []*object{g.atPosition(inst)}
		}
		for _, o := range candidates {
			if inst.object != nil || texts[o] == nil {
				continue
			}
			if l := t.likeness(inst, o, texts[o]); l.denied == nil && l.otherForm > 0 && l.agreed > 0 {
				fitting[inst] = append(fitting[inst], o)
				suitors[o]++
			}
		}
	}
	for _, inst := range g.instances {
		switch objects := fitting[inst]; {
		case len(objects) == 1 && suitors[objects[0]] == 1:
			g.pairWithFamily(inst, objects[0])
		case !g.shifted && slices.Contains(objects, g.atPosition(inst)):
			g.pairWithFamily(inst, g.atPosition(inst))
		}
	}
}

// pairByResemblance pairs a new item with the leftover object at its position, as the original does, if they share
// most of what they hold. Where that may as well come from the wrong variables, the object is only marked as doubtful.
func (t *table) pairByResemblance() {
	g := t.g
	g.resembled = true
	if !g.hasLeftovers() {
		return
	}
	borne, variablesFit := t.borne(), g.pairs > 0
	mayBeUnedited := !g.shifted && len(g.objects) == len(g.instances)
	for _, inst := range g.instances {
		o := g.atPosition(inst)
		if inst.object != nil || o == nil || o.instance != nil {
			continue
		}
		texts := t.textsOf(o)
		l := t.likeness(inst, o, texts)
		all := func(is func(claim) bool) bool {
			return l.denied != nil && !slices.ContainsFunc(l.denied, func(c claim) bool { return !is(c) })
		}
		switch {
		case l.denied == nil:
		case l.agreed <= len(l.denied):
			o.doubtful = t.updates(inst, o) || mayBeUnedited && all(func(c claim) bool {
				return !c.verbatim && (!borne[c.at.exact] || mayBeEncoded(c.text, texts[c.at.exact]) || sharesAllWords(o.ownKey.Text(), inst.newKey.Text()))
			})
		case variablesFit || all(func(c claim) bool { return c.inPlace && !c.whole }):
			g.pairWithFamily(inst, o)
		default:
			o.doubtful = true
		}
	}
}

// updates reports whether all that an object denies changes in place, so that the original keeps it for the instance.
// Nothing shows whether that is drift, an edit or another item: to pair would hand a new user the keys of an old one.
func (t *table) updates(inst *instance, o *object) bool {
	return !slices.ContainsFunc(t.rows[inst.index].claims, func(c claim) bool { return !c.inPlace && !c.at.soft && t.denies(o, c) })
}

// pairWithFamily takes along the family's objects of the same item, which have followed this one to another key.
func (g *group) pairWithFamily(inst *instance, o *object) {
	for _, sibling := range g.siblings() {
		theirs, other := sibling.at[position(o.key)], sibling.instanceFor[inst.newKey]
		if sibling.inStep && theirs.instance == nil && other != nil && other.object == nil {
			sibling.pair(other, theirs)
		}
	}
	g.pair(inst, o)
}
