package match

import (
	"slices"
)

// class is the free instances that make the same claims, with the objects that bear them all out.
type class struct {
	instances []*instance
	features  []uint64
	objects   []*object
}

// classes sorts the free instances by the chosen claims. Unless all is set, only free objects count.
func (t *table) classes(chosen func(claim) bool, exact, all bool) []*class {
	var classes []*class
	bySum := map[uint64]*class{}
	for _, inst := range t.g.instances {
		if inst.object != nil {
			continue
		}
		var features []uint64
		var sum uint64
		for _, c := range t.rows[inst.index].claims {
			if feature := c.feature(exact); chosen(c) {
				features, sum = append(features, feature), sum+feature
			}
		}
		if features == nil {
			continue
		}
		if bySum[sum] == nil {
			bySum[sum] = &class{features: features}
			classes = append(classes, bySum[sum])
		}
		bySum[sum].instances = append(bySum[sum].instances, inst)
	}
	for _, c := range classes {
		rarest := slices.MinFunc(c.features, func(a, b uint64) int { return len(t.holders[a]) - len(t.holders[b]) })
		for _, i := range t.holders[rarest] {
			o := t.g.objects[i]
			if (all || o.free()) && !slices.ContainsFunc(c.features, func(f uint64) bool { return !t.holds(o, f) }) {
				c.objects = append(c.objects, o)
			}
		}
	}
	return classes
}

func (c claim) feature(exact bool) uint64 {
	if exact {
		return c.exact
	}
	return c.loose
}

// pairClasses pairs where an instance and an object have only each other. With twins, as many
// instances as there are objects like them are paired in order.
func (t *table) pairClasses(classes []*class, twins bool) {
	suitors := map[*object]int{}
	for _, c := range classes {
		for _, o := range c.objects {
			suitors[o]++
		}
	}
	contested := func(o *object) bool { return suitors[o] > 1 || !o.free() }
	for _, c := range classes {
		if len(c.instances) != len(c.objects) || len(c.instances) > 1 && !twins || slices.ContainsFunc(c.objects, contested) {
			continue
		}
		slices.SortStableFunc(c.instances, func(a, b *instance) int { return a.key.Compare(b.key) })
		for i, inst := range c.instances {
			t.g.pair(inst, c.objects[i])
		}
	}
}

// pairByKey pairs by the arguments that carry the key. Where two objects have one key, as
// after an interrupted apply, the other arguments and then the position choose.
func (t *table) pairByKey() {
	for _, exact := range []bool{true, false} {
		classes := t.classes(func(c claim) bool { return (c.origin == fromKey || c.beside && !exact) && !c.at.soft }, exact, false)
		for _, c := range classes {
			if len(c.instances) == 1 && len(c.objects) > 1 {
				c.objects = t.closest(c.instances[0], c.objects)
				for _, o := range c.objects {
					o.duplicateOf = c.instances[0]
				}
			}
		}
		t.pairClasses(classes, false)
	}
}

// pairByStoredKey passes over the arguments that no object bears out for any instance: the provider may store a hash of them.
func (t *table) pairByStoredKey() {
	borne := t.borne()
	t.pairClasses(t.classes(func(c claim) bool { return c.origin == fromKey && c.whole && !c.at.soft && borne[c.at.exact] }, true, false), false)
}

// borne holds the paths at which some object has what some instance claims.
func (t *table) borne() map[uint64]bool {
	borne := map[uint64]bool{}
	for _, w := range t.rows {
		for _, c := range w.claims {
			borne[c.at.exact] = borne[c.at.exact] || t.holders[c.loose] != nil
		}
	}
	return borne
}

// pairByKeyInTags pairs by tags and descriptions that carry the key, if no other argument speaks against them.
func (t *table) pairByKeyInTags() {
	for _, exact := range []bool{true, false} {
		classes := t.classes(func(c claim) bool { return c.origin == fromKey && c.at.soft }, exact, true)
		t.pairClasses(t.uncontradicted(classes), false)
	}
}

// refusePositions marks the objects that deny the item at their position.
func (t *table) refusePositions() {
	for _, inst := range t.g.instances {
		if o := t.g.atPosition(inst); o != nil && o.free() {
			// A moved block that brings it there is overruled only by the key.
			o.refused = !t.g.vouchedFor(o) && t.contradicts(inst, o, ofItem|fromBoth) ||
				slices.ContainsFunc(t.rows[inst.index].claims, func(c claim) bool { return c.carries && !c.at.soft && t.denies(o, c) })
		}
	}
}

// pairBySiblings pairs by what was read from the objects of the same item, if no other object has it.
// What can change in place may have been exchanged by hand, so the family and the dependants are asked first.
func (t *table) pairBySiblings() {
	t.pairClasses(t.uncontradicted(t.classes(func(c claim) bool { return c.origin == fromSibling && !c.inPlace }, true, true)), false)
}

func (t *table) uncontradicted(classes []*class) []*class {
	return slices.DeleteFunc(classes, func(c *class) bool {
		return len(c.objects) == 1 && t.contradicts(c.instances[0], c.objects[0], fromKey)
	})
}

func (t *table) closest(inst *instance, objects []*object) []*object {
	var best []*object
	most := -1
	for _, o := range objects {
		agreed := 0
		for _, c := range t.rows[inst.index].claims {
			if t.holds(o, c.loose) {
				agreed += 2
			}
		}
		if t.g.atPosition(inst) == o {
			agreed++
		}
		if agreed > most {
			best, most = nil, agreed
		}
		if agreed == most {
			best = append(best, o)
		}
	}
	return best
}

// pairInFull pairs where an object bears out every claim of the origins, or all but tags and descriptions.
func (t *table) pairInFull(origins origin, twins bool) {
	for _, soft := range []bool{true, false} {
		for _, exact := range []bool{true, false} {
			t.pairClasses(t.classes(func(c claim) bool { return c.origin&origins != 0 && (soft || !c.at.soft) }, exact, false), twins)
		}
	}
}

// pairInPart allows for drift: what only one instance claims and only one object
// has must outweigh what that object denies, and point to no other pair.
func (t *table) pairInPart() {
	claimants := map[uint64]int{}
	for _, w := range t.rows {
		for _, c := range w.claims {
			claimants[c.loose]++
		}
	}
	var classes []*class
	for _, inst := range t.g.instances {
		if inst.object != nil {
			continue
		}
		agreed := map[*object]int{}
		for _, c := range t.rows[inst.index].claims {
			if holders := t.holders[c.loose]; c.origin&ofItem != 0 && len(holders) == 1 && claimants[c.loose] == 1 {
				agreed[t.g.objects[holders[0]]] += c.weight()
			}
		}
		candidates := &class{instances: []*instance{inst}}
		for o, weight := range agreed {
			if o.free() && weight > t.denied(inst, o) {
				candidates.objects = append(candidates.objects, o)
			}
		}
		classes = append(classes, candidates)
	}
	t.pairClasses(classes, false)
}

func (t *table) denied(inst *instance, o *object) (weight int) {
	for _, c := range t.rows[inst.index].claims {
		if c.origin&ofItem != 0 && !c.at.soft && t.denies(o, c) {
			weight += c.weight()
		}
	}
	return weight
}

func (c claim) weight() int {
	if c.origin == fromKey && !c.at.soft {
		return 2
	}
	return 1
}
