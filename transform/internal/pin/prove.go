package pin

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// prove parses the pinned text afresh and holds it against the unpinned, in every environment. Each table must give its
// entries, each expression that reads one must keep its value, and each guard must hold. It refuses the tables that fail.
//
// An entry from state, or a free number, is meant to differ. Where there is one, nothing may fail that did not before,
// and the values are compared for the same code with the live choices in the tables.
func (p *pinner) prove(tables []*table, result *Result) error {
	roots, departs := p.rootsOf(result), map[int]bool{}
	for _, t := range tables {
		for _, e := range t.entries {
			if departs[e.Environment] = departs[e.Environment] || e.departs; !t.isRefused() && !t.gives(roots[e.Environment], e) {
				p.refuse(t, notProven+t.ref.String()+" would not hold them")
			}
		}
	}
	changed := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.written && len(t.entries) == 0 })
	for i, environment := range p.Environments {
		if departs[i] {
			p.check(changed, environment.Root, roots[i], stillWorks)
		} else {
			p.compare(changed, environment.Root, roots[i])
		}
	}
	fresh := slices.DeleteFunc(changed, func(t *table) bool { return t.written })
	if len(fresh) == 0 || !slices.Contains(slices.Collect(maps.Values(departs)), true) {
		return nil
	}
	live, err := p.write(tables, (*entry).asLive)
	if live == nil {
		return err
	}
	for i, root := range p.rootsOf(live) {
		if departs[i] {
			p.compare(fresh, p.Environments[i].Root, root)
		}
	}
	return nil
}

const notProven = "the pins are not proven, which is a fault of tfmod: "

// rootsOf evaluates the pinned text as each environment's Root evaluates the unpinned.
func (p *pinner) rootsOf(result *Result) []*eval.Scope {
	roots := make([]*eval.Scope, len(result.Trees))
	for i, tree := range result.Trees {
		roots[i] = p.Environments[i].Evaluate(tree, result.Inputs[i])
	}
	return roots
}

func (t *table) gives(root *eval.Scope, e *entry) bool {
	scope := match.ScopeAt(root, e.scope().Path)
	if scope == nil {
		return false
	}
	v := scope.Value(t.ref)
	if e.keyed {
		v = v.Attr(e.Key)
	}
	return v.Hash() == e.value.Hash()
}

func (p *pinner) refuseAll(tables []*table, why string) {
	for _, t := range tables {
		if !t.isRefused() {
			p.refuse(t, why)
		}
	}
}

func (p *pinner) compare(tables []*table, unpinned, pinned *eval.Scope) {
	crosses := slices.DeleteFunc(slices.Clone(tables), func(t *table) bool {
		return !slices.ContainsFunc(t.readers, func(r *reader) bool { return r.names != nil && len(r.names.needs) > 0 })
	})
	if len(crosses) > 0 && new(config.Graph).Cycle(pinned.Tree) != nil {
		p.refuseAll(crosses, "passing the names of its list between modules would make a dependency cycle")
		return
	}
	p.check(tables, unpinned, pinned, alike)
	// A new output shows wherever a module is read as a whole.
	if len(crosses) > 0 && !slices.ContainsFunc(tables, (*table).isRefused) {
		if changed := firstChange(unpinned, pinned); changed != "" {
			p.refuseAll(crosses, fmt.Sprintf("it needs a new output with the names of its list, and that would change %s, which reads the whole module", changed))
		}
	}
}

// relation is what must hold between a value without the new pins and with them.
type relation func(before, after *eval.Value) bool

func stillWorks(before, after *eval.Value) bool { return before.Failed() || !after.Failed() }

// check refuses each table that one of its readers is worse off with, in any instance of its module.
func (p *pinner) check(tables []*table, unpinned, pinned *eval.Scope, holds relation) {
	if len(tables) == 0 {
		return
	}
	for before := range flow.Scopes(unpinned) {
		after := match.ScopeAt(pinned, before.Path)
		for _, t := range tables {
			if t.module != before.Tree.Module || t.isRefused() {
				continue
			}
			at := slices.IndexFunc(t.readers, func(r *reader) bool { return after == nil || !keeps(before, after, r.Use, holds) })
			if at >= 0 {
				p.refuse(t, notProven+t.readers[at].Declaration.String()+" would change")
			}
		}
	}
}

// keeps reports whether a relation holds for what a use stands in, and no further precondition is broken.
func keeps(before, after *eval.Scope, use *flow.Use, holds relation) bool {
	if use.Block == nil {
		return holds(before.Value(use.Declaration), after.Value(use.Declaration))
	}
	old, pinned := before.Expand(use.Block.Addr), after.Expand(use.Block.Addr)
	if use.Attribute.Is("for_each") {
		return holds(old.Repeat, pinned.Repeat)
	}
	name := flow.ArgumentOf(use.Attribute)
	return old.Unknown != nil || slices.EqualFunc(old.Instances, pinned.Instances, func(a, b *eval.Instance) bool {
		return a.Key == b.Key && holds(a.Argument(name), b.Argument(name)) && broken(b) <= broken(a)
	})
}

// alike asks nothing of what failed before.
func alike(before, after *eval.Value) bool { return before.Failed() || eval.Same(before, after) }

// broken counts the preconditions of an instance that do not hold.
func broken(instance *eval.Instance) int {
	count := 0
	if lifecycle := lifecycleOf(instance.Block); lifecycle != nil {
		for _, condition := range syntax.Preconditions(lifecycle.Body) {
			v := instance.Env().Eval(condition)
			if truth, known := v.Truth(); v.Failed() || known && !truth {
				count++
			}
		}
	}
	return count
}

// firstChange names an output of the root or a resource that differs, or is empty.
func firstChange(root, pinned *eval.Scope) string {
	for _, node := range root.Tree.Nodes() {
		if node.Ref.Kind == config.ToOutput && !alike(spread(root.Value(node.Ref)), spread(pinned.Value(node.Ref))) {
			return node.Ref.String()
		}
	}
	for before := range flow.Scopes(root) {
		after := match.ScopeAt(pinned, before.Path)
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
	if v.Known() {
		return v
	}
	return alter.Parts(v, spread)
}
