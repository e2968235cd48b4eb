package stability

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// version is the original, the rewrite or the pinned rewrite, as if it had been applied.
type version struct {
	Configuration
	today *eval.World
	// arguments keeps today's values of an instance's ArgumentNames, which every edit is compared with.
	arguments map[*eval.Instance][]*eval.Value
	// symbolic is set once an expression has refused a made-up id. Ids are symbols from then on.
	symbolic bool
	ids      int // The number of those made up.

	// users is the dependency graph the other way round.
	users map[config.Node][]config.Node
	plans map[uint64]*plan
	// latest is kept since an edit is mostly planned right after its keys were looked at.
	latest *planner
}

func newVersion(configuration Configuration) *version {
	v := &version{Configuration: configuration, plans: map[uint64]*plan{}, users: map[config.Node][]config.Node{}}
	v.apply()
	var graph config.Graph
	for tree := range v.Tree.All() {
		nodes := tree.Nodes()
		for _, block := range tree.Module.Ordered {
			if block.Addr.Mode == addr.Module {
				nodes = append(nodes, config.Node{Tree: tree, Ref: config.BlockRef(block.Addr), Whole: true})
			}
		}
		for _, node := range nodes {
			for _, need := range graph.Needs(node) {
				v.users[need] = append(v.users[need], node)
			}
		}
	}
	return v
}

func (v *version) apply() {
	options := v.Inputs
	options.Alter = func(_ *eval.Scope, leaf eval.Leaf, value *eval.Value) *eval.Value {
		if instance := computedBy(leaf, value); instance != nil {
			return v.stored(instance, leaf.Attribute, value)
		}
		return value
	}
	v.today, v.arguments, v.latest = eval.New(v.Tree, options), map[*eval.Instance][]*eval.Value{}, nil
}

func (v *version) argumentsOf(instance *eval.Instance, names []string) []*eval.Value {
	values := v.arguments[instance]
	if values == nil {
		values = make([]*eval.Value, len(names))
		for i, name := range names {
			values[i] = instance.Argument(name)
		}
		v.arguments[instance] = values
	}
	return values
}

func (v *version) tomorrow(e *edit) *planner {
	if hash := e.hash(); v.latest == nil || v.latest.hash != hash {
		v.latest = newPlanner(v, e)
		v.latest.hash = hash
	}
	return v.latest
}

func (v *version) plan(e *edit) *plan {
	hash := e.hash()
	if v.plans[hash] == nil {
		planned := v.tomorrow(e).run()
		if planned.failsToday && !v.symbolic {
			v.symbolic = true
			v.apply()
			planned = v.tomorrow(e).run()
		}
		// An insertion is followed by a run that pins the new item. That takes long, and mostly changes no count.
		if reruns := v.Rerun != nil && e.kind == Insert; reruns && planned.stops {
			planned = v.afterRerun(e)
		} else if reruns {
			planned.stopsForNew = false
		}
		if planned.stopsForNew {
			planned.stops, planned.invalid = true, true
		}
		v.plans[hash] = planned
	}
	return v.plans[hash]
}

func (v *version) afterRerun(e *edit) *plan {
	inputs, p := v.Inputs, newPlanner(v, e)
	inputs.Alter = e.alter
	p.edited = v.Rerun(v.Tree, inputs).Alter
	return p.run()
}

// shifted lists the blocks whose arguments an edit changes even if no object gets other attributes.
func (v *version) shifted(e *edit, removal *plan) []*blockPlan {
	p := newPlanner(v, e)
	p.keepsAttributes = true
	return p.run().where(func(b *blockPlan) bool {
		return b.outcome(e.kind, removal.of(b)).Disturbed() > 0 || b.block.Mode != addr.Managed && e.kind != Change
	})
}

// affected lists what depends on the edited inputs, by module and position.
func (v *version) affected(e *edit) ([]config.Node, map[config.Node]bool) {
	var nodes []config.Node
	seen := map[config.Node]bool{}
	add := func(more ...config.Node) {
		for _, node := range more {
			if !seen[node] {
				seen[node], nodes = true, append(nodes, node)
			}
		}
	}
	for _, c := range e.changes {
		node := config.Node{Tree: v.Tree.Descend(c.module), Ref: c.leaf.Ref}
		add(node)
		if child := node.Tree.Child(node.Ref.Block); child != nil {
			add(config.Node{Tree: child, Ref: config.Ref{Kind: config.ToOutput, Name: c.leaf.Attribute}})
		}
	}
	for i := 0; i < len(nodes); i++ {
		add(v.users[nodes[i]]...)
	}
	// A module that is loaded stands for nothing itself, but its arguments show where a position enters it.
	nodes = slices.DeleteFunc(nodes, func(node config.Node) bool { return node.Ref.Block.Mode == addr.Module && !node.Whole })
	slices.SortStableFunc(nodes, func(a, b config.Node) int { return cmp.Compare(len(a.Tree.Path), len(b.Tree.Path)) })
	return nodes, seen
}
