package match

import (
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Renumber is Pair for a configuration that has its keys already, but it also lets the objects of a block that
// still goes by position follow their items. An object whose item is gone gets a number past the end.
//
// Values that change in place may as well have been edited, so a first pairing finds the blocks
// in which a name or a replacing argument has shifted, and only their families are renumbered.
func Renumber(in Input) (*Result, error) {
	in.Keyed = true
	trial := newMatcher(in, steps())
	trial.renumbers = func(*group) bool { return true }
	if _, err := trial.run(); err != nil {
		return nil, err
	}
	shifted := map[groupID]bool{}
	for _, g := range trial.renumbered {
		if g.displaced || slices.ContainsFunc(g.siblings(), func(s sibling) bool { return s.displaced }) {
			shifted[g.id()] = true
		}
	}
	m := newMatcher(in, steps())
	m.renumbers = func(g *group) bool { return shifted[g.id()] }
	return m.run()
}

// groupID is the same in two pairings of one state.
type groupID struct {
	stored *statetree.Node
	block  *config.Block
}

func (g *group) id() groupID { return groupID{g.module.stored, g.block} }

// openToRenumber reports whether the objects of a group are to be matched although their addresses are declared.
func (g *group) openToRenumber(scope *eval.Scope, x *eval.Expansion) bool {
	if g.m.renumbers == nil || !positional(x) || len(g.instances) == 0 || len(g.objects) == 0 || !g.m.renumbers(g) || slices.ContainsFunc(g.objects, func(o *object) bool {
		return o.node.MovedBy != nil || o.key.IsZero() || !IsPosition(o.key) || o.key.IsString() != g.instances[0].key.IsString()
	}) {
		return false
	}
	// Its keys are positions, so they cannot be read back from an object.
	g.rekey, g.lists = &Rekey{Family: g.rekey.Family}, []config.Ref{config.BlockRef(g.block.Addr)}
	for _, ref := range scope.Tree.Module.Reach(g.block.Repeat().Expr) {
		if v := scope.Value(ref); v.IsSequence() || v.IsMapping() {
			g.lists = append(g.lists, ref)
		}
	}
	g.m.renumbered = append(g.m.renumbered, g)
	return true
}

func (g *group) renumbered() bool { return g.lists != nil }

// sharesList tells a family from blocks that have only a switch in common.
func (g *group) sharesList(other *group) bool {
	return slices.ContainsFunc(g.lists, func(ref config.Ref) bool { return slices.Contains(other.lists, ref) })
}

// noteDisplaced records whether an instance's name, or an argument that replaces, is with an object at another position.
func (t *table) noteDisplaced() {
	for _, inst := range t.g.instances {
		if o := inst.object; t.g.renumbered() && o != nil && o.key != inst.key {
			there := t.g.objectAt[inst.key]
			t.g.displaced = t.g.displaced || slices.ContainsFunc(t.rows[inst.index].claims, func(c claim) bool {
				return c.origin&ofItem != 0 && !c.at.soft && (!c.inPlace || c.at.name) && t.holds(o, c.loose) && (there == nil || t.denies(there, c))
			})
		}
	}
}

// numberLeftovers leaves each object without an item where it is, unless another one takes that number.
func (g *group) numberLeftovers() {
	next := 0
	for _, o := range g.objects {
		switch inst := g.instanceAt[o.key]; {
		case o.instance != nil:
		case inst == nil:
			o.ownKey = o.key
		case inst.object == nil:
			g.pair(inst, o)
		default:
			for o.ownKey = o.key; g.instanceAt[o.ownKey] != nil || g.objectAt[o.ownKey] != nil; next++ {
				if o.ownKey = addr.IntKey(next); o.key.IsString() {
					o.ownKey = addr.StringKey(strconv.Itoa(next))
				}
			}
		}
	}
}
