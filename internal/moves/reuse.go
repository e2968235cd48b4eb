package moves

import (
	"slices"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
)

// reused lists the moved blocks whose source, a block or its only instance, is declared again.
// The plan then fails, applied or not. checkDeclared objects to the same for a source with a key.
func (p *planner) reused() (stale []Stale) {
	open := slices.DeleteFunc(slices.Clone(p.existing), func(s *layout.Statement) bool {
		return !s.From.Last().Key.IsZero() || s.To.HasPrefix(s.From) || p.obsolete[s]
	})
	for _, env := range p.environments {
		if len(open) == 0 {
			break
		}
		world := p.world(env)
		open = slices.DeleteFunc(open, func(s *layout.Statement) bool {
			scopes, _ := world.Scopes(p.root.Tree.Descend(s.Module))
			if !slices.ContainsFunc(scopes, func(scope *eval.Scope) bool { return declaresSource(scope, s) }) {
				return false
			}
			stale = append(stale, Stale{Environment: env.Environment.Name, From: s.From.String(), To: s.To.String(), At: locationOf(s), Own: p.own[s], Reused: true})
			return true
		})
	}
	return stale
}

func declaresSource(scope *eval.Scope, s *layout.Statement) bool {
	if scope = match.ScopeAt(scope, s.From.Parent()); scope == nil {
		return false
	}
	block := scope.Tree.Module.Blocks[s.From.Last().Block]
	return block != nil && (s.Whole() || block.Repeat() == nil)
}
