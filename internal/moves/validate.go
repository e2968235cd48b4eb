package moves

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

const dropEarlier = "apply that block in every environment, delete it (`tfmod moved --prune` deletes tfmod's own), and run tfmod again"

// checkTogether holds the new moves and the existing ones to Terraform's rules, and then carries
// them out on each state. It returns the moves that are not written already.
func (p *planner) checkTogether(moves []*move) []*move {
	existing := slices.DeleteFunc(slices.Clone(p.existing), func(s *layout.Statement) bool { return p.obsolete[s] })
	existingSet := layout.NewSet(existing)
	moves = slices.DeleteFunc(moves, func(m *move) bool {
		twin := existingSet.Leaving(m.From)
		return twin != nil && !slices.Contains(existingSet.Rivals(&m.Statement), twin)
	})
	statements, moveOf := existing, make(map[*layout.Statement]*move, len(moves))
	for _, m := range moves {
		statements, moveOf[&m.Statement] = append(statements, &m.Statement), m
	}
	set := layout.NewSet(statements)
	for _, env := range p.environments {
		p.checkDeclared(env, set, moveOf)
	}
	for _, m := range moves {
		for _, rival := range set.Rivals(&m.Statement) {
			p.objectToRival(m, rival, moveOf[rival])
		}
		if m.Whole() && p.declares(m.From) {
			p.object(m.block, finding.CodeKeyInUse, offerScripts, `%s must go to %s, which Terraform refuses with "Moved object still exists" while that block is declared`, m.From, m.To)
		}
	}
	for _, cycle := range set.Cycles {
		earlier := slices.IndexFunc(cycle, func(s *layout.Statement) bool { return s.Source != nil })
		for _, statement := range cycle {
			if m := moveOf[statement]; m != nil && earlier >= 0 {
				p.object(m.block, finding.CodeEarlierMove, dropEarlier, "moving %s forms a cycle with %s", m.From, where(cycle[earlier]))
			} else if m != nil {
				p.objectToKey(m.block, m.From)
			}
		}
	}
	for _, env := range p.environments {
		if env.state != nil && len(p.outcome.Objections) == 0 && len(moves)+len(p.obsolete) > 0 {
			p.rehearse(env, set, moveOf)
		}
	}
	return moves
}

// declares reports whether the block at an address is in the configuration, in a module instance that is.
func (p *planner) declares(block addr.Path) bool {
	return slices.ContainsFunc(p.environments, func(env *environment) bool {
		return slices.ContainsFunc(env.result.Groups, func(g *match.Group) bool {
			return !g.Orphaned && g.Block.Addr == block.Last().Block && slices.Equal(g.NewScope, block.Parent())
		})
	})
}

func where(s *layout.Statement) string {
	return fmt.Sprintf("the moved block at %s:%d", filepath.Base(s.Source.File.Path), s.Source.Syntax.TypeRange.Start.Line)
}

func (p *planner) objectToRival(m *move, rival *layout.Statement, other *move) {
	switch {
	case other == nil:
		p.object(m.block, finding.CodeEarlierMove, dropEarlier, "moving %s to %s would be ambiguous beside %s", m.From, m.To, where(rival))
	case m.relocates || other.relocates:
		p.object(m.block, finding.CodeEnvironmentsConflict, offerScripts, "%s goes to %s in %s but %s to %s in %s, so no moved block serves both", m.From, m.To, m.environment.name(), other.From, other.To, other.environment.name())
	case slices.Equal(m.From, other.From):
		p.object(m.block, finding.CodeEnvironmentsConflict, offerScripts, "%s is %s in %s but %s in %s, so no moved block serves both",
			m.From, m.To.Last().Key.Literal(), m.environment.name(), other.To.Last().Key.Literal(), other.environment.name())
	default:
		p.object(m.block, finding.CodeEnvironmentsConflict, offerScripts, "%s comes from %s in %s but from %s in %s, so no moved block serves both",
			m.To, m.From.Last().Key, m.environment.name(), other.From.Last().Key, other.environment.name())
	}
}

