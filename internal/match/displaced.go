package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/statetree"
)

// A displaced object is at a declared address, where a plan would replace it. After a swap or a
// chain of renames it is another instance's. But its instance may as well have been edited.

func (r *relocator) isDisplaced(node *statetree.Node) bool {
	return node != nil && r.displaced[node.Objects[0]]
}

// contested reports whether a pair takes an object, or an address, from the instance that the engine gives it to.
func (r *relocator) contested(n *newcomer, f *fit) bool {
	return r.isDisplaced(f.node) || nodeOf(r.State, n.Instance) != nil
}

// admits is accepts, but a contested pair always takes a value that identifies the object.
func (r *relocator) admits(n *newcomer, f *fit) bool {
	switch {
	case !r.contested(n, f):
		return r.accepts(n, f)
	case nodeOf(r.State, n.Instance) == f.node:
		return true
	}
	return (f.identified || f.ofItem) && !onlyRenumbers(f.at, n.at) && r.accepts(n, f)
}

// onlyRenumbers tells the moves that are left to Renumber, which keeps a family together.
func onlyRenumbers(from, to addr.Path) bool {
	return slices.EqualFunc(from, to, func(a, b addr.Step) bool {
		return a == b || a.Block == b.Block && !a.Key.IsZero() && !b.Key.IsZero() && IsPosition(a.Key) && IsPosition(b.Key)
	})
}

// evict lists the displaced objects whose instances got other objects. One that is in the way goes to a key that is not declared.
func (r *relocator) evict() {
	for _, n := range r.result.Relocations {
		instance := r.world.Find(n.To)
		if instance == nil {
			continue
		}
		r.evictFirstModule(n)
		occupant := nodeOf(r.State, instance)
		if !r.isDisplaced(occupant) || r.taken[occupant] {
			continue
		}
		r.result.Evicted = append(r.result.Evicted, occupant)
		if r.State.Find(n.To) == occupant {
			aside := asideOf(n.To)
			r.result.Relocations = append(r.result.Relocations, Relocation{Node: occupant, To: aside, Block: n.Block, Undeclared: Undeclared{Depth: len(aside)}, FromDeclared: true})
		}
	}
}

// evictFirstModule clears `module.a[0]` if `module.a[1]` becomes `module.a`, since OpenTofu would move both there.
func (r *relocator) evictFirstModule(n Relocation) {
	for i := 1; i < len(n.To); i++ {
		first := n.To[:i].WithKey(addr.IntKey(0))
		module := r.State.Find(first)
		if !n.To[i-1].Key.IsZero() || module == nil || n.Depth != i || n.BlockGone || r.anyTaken(module) {
			continue
		}
		for at, leaf := range module.Managed(nil) {
			r.taken[leaf], r.result.Evicted = true, append(r.result.Evicted, leaf)
			r.result.Relocations = append(r.result.Relocations, Relocation{Node: leaf, To: asideOf(first).Join(at), Block: n.Block, Undeclared: Undeclared{Depth: i}})
		}
	}
}

func (r *relocator) anyTaken(module *statetree.Node) bool {
	for _, leaf := range module.Managed(nil) {
		if r.taken[leaf] {
			return true
		}
	}
	return false
}

func asideOf(at addr.Path) addr.Path {
	return at.WithKey(addr.StringKey("tfmod-replaced-" + position(at.Last().Key)))
}
