package moves

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

// relocate finds the objects that went to another block or module, or whose item was renamed.
func (p *planner) relocate(env *environment, displaced map[*state.Object]bool) error {
	in := env.input(p.root.Tree)
	in.State = statetree.Arrange(env.destinations())
	refactoring, err := match.Relocate(in, env.Environment.State, displaced)
	if env.ambiguities = refactoring.Ambiguities; len(refactoring.Relocations) == 0 {
		return err
	}
	env.relocations, env.evicted = map[*statetree.Node]match.Relocation{}, refactoring.Evicted
	filled := map[string]bool{}
	for _, r := range refactoring.Relocations {
		env.relocations[r.Node], filled[r.To.String()] = r, true
	}
	env.result.Missing = slices.DeleteFunc(env.result.Missing, func(at addr.Path) bool { return filled[at.String()] })
	for _, group := range env.result.Groups {
		for i, entry := range group.Entries {
			// It needs no key in the block that it leaves.
			if !entry.Paired && entry.Node.HoldsManaged() && env.relocatedInFull(entry.Node) {
				group.Entries[i].Key = entry.Stored
			}
		}
	}
	env.derive()
	return nil
}

func (env *environment) relocatedInFull(node *statetree.Node) bool {
	for _, leaf := range node.Managed(nil) {
		if _, relocated := env.relocations[leaf]; !relocated {
			return false
		}
	}
	return true
}

// isOwnState reports whether a state that shares no address with the configuration is its own all the same:
// a plan would keep most of its objects, and not by mere likeness.
func (env *environment) isOwnState() bool {
	objects, identified := 0, false
	for _, leaf := range env.state.Managed(nil) {
		objects, identified = objects+1, identified || env.relocations[leaf].Identified
	}
	return 2*len(env.relocations) > objects && identified || len(env.relocations) == objects && len(env.result.Missing) == 0
}

// generalisations lists the statements that would carry out a relocation, the broadest first: the move of a module or
// a block with all its instances, that of one module instance, and last that of the object alone.
func generalisations(from addr.Path, r match.Relocation) (statements []layout.Statement) {
	common := 0
	for common < min(len(from), len(r.To))-1 && from[len(from)-1-common] == r.To[len(r.To)-1-common] {
		common++
	}
	for ; common >= 0; common-- {
		old, now := from[:len(from)-common], r.To[:len(r.To)-common]
		if common > 0 && (len(old) < r.Depth || now.HasPrefix(old) || old.HasPrefix(now)) {
			continue
		}
		gone := len(old) > r.Depth || r.BlockGone
		if gone && old.Last().Key == now.Last().Key {
			statements = append(statements, layout.Statement{From: old.WithKey(addr.Key{}), To: now.WithKey(addr.Key{})})
		}
		if !old.Last().Key.IsZero() || !now.Last().Key.IsZero() || common == 0 && !gone {
			statements = append(statements, layout.Statement{From: old, To: now})
		}
	}
	return statements
}

// census counts the objects that each address covers, as the end of a statement.
type census map[statementEnd]int

type statementEnd struct {
	address string
	whole   bool
}

func (c census) add(at addr.Path) {
	for i := range at {
		c[statementEnd{at[:i+1].String(), false}]++
		c[statementEnd{at[:i+1].WithKey(addr.Key{}).String(), true}]++
	}
}

func endsOf(s layout.Statement) [2]statementEnd {
	return [2]statementEnd{{s.From.String(), s.Whole()}, {s.To.String(), s.Whole()}}
}

// deriveRelocations gives each relocation the broadest statement that moves nothing else in any environment.
func (p *planner) deriveRelocations() {
	if !slices.ContainsFunc(p.environments, func(env *environment) bool { return env.relocations != nil }) {
		return
	}
	type tally struct {
		before, after census
		votes         map[[2]statementEnd]int
	}
	tallies := make([]tally, len(p.environments))
	for i, env := range p.environments {
		t := tally{census{}, census{}, map[[2]statementEnd]int{}}
		for at, leaf := range env.state.Managed(env.keys) {
			t.before.add(at)
			if r, relocated := env.relocations[leaf]; relocated {
				for _, s := range generalisations(at, r) {
					t.votes[endsOf(s)]++
				}
				at = r.To
			}
			t.after.add(at)
		}
		tallies[i] = t
	}
	overreaches := func(s layout.Statement) bool {
		ends := endsOf(s)
		return slices.ContainsFunc(tallies, func(t tally) bool {
			return t.before[ends[0]] > 0 && (t.votes[ends] != t.before[ends[0]] || t.votes[ends] != t.after[ends[1]])
		})
	}
	for _, env := range p.environments {
		for at, leaf := range env.state.Managed(env.keys) {
			r, relocated := env.relocations[leaf]
			if !relocated || slices.Equal(at, r.To) {
				continue
			}
			statement := layout.Statement{From: at, To: r.To}
			if broad := slices.DeleteFunc(generalisations(at, r), overreaches); len(broad) > 0 && !p.options.StateMv {
				statement = p.chained(broad[0])
			}
			env.moves = append(env.moves, &move{Statement: statement, block: r.Block, environment: env, relocates: true, fromDeclared: r.FromDeclared})
		}
	}
}

// chained leads to the source of a module's own moved block, where that has the same destination: two would be ambiguous.
func (p *planner) chained(s layout.Statement) layout.Statement {
	for range p.existing {
		rivals := p.existingSet.Rivals(&s)
		if len(rivals) != 1 || len(rivals[0].Module) == 0 || len(rivals[0].Module) >= len(s.To) || !slices.Equal(s.To[len(rivals[0].Module):], rivals[0].To) {
			break
		}
		s.To = s.To[:len(rivals[0].Module)].Join(rivals[0].From)
	}
	return s
}
