package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// sibling is another block of the family, with its objects by position.
type sibling struct {
	*group
	at map[string]*object
	// inStep is set if it has objects at the very same positions, as it has when both were applied together.
	inStep bool
}

// siblings lists the members of the family whose pairs do not contradict the group's own.
func (g *group) siblings() []sibling {
	var siblings []sibling
	for _, block := range g.m.family(g.module.tree.Module, g.rekey.Family) {
		other := g.module.groups[block.Addr]
		if other == nil || other == g || !other.declared || g.m.Keyed && !g.sameKeys(other) ||
			g.renumbered() && !g.sharesList(other) {
			continue
		}
		m := sibling{group: other, at: make(map[string]*object, len(other.objects)), inStep: len(other.objects) == len(g.objects)}
		for _, o := range other.objects {
			m.at[position(o.key)] = o
		}
		agrees := true
		for _, o := range g.objects {
			theirs := m.at[position(o.key)]
			m.inStep = m.inStep && theirs != nil
			agrees = agrees && (theirs == nil || o.free() || theirs.free() || o.newKey() == theirs.newKey())
		}
		if agrees {
			siblings = append(siblings, m)
		}
	}
	return siblings
}

func (m *matcher) family(module *config.Module, number int) []*config.Block {
	if m.families[module] == nil {
		members := map[int][]*config.Block{}
		for _, block := range module.Ordered {
			if rekey := m.Rekeys[block]; rekey != nil {
				members[rekey.Family] = append(members[rekey.Family], block)
			}
		}
		m.families[module] = members
	}
	return m.families[module][number]
}

func (g *group) sameKeys(other *group) bool {
	return slices.EqualFunc(g.instances, other.instances, func(a, b *instance) bool { return a.newKey == b.newKey })
}

// followFamily gives each free object the key that the family's objects at its position have, if they agree.
// A member that is not in step was applied with another list, so it counts only where nothing speaks against it.
func (t *table) followFamily(inStep bool) {
	g := t.g
	if g.complete() {
		return
	}
	siblings, against := g.siblings(), ofItem
	if anyInStep := slices.ContainsFunc(siblings, func(m sibling) bool { return m.inStep }); inStep || anyInStep {
		siblings, against = slices.DeleteFunc(siblings, func(m sibling) bool { return !m.inStep }), fromKey
	} else {
		// Objects beyond the member's own would come from a longer list, in which all may have shifted.
		siblings = slices.DeleteFunc(siblings, func(m sibling) bool { return len(m.objects) < len(g.objects) })
	}
	for _, o := range g.objects {
		var keys []addr.Key
		for _, m := range siblings {
			if theirs := m.at[position(o.key)]; o.free() && theirs != nil && !theirs.free() {
				keys = append(keys, theirs.newKey())
			}
		}
		if keys = slices.Compact(keys); len(keys) != 1 {
			continue
		}
		if inst := g.instanceFor[keys[0]]; inst == nil || !t.contradicts(inst, o, against) || t.keyNeverStored(inst) {
			g.assign(o, keys[0])
		}
	}
}

// keyNeverStored reports whether no object has any instance's key where the arguments put it, so that a miss there says nothing.
func (t *table) keyNeverStored(inst *instance) bool {
	carried := false
	for _, c := range t.rows[inst.index].claims {
		carried = carried || c.origin == fromKey
	}
	return carried && !t.keyStored()
}

// vouch pairs the parents of paired objects: an object that holds an id knows whose it is.
func (t *table) vouch() {
	known := owners{}
	for _, inst := range t.g.instances {
		for _, w := range t.rows[inst.index].wants {
			parent := t.g.m.groupOf(w.instance)
			if inst.object == nil || parent == nil || parent.rekey == nil || parent.block.Addr.Mode == addr.Module {
				continue
			}
			// Before the migration, an instance of another list is reached by position, which says nothing.
			wanted := parent.instanceAt[w.instance.Key]
			if wanted == nil || wanted.object != nil || !t.g.m.Keyed && (!t.g.inFamily(w.instance) || wanted.newKey != inst.newKey) {
				continue
			}
			flatten(path{}.field(w.argument), attribute(inst.object.node, w.argument), nil, func(at path, v, _ *eval.Value) {
				if o := known.find(parent, w.name, v); at.exact == w.at.exact && o != nil && o.free() && wanted.object == nil {
					parent.pair(wanted, o)
				}
			})
		}
	}
}

// pairByPosition is the last resort. It is what Terraform would do, and is right if the list was not edited.
func (t *table) pairByPosition() {
	g := t.g
	siblings := slices.DeleteFunc(g.siblings(), func(m sibling) bool { return !m.inStep })
	var pairs []*instance
	for _, inst := range g.instances {
		o := g.atPosition(inst)
		switch {
		case inst.object != nil || o == nil || !o.free() || o.refused:
		case slices.ContainsFunc(siblings, func(m sibling) bool { return m.disputes(inst, o) }):
		case g.vouchedFor(o):
			g.pair(inst, o) // A moved block says so, and nothing strong denies it.
		default:
			pairs = append(pairs, inst)
		}
	}
	if len(siblings) == 0 && !t.still() {
		// Lists that are read side by side are usually edited side by side.
		before := g.pairs
		if t.pairInFull(varying, true); g.pairs > before {
			return
		}
	}
	for _, inst := range pairs {
		if !g.shifted {
			g.pair(inst, g.atPosition(inst))
		}
	}
}

// disputes reports whether a member of the family knows that the object at a position is not that of the instance there.
func (m sibling) disputes(inst *instance, o *object) bool {
	theirs := m.at[position(o.key)]
	if !theirs.free() {
		return theirs.newKey() != inst.newKey
	}
	other := m.instanceFor[inst.newKey]
	return theirs.refused || other != nil && other.object != nil
}
