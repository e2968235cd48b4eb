package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
)

// Expand finds each evaluation of a use, once.
func (f *Flow) Expand(u *Use) {
	if u.Choices != nil {
		return
	}
	varies := reads(u.Term, u.around, anyLevel)
	for _, start := range f.scopes[u.Module] {
		first := len(u.Choices)
		if u.Block == nil || u.Attribute.Is("for_each") {
			start.rounds = []int{0}
			u.descend(start, 0, true)
		} else {
			for i, instance := range start.Env.Scope.Expand(u.Block.Addr).Instances {
				u.descend(Choice{Environment: start.Environment, Env: instance.Env(), Instance: instance, rounds: []int{i}}, 0, true)
				if !varies && u.Taken && len(u.Choices) > first {
					break
				}
			}
		}
		if !varies {
			u.Choices = u.Choices[:min(first+1, len(u.Choices))]
		}
	}
}

func (u *Use) descend(c Choice, level int, taken bool) {
	if level == len(u.around) {
		u.Choices, u.Taken = append(u.Choices, c), u.Taken || taken
		return
	}
	rounds := []eval.Env{c.Env}
	switch e := u.around[level]; {
	case e.condition != nil:
		truth, known := c.Env.Eval(e.condition).Truth()
		taken = taken && (!known || truth == e.holds)
	case e.dynamic != nil:
		var unknown *eval.Value
		if rounds, unknown = c.Env.Iterate(e.dynamic); unknown != nil {
			return
		}
	default:
		rounds = roundsOf(c.Env, e.loop)
	}
	for i, env := range rounds {
		inner := c
		inner.Env, inner.rounds = env, append(slices.Clip(c.rounds), i)
		u.descend(inner, level+1, taken)
	}
}

func roundsOf(env eval.Env, loop *hclsyntax.ForExpr) []eval.Env {
	source := env.Eval(loop.CollExpr)
	var rounds []eval.Env
	for i := range source.Len() {
		key, item := source.Entry(i)
		inner := env.With(loop.KeyVar, key).With(loop.ValVar, item)
		if loop.CondExpr != nil {
			if truth, known := inner.Eval(loop.CondExpr).Truth(); known && !truth {
				continue
			}
		}
		rounds = append(rounds, inner)
	}
	return rounds
}
