package moves

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// listOrder reads the keys of a for_each in the order of the list behind it, which the value itself has lost.
type listOrder struct {
	// sortNamedMaps takes a map in a local or a variable to be that list itself, as under a count over keys().
	sortNamedMaps bool
}

// keys gives those of a map, or the elements of a list or set. It is false if they are not known.
func (o listOrder) keys(env eval.Env, e syntax.Expr) ([]string, bool) {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.ConditionalExpr:
		truth, known := env.Eval(e.Condition).Truth()
		if !known {
			return nil, false
		}
		if truth {
			return o.keys(env, e.TrueResult)
		}
		return o.keys(env, e.FalseResult)
	case *hclsyntax.ForExpr:
		return o.loop(env, e)
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"toset", "tomap", "nonsensitive", "keys", "merge", "setunion"}, e.Name) && !e.ExpandFinal {
			return o.each(env, e.Args)
		}
		if e.Name == "zipmap" && len(e.Args) == 2 {
			return o.keys(env, e.Args[0])
		}
	}
	v, module := env.Eval(e), env.Scope.Tree.Module
	follow := !o.sortNamedMaps && (v.IsMapping() || v.Kind() == eval.Set)
	switch ref, call := config.ExactRef(e), env.Scope.Call; {
	case module.Blocks[ref.Block] != nil && module.Blocks[ref.Block].ForEach != nil && v.IsMapping():
		return o.keys(env.Scope.Env(), module.Blocks[ref.Block].ForEach.Expr)
	case follow && ref.Kind == config.ToLocal:
		return o.keys(env.Scope.Env(), module.Locals[ref.Name].Expr)
	case follow && ref.Kind == config.ToVariable && call != nil && call.Block.Body.Attributes[ref.Name] != nil:
		return o.keys(call.Env(), call.Block.Body.Attributes[ref.Name].Expr)
	case v.IsMapping():
		return v.Keys(), true
	}
	keys := make([]string, v.Len())
	for i, element := range v.Items() {
		var known bool
		if keys[i], known = element.Text(); !known {
			return nil, false
		}
	}
	return keys, v.IsSequence()
}

func (o listOrder) each(env eval.Env, expressions []syntax.Expr) (keys []string, known bool) {
	for _, e := range expressions {
		more, known := o.keys(env, e)
		if !known {
			return nil, false
		}
		keys = append(keys, more...)
	}
	return keys, true
}

func (o listOrder) loop(env eval.Env, e *hclsyntax.ForExpr) (keys []string, known bool) {
	collection, made := env.Eval(e.CollExpr), e.KeyExpr
	if made == nil {
		made = e.ValExpr
	}
	rounds := make([]int, collection.Len())
	for i := range rounds {
		rounds[i] = i
	}
	if collection.IsMapping() {
		names, known := o.keys(env, e.CollExpr)
		if !known {
			return nil, false
		}
		rank := ranks(names)
		slices.SortStableFunc(rounds, func(a, b int) int { return rank[collection.Keys()[a]] - rank[collection.Keys()[b]] })
	}
	for _, i := range rounds {
		key, element := collection.Entry(i)
		round := env.With(e.KeyVar, key).With(e.ValVar, element)
		if e.CondExpr != nil {
			if kept, _ := round.Eval(e.CondExpr).Truth(); !kept {
				continue
			}
		}
		text, known := round.Eval(made).Text()
		if !known {
			return nil, false
		}
		keys = append(keys, text)
	}
	return keys, collection.IsMapping() || collection.IsSequence()
}

// ranks gives the first position of each key.
func ranks(keys []string) map[string]int {
	rank := make(map[string]int, len(keys))
	for i, key := range slices.Backward(keys) {
		rank[key] = i
	}
	return rank
}
