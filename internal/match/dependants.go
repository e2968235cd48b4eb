package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// heldValue is what a dependant's object has where its argument is an attribute of a newcomer.
type heldValue struct {
	attribute string
	stored    *eval.Value
}

type heldByDependants map[*eval.Instance][]heldValue

// heldByDependants asks the instances that have an object, and the newcomers that only one orphan fits.
func (r *relocator) heldByDependants() heldByDependants {
	held := heldByDependants{}
	record := func(parts []comparedPart) {
		for _, part := range parts {
			if parent, attribute := attributeRead(part.given); parent != nil {
				held[parent] = append(held[parent], heldValue{attribute, part.stored})
			}
		}
	}
	for instance := range resourceInstances(r.world, func(*config.Tree, *config.Block) bool { return true }) {
		if node := r.nodeOf(instance); node != nil {
			record(argumentsOf(instance).compare(node.Objects[0]))
		}
	}
	for _, n := range r.newcomers {
		if !r.awaitsParent(n) {
			continue
		}
		if fits := r.fitsAmong(n, r.holdersOf(n, true)); len(fits) == 1 && fits[0].identified {
			record(fits[0].parts)
		}
	}
	return held
}

func (held heldByDependants) confirm(n *newcomer, o *orphan) bool {
	return len(held[n.Instance]) > 0 && !slices.ContainsFunc(held[n.Instance], func(h heldValue) bool {
		own := attribute(o.node, h.attribute)
		equal := func(v *eval.Value) bool { return v.Hash() == own.Hash() }
		return !equal(h.stored) && !slices.ContainsFunc(h.stored.Items(), equal)
	})
}
