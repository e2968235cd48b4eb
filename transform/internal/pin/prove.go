package pin

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// prove parses the pinned text afresh and holds it against the unpinned, in every environment. Each table must give its
// entries, each edited expression must keep its value, and each guard must hold. It refuses the tables that fail.
//
// An entry from state, or a free number, is meant to differ. Where there are such, the values are compared for the same
// code with the live choices in their place.
func (p *pinner) prove(tables []*table, result *Result) error {
	worlds := p.worldsOf(result)
	for _, t := range tables {
		if slices.ContainsFunc(t.entries, func(e entry) bool { return !t.gives(worlds[e.Environment], e) }) {
			p.refuse(t, notProven+t.ref.String()+" would not hold them")
		}
	}
	if slices.ContainsFunc(tables, func(t *table) bool {
		return !t.written && slices.ContainsFunc(t.entries, func(e entry) bool { return e.departs })
	}) {
		w := p.write(tables, entry.asLive)
		if w.failed {
			return nil
		}
		live, err := w.result()
		if err != nil {
			return err
		}
		worlds = p.worldsOf(live)
	}
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.written })
	for i, environment := range p.Environments {
		if !environment.Guessed && len(tables) > 0 {
			p.compare(tables, environment.Root, worlds[i])
		}
	}
	return nil
}

const notProven = "the pins are not proven, which is a fault of tfmod: "

func (p *pinner) worldsOf(result *Result) []*eval.World {
	worlds := make([]*eval.World, len(result.Trees))
	for i, tree := range result.Trees {
		worlds[i] = eval.New(tree, result.Inputs[i])
	}
	return worlds
}

// counterpart is the scope of another evaluation at the same address, or nil.
func counterpart(world *eval.World, scope *eval.Scope) *eval.Scope {
	if scope.Call == nil {
		return world.Root
	}
	if call := world.Find(scope.Path); call != nil {
		return call.Module()
	}
	return nil
}

func (t *table) gives(world *eval.World, e entry) bool {
	scope := counterpart(world, e.scope())
	if scope == nil {
		return false
	}
	v := scope.Value(t.ref)
	if e.keyed {
		v = v.Attr(e.Key)
	}
	return v.Hash() == e.value.Hash()
}

func (p *pinner) compare(tables []*table, root *eval.Scope, world *eval.World) {
	refuseAll := func(t *table, why string) {
		if t.refusal == "" {
			p.refuse(t, why)
		}
	}
	crosses := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool {
		return !slices.ContainsFunc(t.readers, func(r *reader) bool { return r.names != nil && len(r.names.needs) > 0 })
	})
	if len(crosses) > 0 && new(config.Graph).Cycle(world.Root.Tree) != nil {
		for _, t := range crosses {
			refuseAll(t, "passing the names of its list between modules would make a dependency cycle")
		}
		return
	}
	for before := range flow.Scopes(root) {
		after := counterpart(world, before)
		for _, t := range tables {
			if t.module == before.Tree.Module {
				for _, r := range t.readers {
					if after == nil || !keeps(before, after, r.Declaration, r.Attribute) {
						refuseAll(t, notProven+r.Declaration.String()+" would change")
					}
				}
			}
		}
	}
	// A new output shows wherever a module is read as a whole.
	if len(crosses) > 0 && !slices.ContainsFunc(tables, func(t *table) bool { return t.refusal != "" }) {
		if changed := firstChange(root, world); changed != "" {
			for _, t := range crosses {
				refuseAll(t, fmt.Sprintf("it needs a new output with the names of its list, and that would change %s, which reads the whole module", changed))
			}
		}
	}
}

// keeps reports whether an attribute of a declaration has the same value in two scopes, and its guards hold.
func keeps(before, after *eval.Scope, ref config.Ref, attribute syntax.Argument) bool {
	if ref.Kind != config.ToBlock {
		return alike(before.Value(ref), after.Value(ref))
	}
	old, pinned := before.Expand(ref.Block), after.Expand(ref.Block)
	if attribute.Is("for_each") {
		return alike(old.Repeat, pinned.Repeat)
	}
	name := flow.ArgumentOf(attribute)
	return slices.EqualFunc(old.Instances, pinned.Instances, func(a, b *eval.Instance) bool {
		return a.Key == b.Key && alike(a.Argument(name), b.Argument(name)) && broken(b) <= broken(a)
	})
}

// alike asks nothing of what failed before.
func alike(before, after *eval.Value) bool { return before.Failed() || eval.Same(before, after) }

// broken counts the preconditions of an instance that do not hold.
func broken(instance *eval.Instance) int {
	count := 0
	if lifecycle := lifecycleOf(instance.Block); lifecycle != nil {
		for _, nested := range lifecycle.Body.Blocks {
			if condition := nested.Body.Attributes["condition"]; nested.Type == "precondition" && condition != nil {
				v := instance.Env().Eval(condition.Expr)
				if truth, known := v.Truth(); v.Failed() || known && !truth {
					count++
				}
			}
		}
	}
	return count
}

// firstChange names an output of the root or a resource that differs, or is empty.
func firstChange(root *eval.Scope, world *eval.World) string {
	for _, node := range root.Tree.Nodes() {
		if node.Ref.Kind == config.ToOutput && !alike(spread(root.Value(node.Ref)), spread(world.Root.Value(node.Ref))) {
			return node.Ref.String()
		}
	}
	for before := range flow.Scopes(root) {
		after := counterpart(world, before)
		for _, block := range before.Tree.Module.Ordered {
			if after == nil || block.Addr.Mode != addr.Module && !slices.EqualFunc(before.Expand(block.Addr).Instances, after.Expand(block.Addr).Instances, sameArguments) {
				return block.Addr.String()
			}
		}
	}
	return ""
}

func sameArguments(a, b *eval.Instance) bool {
	return a.Key == b.Key && !slices.ContainsFunc(a.ArgumentNames(), func(name string) bool { return !alike(spread(a.Argument(name)), spread(b.Argument(name))) })
}

// spread puts the number of its outputs beside each module in a value, since an instance is otherwise known by its address.
func spread(v *eval.Value) *eval.Value {
	if v.Kind() == eval.Whole && v.Instance().Module() != nil {
		return eval.Sequence(eval.Tuple, []*eval.Value{v, eval.Int(len(v.Instance().Module().Tree.Module.Outputs))})
	}
	if v.Known() || v.Len() == 0 {
		return v
	}
	parts := slices.Clone(v.Parts())
	for i, part := range parts {
		parts[i] = spread(part)
	}
	return v.Rebuild(v.Keys(), parts)
}
