package layout

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
)

// Apply carries the statements out, and returns those that found something at their source.
// As in Terraform, an object stays where it is if its destination is taken.
func (s *Set) Apply(root *Node) (used []*Statement) {
	for _, statement := range s.ordered {
		found := false
		for _, module := range root.instancesOf(statement.Module) {
			found = statement.applyIn(module) || found
		}
		if found {
			used = append(used, statement)
		}
	}
	return used
}

func (n *Node) instancesOf(module addr.Path) []*Node {
	if len(module) == 0 {
		return []*Node{n}
	}
	var found []*Node
	for _, child := range n.Blocks[module[0].Block] {
		found = append(found, child.instancesOf(module[1:])...)
	}
	return found
}

func (s *Statement) applyIn(module *Node) (found bool) {
	source, from, to := module.Find(s.From.Parent()), s.From.Last(), s.To.Last()
	instances := source.Instances(from.Block)
	switch found = instances[from.Key] != nil || s.Whole() && len(instances) > 0; {
	case !found || slices.Equal(s.From, s.To):
	case len(s.To) > len(s.From) && s.To.HasPrefix(s.From):
		// Into a module of its own name: it must leave before its new parent is made.
		if node := instances[from.Key]; node != nil {
			source.remove(from)
			module.ensure(s.To.Parent()).put(to, node)
		}
	case !s.Whole():
		if node := instances[from.Key]; transfer(source, from, module.ensure(s.To.Parent()), to) {
			node.MovedBy, node.MovedFrom = s, from.Key
		}
	case from.Block.Mode == addr.Module || len(module.Find(s.To.Parent()).Instances(to.Block)) == 0:
		target := module.ensure(s.To.Parent())
		for _, key := range slices.Collect(maps.Keys(instances)) {
			transfer(source, addr.Step{Block: from.Block, Key: key}, target, addr.Step{Block: to.Block, Key: key})
		}
	}
	return found
}

// transfer moves one instance, and reports whether its destination was free.
func transfer(source *Node, from addr.Step, target *Node, to addr.Step) bool {
	node, occupant := source.Blocks[from.Block][from.Key], target.Blocks[to.Block][to.Key]
	if occupant == nil {
		source.remove(from)
		target.put(to, node)
		return true
	}
	if node.resource != nil {
		return false
	}
	// Terraform moves each module instance of a tree on its own, and an empty one is no obstacle.
	blocked := occupant.hasResources()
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

func (n *Node) hasResources() bool {
	for block := range n.Blocks {
		if block.Mode != addr.Module {
			return true
		}
	}
	return false
}
