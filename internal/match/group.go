package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/moves/layout"
	"github.com/tfmod/tfmod/internal/state"
)

// site is a declared module instance with the one in state that it is paired with.
type site struct {
	tree   *config.Tree
	stored *layout.Node
	groups map[addr.Block]*group
}

// group is the instances and the objects of one block in one site. It outlives the rounds.
type group struct {
	m     *matcher
	home  *site
	block *config.Block
	rekey *Rekey // Nil if the block keeps its addresses.

	slots   []*slot
	objects []*object
	// The same by old key, new key and stored key.
	slotAt, slotFor map[addr.Key]*slot
	objectAt        map[addr.Key]*object

	table            *table
	round, pairs     int
	declared, closed bool
	// shifted is set once a pair is not at one position.
	shifted bool
	// recovered holds the keys that the free objects gave, once they have been asked.
	recovered map[*object]addr.Key
	// ignoredHold is set if the arguments under ignore_changes have proved to be the items' own.
	ignoredHold bool
	// reshaped is set if pairs rest on names that state holds in a longer form.
	reshaped bool
}

// slot is a declared instance.
type slot struct {
	key, newKey addr.Key
	index       int
	object      *object
	missedIn    *eval.World // The world that asked for its object in vain.
}

// object is an instance in state: of a resource, or of a module with all that it holds.
type object struct {
	key   addr.Key
	index int
	node  *layout.Node
	slot  *slot
	inner *site
	// ownKey is the key of an object whose item is not declared.
	ownKey addr.Key
	// refused is set if it cannot be that of the instance at its position.
	refused bool
}

func (o *object) current() *state.Object {
	if len(o.node.Objects) == 0 {
		return nil
	}
	return o.node.Objects[0]
}

// free reports whether nothing is known about whose the object is.
func (o *object) free() bool { return o.slot == nil && o.ownKey.IsZero() }

// newKey is zero for a free object.
func (o *object) newKey() addr.Key {
	if o.slot != nil {
		return o.slot.newKey
	}
	return o.ownKey
}

func (m *matcher) group(s *site, block *config.Block) *group {
	if g := s.groups[block.Addr]; g != nil {
		return g
	}
	g := &group{m: m, home: s, block: block, rekey: m.Rekeys[block], objectAt: map[addr.Key]*object{}}
	for _, key := range s.stored.Keys(block.Addr) {
		node := s.stored.Instances(block.Addr)[key]
		if block.Addr.Mode != addr.Module || g.rekey == nil || node.HoldsManaged() {
			g.objectAt[key] = &object{key: key, index: len(g.objects), node: node}
			g.objects = append(g.objects, g.objectAt[key])
		}
	}
	if s.groups == nil {
		s.groups = map[addr.Block]*group{}
	}
	s.groups[block.Addr] = g
	return g
}

// declare lists the instances, and reports whether they are known.
func (g *group) declare(scope *eval.Scope) bool {
	if g.declared {
		return true
	}
	x := scope.Expand(g.block.Addr)
	if x.Unknown != nil {
		return false
	}
	var keys map[addr.Key]addr.Key
	if g.rekey != nil && g.rekey.Keys != nil {
		keys = g.rekey.Keys(scope.Path)
	}
	slots := make([]*slot, len(x.Instances))
	g.slotAt, g.slotFor = make(map[addr.Key]*slot, len(slots)), make(map[addr.Key]*slot, len(slots))
	for i, instance := range x.Instances {
		newKey, ok := keys[instance.Key]
		if g.rekey == nil || g.m.Keyed {
			newKey = instance.Key
		} else if !ok {
			return false
		}
		slots[i] = &slot{key: instance.Key, newKey: newKey, index: i}
		g.slotAt[instance.Key], g.slotFor[newKey] = slots[i], slots[i]
	}
	g.slots, g.declared = slots, true
	if g.m.Keyed && g.rekey != nil {
		g.keepApplied()
	}
	return true
}

// unloaded reports whether the block calls a module that is not installed.
func (g *group) unloaded() bool {
	return g.block.Addr.Mode == addr.Module && g.home.tree.Child(g.block.Addr) == nil
}

// settled reports whether every object is accounted for.
func (g *group) settled() bool {
	for _, o := range g.objects {
		if o.free() {
			return false
		}
	}
	return true
}

func (g *group) pair(s *slot, o *object) {
	s.object, o.slot, o.ownKey = o, s, addr.Key{}
	g.pairs++
	g.shifted = g.shifted || g.atPosition(s) != o
	g.m.progress = g.m.progress || g.rekey != nil
	g.m.stale = g.m.stale || s.missedIn == g.m.world
}

// assign gives an object a key: that of an instance, which must be free, or one that is not declared.
func (g *group) assign(o *object, key addr.Key) {
	switch s := g.slotFor[key]; {
	case s == nil:
		o.ownKey, g.m.progress = key, true
	case s.object == nil:
		g.pair(s, o)
	}
}

func (g *group) objectOf(key addr.Key) *object {
	s := g.slotAt[key]
	if s == nil {
		return nil
	}
	if s.object == nil {
		s.missedIn = g.m.world
	}
	return s.object
}

// site is that of an instance of a module call, or nil if it has no objects.
func (g *group) site(key addr.Key) *site {
	o := g.objectOf(key)
	if o == nil {
		return nil
	}
	return g.inside(o)
}

func (g *group) inside(o *object) *site {
	if o.inner == nil {
		o.inner = &site{tree: g.home.tree.Child(g.block.Addr), stored: o.node}
	}
	return o.inner
}

// atAddress is the object that Terraform gives an instance: `a` and `a[0]` stand in for each other.
func (g *group) atAddress(key addr.Key) *object {
	switch o := g.objectAt[key]; {
	case o != nil:
		return o
	case key.IsZero():
		return g.objectAt[addr.IntKey(0)]
	case key == addr.IntKey(0):
		return g.objectAt[addr.Key{}]
	}
	return nil
}

// atPosition is the object that an instance has if nothing was edited.
func (g *group) atPosition(s *slot) *object {
	if o := g.atAddress(s.key); o != nil {
		return o
	}
	return g.objectAt[s.newKey]
}

// position is the same for [1] and ["1"], so that the members of a family can be compared.
func position(key addr.Key) string {
	if key.IsZero() {
		return "0"
	}
	return key.Text()
}
