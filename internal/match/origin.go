package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// item stands for the item in a probe.
const item = "the item"

// invalidPart stands for what a probe could not compute, which may hold the item too.
const invalidPart = "an invalid argument"

func isItem(v *eval.Value) bool { return isInput(v, item) }

func isInput(v *eval.Value, wanted string) bool {
	if v.Op() != eval.OpInput {
		return false
	}
	name, _ := v.Operands()[0].Text()
	return name == wanted
}

// origin classifies one value of the instance with the given key, by the symbolic value that made it.
func (r *reader) origin(v, probe *eval.Value, key addr.Key) origin {
	if source := v.Instance(); source != nil && r.g.isSibling(source, key) {
		return fromSibling
	}
	from := fromItem
	if probe != nil && !probe.Failed() {
		from = r.originOfSymbol(probe)
	}
	switch {
	case !v.Has(eval.Positional) || from == fixed:
		return from
	case from == fromItem:
		return fromBoth
	}
	return fromPosition
}

func (r *reader) originOfSymbol(probe *eval.Value) origin {
	switch found := r.sources(probe); {
	case found&(fromItem|fromSibling) != 0:
		return fromItem
	case found&fromParallel != 0:
		return fromParallel
	}
	return fixed
}

// sources is all that a symbolic value mentions.
func (r *reader) sources(v *eval.Value) origin {
	if v.Known() {
		return 0
	}
	found, ok := r.origins[v]
	switch {
	case ok:
	case isItem(v), isInput(v, invalidPart):
		found = fromItem
	case v.Op() == eval.OpInput:
		found = fromParallel
	case v.Failed():
		found = fromItem
	default:
		for _, part := range slices.Concat(v.Operands(), v.Items()) {
			found |= r.sources(part)
			if part.Len() > 0 && part.At(0).Instance() != nil && r.g.inFamily(part.At(0).Instance()) {
				found |= fromSibling
			}
		}
	}
	r.origins[v] = found
	return found
}

// inFamily reports whether an instance is of another block of the family.
func (g *group) inFamily(instance *eval.Instance) bool {
	other := g.m.Rekeys[instance.Block]
	return g.rekey != nil && other != nil && other.Family == g.rekey.Family && instance.Block != g.block && instance.Scope.Tree.Module == g.module.tree.Module
}

// isSibling reports whether an instance has an object, and stands for the same item as the one with the given key.
func (g *group) isSibling(instance *eval.Instance, key addr.Key) bool {
	for g.rekey != nil && instance.Scope.Call != nil && !g.inFamily(instance) {
		if g.m.object(instance) == nil {
			return false
		}
		instance = instance.Scope.Call
	}
	other := g.module.groups[instance.Block.Addr]
	if !g.inFamily(instance) || other == nil {
		return false
	}
	theirs := other.instanceAt[instance.Key]
	return theirs != nil && theirs.object != nil && theirs.newKey == g.instanceAt[key].newKey
}
