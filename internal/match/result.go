package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Result is the pairing of one environment.
type Result struct {
	// Groups holds each re-keyed block in each module instance, outer ones first.
	Groups []*Group
	// Missing lists the declared resource instances that have no object, by their new addresses.
	Missing []addr.Path
	// Strays lists what no instance claims in the blocks that keep their addresses, and in those that are gone.
	Strays []Stray
	// Edited is set if the objects of a re-keyed block are not just those that its instances declare.
	Edited bool
}

// Group is one re-keyed block in one module instance.
type Group struct {
	Block *config.Block
	// Scope is the module instance as it is declared now, and NewScope as it will be.
	Scope, NewScope addr.Path
	// Declared lists the new keys.
	Declared []addr.Key
	Entries  []Entry
	// Unknown says why the instances cannot be computed. Nothing is paired then.
	Unknown string
	// Orphaned is set inside a module instance that is not declared.
	Orphaned bool
	// Reshaped is set if state has other text around the keys than the arguments have.
	Reshaped bool
	// Renumbered is set if its keys are positions, and objects may get those that others have now.
	Renumbered bool
}

// Entry is one instance in state.
type Entry struct {
	Node   *statetree.Node // Nil without a state.
	Stored addr.Key
	// Key is the new key: that of its instance, or else the one recovered for it, or zero.
	Key addr.Key
	// Paired says that an instance claims it, whose present key is Instance.
	Paired   bool
	Instance addr.Key
	// Successor is the new key of the instance without an object that stands at its position, or zero.
	Successor addr.Key
	// Doubtful says that the object may be the successor's own, stored in another form or changed by hand.
	Doubtful bool
	// Duplicate is the key of an instance that this object and another fit equally well, or zero.
	Duplicate addr.Key
}

// Shifted reports whether the object's item stands at another position than it did.
func (e Entry) Shifted() bool {
	return e.Paired && IsPosition(e.Stored) && IsPosition(e.Instance) && position(e.Stored) != position(e.Instance)
}

// Stray is an instance in state that is not declared, at its address after the moves.
type Stray struct {
	Node *statetree.Node
	At   addr.Path
}

// collect reads the decisions. It is given nil for a new module instance.
func (m *matcher) collect(result *Result, mod *moduleInstance, scope *eval.Scope, newScope addr.Path) {
	if mod == nil {
		mod = &moduleInstance{tree: scope.Tree}
	}
	for _, block := range mod.tree.Module.Ordered {
		if block.Addr.Mode == addr.Data || block.Addr.Mode == addr.Ephemeral {
			continue
		}
		unread := mod.groups[block.Addr] == nil
		g := m.group(mod, block)
		if unread && g.rekey == nil && block.Addr.Mode == addr.Managed {
			// Most of a large state is in such blocks, so nothing is kept of them.
			m.collectKept(result, g, scope, newScope)
			delete(mod.groups, block.Addr)
			continue
		}
		known := g.declare(scope)
		if g.rekey == nil {
			m.collectKept(result, g, scope, newScope)
			continue
		}
		group := &Group{Block: block, Scope: scope.Path, NewScope: newScope}
		result.Groups = append(result.Groups, group)
		if !known {
			group.Unknown = whyUnknown(scope.Expand(block.Addr))
			g.describe(group)
			continue
		}
		g.describe(group)
		result.Edited = result.Edited || g.edited || len(g.objects) != len(g.instances)
		for _, inst := range g.instances {
			m.collectInstance(result, g, scope.Expand(block.Addr).Instance(inst.key), inst.object, newScope.Child(block.Addr, inst.newKey))
		}
		m.collectOrphans(result, g, scope, newScope)
	}
	m.collectGone(result, mod, newScope)
}

func whyUnknown(x *eval.Expansion) string {
	if x.Unknown == nil {
		return "its keys, which differ with and without state"
	}
	return x.Unknown.Why().What
}

func (m *matcher) collectInstance(result *Result, g *group, instance *eval.Instance, o *object, at addr.Path) {
	switch {
	case instance == nil:
	case instance.Module() != nil && o != nil:
		m.collect(result, g.inside(o), instance.Module(), at)
	case instance.Module() != nil:
		m.collect(result, nil, instance.Module(), at)
	case o == nil && m.State != nil && g.block.Addr.Mode == addr.Managed:
		result.Missing = append(result.Missing, at)
	}
}

// collectKept goes by address, as Terraform does, whatever was recognised for the sake of dependants.
func (m *matcher) collectKept(result *Result, g *group, scope *eval.Scope, newScope addr.Path) {
	x, claimed := scope.Expand(g.block.Addr), map[*object]bool{}
	for _, instance := range x.Instances {
		o := g.atAddress(instance.Key)
		key := instance.Key
		if claimed[o] = true; o != nil && o.key != key && instance.Module() != nil {
			// Not every engine moves a module to its first index, so the moves inside name it as state does.
			key = o.key
		}
		m.collectInstance(result, g, instance, o, newScope.Child(g.block.Addr, key))
	}
	for _, o := range g.objects {
		if claimed[o] {
			continue
		}
		at := newScope.Child(g.block.Addr, o.key)
		if x.Unknown == nil {
			result.Strays = append(result.Strays, Stray{o.node, at})
		}
		if g.module.tree.Child(g.block.Addr) != nil {
			m.collectUndeclared(result, g.inside(o), m.draft(scope.Phantom(g.block.Addr).Module(), nil), at, x.Unknown != nil)
		}
	}
}

