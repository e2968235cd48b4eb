package moves

import (
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
)

func (p *planner) objectToUnknown(env *environment, group *match.Group) {
	if p.outcome.Objections[group.Block] != nil {
		return
	}
	cause, remedy := "they depend on "+group.Unknown, "pass the values that the real plan gets, with --var or --var-file"
	if failure := p.failureOf(env, group); failure != "" {
		cause, remedy = failure, remedyForFailure(failure)
	}
	if env.Unseen != nil {
		remedy = env.Unseen.Remedy
	}
	p.object(group.Block, finding.CodeUnknownInstances, remedy, "the instances of %s%s cannot be computed: %s", group.Block.Addr, p.in(env), cause)
}

// failureOf is the error that the engine would give for a block's count or for_each, or "" if those are only unknown.
func (p *planner) failureOf(env *environment, group *match.Group) string {
	scope := match.ScopeAt(p.world(env).Root, group.Scope)
	if scope == nil {
		return ""
	}
	if unknown := scope.Expand(group.Block.Addr).Unknown; unknown != nil && unknown.Failed() {
		return unknown.Why().What
	}
	return ""
}

func remedyForFailure(failure string) string {
	switch {
	case strings.Contains(failure, "sensitive"):
		return "a plan fails too: keep secrets out of the keys, and pass other values through nonsensitive()"
	case strings.Contains(failure, "duplicate key"):
		return "a plan fails too: take the duplicate out of the list"
	}
	return "a plan with these values fails too: correct them, or pass those that the real plan gets, with --var or --var-file"
}
