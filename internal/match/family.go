package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// mate is another block of the family, with its objects by position.
type mate struct {
	*group
	at map[string]*object
	// inStep is set if it has objects at the very same positions, as it has when both were applied together.
	inStep bool
}

// mates lists the members of the family whose pairs do not contradict the group's own.
func (g *group) mates() []mate {
	var mates []mate
	for _, block := range g.home.tree.Module.Ordered {
		other := g.home.groups[block.Addr]
		if other == nil || other == g || other.rekey == nil || other.rekey.Family != g.rekey.Family || !other.declared || g.m.Keyed && !g.sameKeys(other) {
			continue
		}
		m := mate{group: other, at: make(map[string]*object, len(other.objects)), inStep: len(other.objects) == len(g.objects)}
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
			mates = append(mates, m)
		}
	}
	return mates
}

func (g *group) sameKeys(other *group) bool {
	return slices.EqualFunc(g.slots, other.slots, func(a, b *slot) bool { return a.newKey == b.newKey })
}

// followFamily gives each free object the key that the family's objects at its position have, if they agree.
// A member that is not in step was applied with another list, so it counts only where nothing speaks against it.
func (g *group) followFamily(t *table, inStep bool) {
	if g.settled() {
		return
	}
	mates, against := g.mates(), ofItem
	if anyInStep := slices.ContainsFunc(mates, func(m mate) bool { return m.inStep }); inStep || anyInStep {
		mates, against = slices.DeleteFunc(mates, func(m mate) bool { return !m.inStep }), fromKey
	} else {
		// Objects beyond the member's own would come from a longer list, in which all may have shifted.
		mates = slices.DeleteFunc(mates, func(m mate) bool { return len(m.objects) < len(g.objects) })
	}
	for _, o := range g.objects {
		var keys []addr.Key
		for _, m := range mates {
			if theirs := m.at[position(o.key)]; o.free() && theirs != nil && !theirs.free() {
				keys = append(keys, theirs.newKey())
			}
		}
		if keys = slices.Compact(keys); len(keys) != 1 {
			continue
		}
		if s := g.slotFor[keys[0]]; s == nil || !t.contradicts(s, o, against) || t.keyNeverStored(s) {
			g.assign(o, keys[0])
		}
	}
}

// keyNeverStored reports whether no object has any instance's key where the arguments put it, so that a miss there says nothing.
func (t *table) keyNeverStored(s *slot) bool {
	carried := false
	for _, c := range t.rows[s.index].claims {
		carried = carried || c.origin == fromKey
	}
	return carried && !t.keyStored()
}

// vouch pairs the parents of paired objects: an object that holds an id knows whose it is.
func (t *table) vouch() {
	known := owners{}
	for _, s := range t.g.slots {
		for _, w := range t.rows[s.index].wants {
			parent := t.g.m.groupOf(w.instance)
			if s.object == nil || parent == nil || parent.rekey == nil || parent.block.Addr.Mode == addr.Module {
				continue
			}
			// Before the migration, an instance of another list is reached by position, which says nothing.
			wanted := parent.slotAt[w.instance.Key]
			if wanted == nil || wanted.object != nil || !t.g.m.Keyed && (!t.g.isMate(w.instance) || wanted.newKey != s.newKey) {
				continue
			}
			flatten(place{}.field(w.argument), attribute(s.object.node, w.argument), nil, func(at place, v, _ *eval.Value) {
				if o := known.find(parent, w.name, v); at.exact == w.at.exact && o != nil && o.free() && wanted.object == nil {
					parent.pair(wanted, o)
				}
			})
		}
	}
}

// pairByPosition is the last resort. It is what Terraform would do, and is right if the list was not edited.
func (g *group) pairByPosition(t *table) {
	mates := slices.DeleteFunc(g.mates(), func(m mate) bool { return !m.inStep })
	var pairs []*slot
	for _, s := range g.slots {
		o := g.atPosition(s)
		switch {
		case s.object != nil || o == nil || !o.free() || o.refused:
		case slices.ContainsFunc(mates, func(m mate) bool { return m.disputes(s, o) }):
		case g.vouchedFor(o):
			g.pair(s, o) // A moved block says so, and nothing strong denies it.
		default:
			pairs = append(pairs, s)
		}
	}
	if len(mates) == 0 && !t.still() {
		// Lists that are read side by side are usually edited side by side.
		before := g.pairs
		if t.pairInFull(varying, true); g.pairs > before {
			return
		}
	}
	for _, s := range pairs {
		if !g.shifted {
			g.pair(s, g.atPosition(s))
		}
	}
	if g.m.Keyed {
		g.pairSingle(t)
	}
}

// disputes reports whether a member of the family knows that the object at a position is not that of the instance there.
func (m mate) disputes(s *slot, o *object) bool {
	theirs := m.at[position(o.key)]
	if !theirs.free() {
		return theirs.newKey() != s.newKey
	}
	other := m.slotFor[s.newKey]
	return theirs.refused || other != nil && other.object != nil
}
