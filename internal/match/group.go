package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

// moduleInstance is a declared module instance with the one in state that it is paired with.
type moduleInstance struct {
	tree   *config.Tree
	stored *statetree.Node
	groups map[addr.Block]*group
}

// group is the instances and the objects of one block in one module instance. It outlives the rounds.
type group struct {
	m      *matcher
	module *moduleInstance
	block  *config.Block
	rekey  *Rekey // Nil if the block keeps its addresses.

	instances []*instance
	objects   []*object
	// The same by old key, new key and stored key.
	instanceAt, instanceFor map[addr.Key]*instance
	objectAt                map[addr.Key]*object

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
	// edited is set if an object has denied the instance at its position.
	edited bool
	// resembled is set once the leftover objects have been held against the new items.
	resembled bool
	// numeralsAreNames is set if a key such as "0" names an item, and is no position left from before.
	numeralsAreNames bool
	// lists is what the count of a renumbered block goes by, and otherwise nil. displaced is set by noteDisplaced.
	lists     []config.Ref
	displaced bool
}

// instance is a declared instance.
type instance struct {
	key, newKey addr.Key
	index       int
	object      *object
	missedIn    *eval.World // The world that asked for its object in vain.
}

// object is an instance in state: of a resource, or of a module with all that it holds.
type object struct {
	key      addr.Key
	index    int
	node     *statetree.Node
	instance *instance
	inner    *moduleInstance
	// ownKey is the key of an object whose item is not declared.
	ownKey addr.Key
	// refused is set if it cannot be that of the instance at its position.
	refused bool
	// doubtful is set if it may be that all the same.
	doubtful bool
	// duplicateOf is the instance whose key it has, as another object does.
	duplicateOf *instance
}

func (o *object) current() *state.Object {
	if len(o.node.Objects) == 0 {
		return nil
	}
	return o.node.Objects[0]
}

// free reports whether nothing is known about whose the object is.
func (o *object) free() bool { return o.instance == nil && o.ownKey.IsZero() }

// newKey is zero for a free object.
func (o *object) newKey() addr.Key {
	if o.instance != nil {
		return o.instance.newKey
	}
	return o.ownKey
}

func (m *matcher) group(mod *moduleInstance, block *config.Block) *group {
	if g := mod.groups[block.Addr]; g != nil {
		return g
	}
	g := &group{m: m, module: mod, block: block, rekey: m.Rekeys[block], objectAt: map[addr.Key]*object{}}
	for _, key := range mod.stored.Keys(block.Addr) {
		node := mod.stored.Instances(block.Addr)[key]
		if block.Addr.Mode != addr.Module || g.rekey == nil || node.HoldsManaged() {
			g.objectAt[key] = &object{key: key, index: len(g.objects), node: node}
			g.objects = append(g.objects, g.objectAt[key])
		}
	}
	if mod.groups == nil {
		mod.groups = map[addr.Block]*group{}
	}
	mod.groups[block.Addr] = g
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
	instances := make([]*instance, len(x.Instances))
	g.instanceAt, g.instanceFor = make(map[addr.Key]*instance, len(instances)), make(map[addr.Key]*instance, len(instances))
	for i, declared := range x.Instances {
		newKey, ok := keys[declared.Key]
		if g.rekey == nil || g.m.Keyed {
			newKey = declared.Key
		} else if !ok {
			return false
		}
		instances[i] = &instance{key: declared.Key, newKey: newKey, index: i}
		g.instanceAt[declared.Key], g.instanceFor[newKey] = instances[i], instances[i]
	}
	g.instances, g.declared = instances, true
	if g.m.Keyed && g.rekey != nil && !g.openToRenumber(scope, x) {
		g.numeralsAreNames = x.Block.ForEach != nil && !positional(x) && (g.isFrozen(scope) || g.isKeyedByNumbers())
		g.keepApplied()
	}
	return true
}

// unloaded reports whether the block calls a module that is not installed.
func (g *group) unloaded() bool {
	return g.block.Addr.Mode == addr.Module && g.module.tree.Child(g.block.Addr) == nil
}

// complete reports whether every object is accounted for.
func (g *group) complete() bool {
	for _, o := range g.objects {
		if o.free() {
			return false
		}
	}
	return true
}

func (g *group) pair(inst *instance, o *object) {
	inst.object, o.instance, o.ownKey = o, inst, addr.Key{}
	g.pairs++
	g.shifted = g.shifted || g.atPosition(inst) != o
	g.m.progress = g.m.progress || g.rekey != nil
	g.m.stale = g.m.stale || inst.missedIn == g.m.world
}

// assign gives an object a key: that of an instance, which must be free, or one that is not declared.
func (g *group) assign(o *object, key addr.Key) {
	switch inst := g.instanceFor[key]; {
	case inst == nil:
		o.ownKey, g.m.progress = key, true
	case inst.object == nil:
		g.pair(inst, o)
	}
}

func (g *group) objectOf(key addr.Key) *object {
	inst := g.instanceAt[key]
	if inst == nil {
		return nil
	}
	if inst.object == nil {
		inst.missedIn = g.m.world
	}
	return inst.object
}

// moduleOf is that of an instance of a module call, or nil if it has no objects.
func (g *group) moduleOf(key addr.Key) *moduleInstance {
	o := g.objectOf(key)
	if o == nil {
		return nil
	}
	return g.inside(o)
}

func (g *group) inside(o *object) *moduleInstance {
	if o.inner == nil {
		o.inner = &moduleInstance{tree: g.module.tree.Child(g.block.Addr), stored: o.node}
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
func (g *group) atPosition(inst *instance) *object {
	if o := g.atAddress(inst.key); o != nil {
		return o
	}
	return g.objectAt[inst.newKey]
}

// position is the same for [1] and ["1"], so that the members of a family can be compared.
func position(key addr.Key) string {
	if key.IsZero() {
		return "0"
	}
	return key.Text()
}
