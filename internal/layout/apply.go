// Package layout knows how moved blocks relocate the objects of a state.
// It follows Terraform's rules for order and validity, in linear time.
package layout

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Apply carries the statements out, and returns those that found something at their source.
// As in Terraform, an object stays where it is if its destination is taken.
func (s *Set) Apply(root *statetree.Node) (used []*Statement) {
	for _, statement := range s.ordered {
		found := false
		for _, module := range instancesOf(root, statement.Module) {
			found = statement.applyIn(module) || found
		}
		if found {
			used = append(used, statement)
		}
	}
	return used
}

// MovedBy is the last statement that gave a node its key, or nil.
func MovedBy(node *statetree.Node) *Statement {
	statement, _ := node.MovedBy.(*Statement)
	return statement
}

func instancesOf(n *statetree.Node, module addr.Path) []*statetree.Node {
	if len(module) == 0 {
		return []*statetree.Node{n}
	}
	var found []*statetree.Node
	for _, child := range n.Blocks[module[0].Block] {
		found = append(found, instancesOf(child, module[1:])...)
	}
	return found
}

func (s *Statement) applyIn(module *statetree.Node) (found bool) {
	source, from, to := module.Find(s.From.Parent()), s.From.Last(), s.To.Last()
	instances := source.Instances(from.Block)
	switch found = instances[from.Key] != nil || s.Whole() && len(instances) > 0; {
	case !found || slices.Equal(s.From, s.To):
	case len(s.To) > len(s.From) && s.To.HasPrefix(s.From):
		// Into a module of its own name: it must leave before its new parent is made.
		if node := instances[from.Key]; node != nil {
			source.Remove(from)
			module.Ensure(s.To.Parent()).Put(to, node)
		}
	case !s.Whole():
		if node := instances[from.Key]; transfer(source, from, module.Ensure(s.To.Parent()), to) {
			node.MovedBy, node.MovedFrom = s, from.Key
		}
	case from.Block.Mode == addr.Module || len(module.Find(s.To.Parent()).Instances(to.Block)) == 0:
		target := module.Ensure(s.To.Parent())
		for _, key := range slices.Collect(maps.Keys(instances)) {
			transfer(source, addr.Step{Block: from.Block, Key: key}, target, addr.Step{Block: to.Block, Key: key})
		}
	}
	return found
}

// transfer moves one instance, and reports whether its destination was free.
func transfer(source *statetree.Node, from addr.Step, target *statetree.Node, to addr.Step) bool {
	node, occupant := source.Blocks[from.Block][from.Key], target.Blocks[to.Block][to.Key]
	if occupant == nil {
		source.Remove(from)
		target.Put(to, node)
		return true
	}
	if node.IsResource() {
		return false
	}
	// Terraform moves each module instance of a tree on its own, and an empty one is no obstacle.
	blocked := hasResources(occupant)
	for _, block := range slices.Collect(maps.Keys(node.Blocks)) {
		if blocked && block.Mode != addr.Module {
			continue
		}
		for _, key := range node.Keys(block) {
			step := addr.Step{Block: block, Key: key}
			transfer(node, step, occupant, step)
		}
	}
	return false
}

func hasResources(n *statetree.Node) bool {
	for block := range n.Blocks {
		if block.Mode != addr.Module {
			return true
		}
	}
	return false
}