func (m *matcher) collectGone(result *Result, mod *moduleInstance, newScope addr.Path) {
	if mod.stored == nil {
		return
	}
	for block, instances := range mod.stored.Blocks {
		for key, node := range instances {
			if mod.tree.Module.Blocks[block] == nil {
				result.Strays = append(result.Strays, Stray{node, newScope.Child(block, key)})
			}
		}
	}
}

// collectOrphans looks into the instances of a re-keyed call that have a key but no item.
func (m *matcher) collectOrphans(result *Result, g *group, scope *eval.Scope, newScope addr.Path) {
	if g.module.tree.Child(g.block.Addr) == nil {
		return
	}
	for _, o := range g.objects {
		if o.instance == nil && !o.ownKey.IsZero() {
			inside := g.probeInside(scope, g.probe(scope, g.recovery(scope).openItem(o)))
			if inside == nil {
				inside = m.draft(scope.Phantom(g.block.Addr).Module(), nil)
			}
			m.collectUndeclared(result, g.inside(o), inside, newScope.Child(g.block.Addr, o.ownKey), false)
		}
	}
}

// collectUndeclared finds keys for what a module instance holds that is not declared, or not known to be.
func (m *matcher) collectUndeclared(result *Result, mod *moduleInstance, scope *eval.Scope, at addr.Path, unknown bool) {
	var groups []*group
	for _, block := range mod.tree.Module.Ordered {
		if g := m.group(mod, block); len(g.objects) > 0 {
			groups, g.declared = append(groups, g), true
			if g.rekey != nil && !unknown {
				(&table{g: g, scope: scope}).pairByRecoveredKey(true)
			}
		}
	}
	for _, g := range groups {
		if g.rekey != nil && !unknown {
			(&table{g: g}).followFamily(true)
			(&table{g: g, scope: scope}).recoverFromTags()
		}
	}
	for _, g := range groups {
		if g.block.Addr.Mode == addr.Data {
			continue
		}
		if g.rekey != nil {
			group := &Group{Block: g.block, Scope: at, NewScope: at, Orphaned: true}
			if unknown {
				group.Unknown = "the instances of the module call above it"
			} else {
				(&table{g: g}).followFamily(true)
			}
			g.describe(group)
			result.Groups = append(result.Groups, group)
			m.collectOrphans(result, g, scope, at)
		} else if mod.tree.Child(g.block.Addr) != nil {
			for _, o := range g.objects {
				m.collectUndeclared(result, g.inside(o), scope.Phantom(g.block.Addr).Module(), at.Child(g.block.Addr, o.key), unknown)
			}
		}
	}
}

func (g *group) describe(group *Group) {
	if group.Reshaped, group.Renumbered = g.reshaped, g.renumbered(); group.Renumbered {
		g.numberLeftovers()
	}
	successors := map[*object]addr.Key{}
	for _, inst := range g.instances {
		group.Declared = append(group.Declared, inst.newKey)
		if g.m.State == nil {
			group.Entries = append(group.Entries, Entry{Stored: inst.key, Key: inst.newKey, Paired: true, Instance: inst.key})
		} else if inst.object == nil {
			successors[g.atPosition(inst)] = inst.newKey
		}
	}
	holders := map[addr.Key]int{}
	for _, o := range g.objects {
		// A key that a moved block only passes through is not taken.
		if o.node.MovedBy == nil || o.ownKey == o.key {
			holders[o.key]++
		}
		if o.ownKey != o.key {
			holders[o.ownKey]++
		}
	}
	for _, o := range g.objects {
		if holders[o.ownKey] > 1 && !group.Renumbered {
			o.ownKey = addr.Key{}
		}
		entry := Entry{Node: o.node, Stored: o.key, Key: o.newKey(), Paired: o.instance != nil}
		if entry.Paired {
			entry.Instance = o.instance.key
			if g.m.Keyed && g.atAddress(o.instance.key) == o && g.block.Addr.Mode != addr.Module {
				entry.Key = o.key // Both engines move `a` to `a[0]`, but only OpenTofu does so for a module.
			}
		} else {
			entry.Successor = successors[o]
			entry.Doubtful = o.doubtful && !entry.Successor.IsZero()
			if o.duplicateOf != nil && o.duplicateOf.object == nil {
				entry.Duplicate = o.duplicateOf.newKey
			}
		}
		group.Entries = append(group.Entries, entry)
	}
}
