package stability

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// version is the root before or after the migration.
type version struct {
	tree    *config.Tree
	options eval.Options
	// users is the dependency graph the other way round.
	users map[config.Node][]config.Node
}

type difference struct {
	changed, gone int
	causes        []cause
	ok            bool
}

// identifier is eval.Options.Identity. With nil, an object keeps its attributes whatever its arguments are.
type identifier = func(instance *eval.Instance, address uint64) uint64

type cause struct {
	module   addr.Path
	block    addr.Block
	argument string
}

func (v *version) world(alter eval.Alteration, identify identifier) *eval.World {
	options := v.options
	options.Alter, options.Identity = alter, identify
	return eval.New(v.tree, options)
}

// identity makes an object's unknown attributes change when it is replaced, so that its dependants change too.
func identity(instance *eval.Instance, address uint64) uint64 {
	for _, name := range instance.ArgumentNames() {
		if slices.Contains([]string{"tags", "labels", "description", "input"}, name) {
			continue
		}
		value := instance.Argument(name)
		if attribute := instance.Block.Body.Attributes[name]; attribute != nil && value.IsSequence() {
			if _, spelled := attribute.Expr.(*hclsyntax.TupleConsExpr); !spelled {
				continue // A list of members, which is edited in place.
			}
		}
		address = eval.Mix(address, value.Hash())
	}
	return address
}

func (v *version) simulate(module addr.Path, r removal, identify identifier) difference {
	today, tomorrow := v.world(nil, identify), v.world(r.in(module), identify)
	affected := map[config.Node]bool{}
	for _, c := range r {
		maps.Copy(affected, v.affected(config.Node{Tree: v.tree.Descend(module), Ref: c.leaf.Ref, Whole: c.leaf.Ref.Block.Mode == addr.Module}))
	}
	var d difference
	for tree := range v.tree.All() {
		for _, block := range tree.Module.Ordered {
			if mode := block.Addr.Mode; mode == addr.Managed && affected[config.Node{Tree: tree, Ref: config.BlockRef(block.Addr)}] || mode == addr.Module {
				d.compare(today, tomorrow, tree, block)
			}
		}
	}
	d.ok = today.Err() == nil && tomorrow.Err() == nil
	return d
}

func (d *difference) compare(today, tomorrow *eval.World, tree *config.Tree, block *config.Block) {
	scopes, _ := today.Scopes(tree)
	var names, blamed []string
	for _, scope := range scopes {
		for _, instance := range scope.Expand(block.Addr).Instances {
			later := tomorrow.Find(instance.Path())
			isObject := instance.Module() == nil
			if later == nil {
				if isObject {
					d.gone++
				}
				continue
			}
			if names == nil {
				names = instance.ArgumentNames()
			}
			changed := false
			for _, name := range names {
				if !disturbed(instance.Argument(name), later.Argument(name)) {
					continue
				}
				if changed = true; !slices.Contains(blamed, name) {
					blamed, d.causes = append(blamed, name), append(d.causes, cause{tree.Path, block.Addr, name})
				}
			}
			if changed && isObject {
				d.changed++
			}
		}
	}
}

// disturbed does not count a collection that only lacks the removed item.
func disturbed(before, after *eval.Value) bool {
	switch {
	case before.Hash() == after.Hash():
		return false
	case before.Len() == 0 || before.IsMapping() != after.IsMapping() || after.Failed():
		return true
	case before.Len() != after.Len():
		had := make(map[uint64]bool, before.Len())
		for _, item := range before.Items() {
			had[item.Hash()] = true
		}
		return after.Len() > before.Len() || slices.ContainsFunc(after.Items(), func(item *eval.Value) bool { return !had[item.Hash()] })
	}
	for i := range before.Len() {
		if disturbed(before.At(i), after.At(i)) {
			return true
		}
	}
	return false
}

func (v *version) affected(input config.Node) map[config.Node]bool {
	if v.users == nil {
		v.users = map[config.Node][]config.Node{}
		var graph config.Graph
		var all []config.Node
		for tree := range v.tree.All() {
			all = append(all, tree.Nodes()...)
		}
		for node := range graph.Closure(all...) {
			for _, need := range graph.Needs(node) {
				v.users[need] = append(v.users[need], node)
			}
		}
	}
	queue := []config.Node{input}
	if child := input.Tree.Child(input.Ref.Block); child != nil {
		queue = append(queue, child.Nodes()...)
	} else {
		queue = append(queue, config.Node{Tree: input.Tree, Ref: input.Ref})
	}
	seen := map[config.Node]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, v.users[queue[0]]...)
		}
	}
	return seen
}