func (p *planner) objectToKey(block *config.Block, at addr.Path) {
	p.object(block, finding.CodeKeyInUse, fmt.Sprintf(`choose keys that cannot be old ones, such as --key '%s="k-${…}"'`, block.Addr),
		`%s is both the old address of one object and the new address of another, which Terraform refuses with "Moved object still exists"`, at)
}

// checkDeclared objects where a statement moves from an address that is declared afterwards, or where an object is left at one.
func (p *planner) checkDeclared(env *environment, set *layout.Set, moveOf map[*layout.Statement]*move) {
	for _, group := range env.result.Groups {
		if group.Renumbered {
			continue
		}
		declared := setOf(group.Declared)
		for _, key := range group.Declared {
			at := group.NewScope.Child(group.Block.Addr, key)
			switch leaving := set.Leaving(at); {
			case leaving == nil:
			case moveOf[leaving] == nil:
				p.object(group.Block, finding.CodeEarlierMove, dropEarlier, `%s moves %s away, which Terraform refuses with "Moved object still exists" once it is declared`, where(leaving), at)
			case moveOf[leaving].environment != env:
				p.object(group.Block, finding.CodeEnvironmentsConflict, offerScripts, "%s must move in %s but is declared in %s", at, moveOf[leaving].environment.name(), env.name())
			default:
				p.objectToKey(group.Block, at)
			}
		}
		for _, entry := range group.Entries {
			if entry.Key.IsZero() && declared[entry.Stored] && env.Rekeys != nil {
				p.objectToKey(group.Block, group.NewScope.Child(group.Block.Addr, entry.Stored))
			}
		}
	}
}

// rehearse carries all statements out as Terraform would, and objects unless each object ends where it is meant to.
func (p *planner) rehearse(env *environment, set *layout.Set, moveOf map[*layout.Statement]*move) {
	meant := map[*state.Object]addr.Path{}
	for at, leaf := range env.destinations() {
		if !slices.Equal(at, leaf.Origin()) {
			meant[leaf.Objects[0]] = at
		}
	}
	actual := statetree.Of(env.Environment.State)
	set.Apply(actual)
	p.outcome.Landed[env.Environment] = actual
	for at, leaf := range actual.Managed(nil) {
		want, moves := meant[leaf.Objects[0]]
		if !moves {
			want = leaf.Origin()
		}
		if slices.Equal(at, want) {
			continue
		}
		node := actual
		for _, step := range at {
			node = node.Blocks[step.Block][step.Key]
			if m := moveOf[layout.MovedBy(node)]; m != nil && !want.HasPrefix(m.To) {
				p.object(m.block, finding.CodeEnvironmentsConflict, offerScripts, "the move of %s that %s needs would capture another object in %s", m.From, m.environment.name(), env.name())
			}
		}
		if len(p.outcome.Objections) == 0 {
			p.objectToDetour(env, leaf.Origin(), at, want)
		}
	}
}

// objectToDetour blames the first block on the way to an object that did not get its key.
func (p *planner) objectToDetour(env *environment, origin, at, want addr.Path) {
	differs := 0
	for differs < min(len(at), len(want))-1 && at[differs] == want[differs] {
		differs++
	}
	var blamed []*config.Block
	for _, r := range env.relocations {
		blamed = append(blamed, r.Block)
	}
	for _, group := range env.result.Groups {
		if slices.Equal(group.NewScope.Child(group.Block.Addr, addr.Key{}), want[:differs+1].WithKey(addr.Key{})) {
			blamed = []*config.Block{group.Block}
			break
		}
		blamed = append(blamed, group.Block)
	}
	for _, block := range blamed {
		p.object(block, finding.CodeEarlierMove, "apply the moved blocks that are pending, or "+offerScripts,
			"together with the other moved blocks, %s%s would end at %s instead of %s", origin, p.in(env), at, want)
	}
}
