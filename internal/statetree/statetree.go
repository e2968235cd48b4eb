// Package statetree arranges the objects of a state by their addresses.
package statetree

import (
	"iter"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/state"
)

// Node is an instance in state: of a module, with Blocks, or of a resource, with Objects.
type Node struct {
	Blocks  map[addr.Block]map[addr.Key]*Node
	Objects []*state.Object // The current one first, then the deposed ones.
	// MovedBy is the last move that gave the node its key, or nil; MovedFrom is the key before.
	MovedBy   Move
	MovedFrom addr.Key

	resource *state.Resource
}

// Move is one that the next apply would make.
type Move interface {
	// Rekeys reports whether it changes nothing but the key of one instance.
	Rekeys() bool
}

// Of arranges a state, which may be nil.
func Of(s *state.State) *Node {
	root := &Node{}
	if s == nil {
		return root
	}
	for _, resource := range s.Resources {
		module := root.Ensure(resource.Module)
		for start, end := 0, 0; start < len(resource.Objects); start = end {
			key := resource.Objects[start].Key
			for end < len(resource.Objects) && resource.Objects[end].Key == key {
				end++
			}
			module.Put(addr.Step{Block: resource.Block, Key: key}, &Node{Objects: resource.Objects[start:end], resource: resource})
		}
	}
	return root
}

// Arrange puts resource instances at the given addresses.
func Arrange(instances iter.Seq2[addr.Path, *Node]) *Node {
	root := &Node{}
	for at, node := range instances {
		root.Ensure(at.Parent()).Put(at.Last(), node)
	}
	return root
}

// IsResource tells an instance of a resource from one of a module.
func (n *Node) IsResource() bool { return n.resource != nil }

// Origin is the address that a resource instance has in the state as it was read.
func (n *Node) Origin() addr.Path { return n.resource.Module.Child(n.resource.Block, n.Objects[0].Key) }

// ProviderAlias is that of the provider configuration of a resource instance. Not every form of state tells it.
func (n *Node) ProviderAlias() (alias string, known bool) {
	return n.resource.ProviderAlias, n.resource.ProviderKnown
}

// Instances is what a module instance, which may be nil, holds of one block.
func (n *Node) Instances(block addr.Block) map[addr.Key]*Node {
	if n == nil {
		return nil
	}
	return n.Blocks[block]
}

// Keys lists the keys of one block in order.
func (n *Node) Keys(block addr.Block) []addr.Key {
	return slices.SortedFunc(maps.Keys(n.Instances(block)), addr.Key.Compare)
}

// Managed visits the resource instances at or below n in order, with their addresses
// from n on. Where keys has a node, that key stands in for the node's own.
func (n *Node) Managed(keys map[*Node]addr.Key) iter.Seq2[addr.Path, *Node] {
	return func(yield func(addr.Path, *Node) bool) { n.walk(nil, keys, yield) }
}

func (n *Node) walk(at addr.Path, keys map[*Node]addr.Key, yield func(addr.Path, *Node) bool) bool {
	if n.IsResource() {
		return n.resource.Block.Mode != addr.Managed || yield(at, n)
	}
	for _, block := range slices.SortedFunc(maps.Keys(n.Blocks), addr.Block.Compare) {
		for _, key := range n.Keys(block) {
			child := n.Blocks[block][key]
			if other, ok := keys[child]; ok {
				key = other
			}
			if !child.walk(at.Child(block, key), keys, yield) {
				return false
			}
		}
	}
	return true
}

// HoldsManaged reports whether a plan would have anything to destroy at or below n.
func (n *Node) HoldsManaged() bool {
	if n.IsResource() {
		return n.resource.Block.Mode == addr.Managed
	}
	for _, instances := range n.Blocks {
		for _, child := range instances {
			if child.HoldsManaged() {
				return true
			}
		}
	}
	return false
}

// Find is the node at an address from n on, or nil.
func (n *Node) Find(path addr.Path) *Node {
	for _, step := range path {
		n = n.Instances(step.Block)[step.Key]
	}
	return n
}

// Ensure is the module instance at an address from n on, which is made if it is missing.
func (n *Node) Ensure(path addr.Path) *Node {
	for _, step := range path {
		if n.Blocks[step.Block][step.Key] == nil {
			n.Put(step, &Node{})
		}
		n = n.Blocks[step.Block][step.Key]
	}
	return n
}

// Put gives a module instance a child.
func (n *Node) Put(step addr.Step, child *Node) {
	if n.Blocks == nil {
		n.Blocks = map[addr.Block]map[addr.Key]*Node{}
	}
	if n.Blocks[step.Block] == nil {
		n.Blocks[step.Block] = map[addr.Key]*Node{}
	}
	n.Blocks[step.Block][step.Key] = child
}

// Remove takes a child out of a module instance.
func (n *Node) Remove(step addr.Step) {
	if delete(n.Blocks[step.Block], step.Key); len(n.Blocks[step.Block]) == 0 {
		delete(n.Blocks, step.Block)
	}
}
