package shape

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// loopOf brings the ways to write a map by position into the one form of a Loop.
func (d *detector) loopOf(e syntax.Expr) *Loop {
	var loop *Loop
	switch resolved := d.resolve(e).(type) {
	case *hclsyntax.ForExpr:
		if resolved.KeyExpr != nil && !resolved.Group {
			if loop = d.written(resolved, resolved.KeyExpr, resolved.ValExpr); loop.Written != nil && d.definition(e) != nil && syntax.Bare(d.definition(e)) == resolved {
				loop.Local = config.ExactRef(e).Name
			}
		}
	case *hclsyntax.FunctionCallExpr:
		loop = d.calledLoop(resolved)
	}
	if filtered := d.filteredSet(loop); filtered != nil {
		return filtered
	}
	if loop == nil {
		// A map that is made out of sight: its keys are the old ones.
		_, noun := nouns(e)
		return &Loop{Index: "position", Item: syntax.FreshName(noun, func(name string) bool { return name == "position" }), List: e, IsSet: d.oracle.Kind(e) == eval.Set}
	}
	key := loop.Key
	if loop.Index == "position" && key == nil {
		return loop
	}
	if inner, ok := syntax.Unary(key, "tostring"); key != nil && ok {
		key = inner
	}
	kind := d.oracle.Kind(loop.List)
	loop.takesMaps = d.takesMaps(loop)
	loop.byPosition = (key == nil || syntax.Is(key, loop.Index)) && kind != eval.Object && kind != eval.Map && !loop.takesMaps
	return loop
}

// filteredSet reads { for k, v in S : k => v if C }, where S is a set of positions and C asks nothing of them.
func (d *detector) filteredSet(outer *Loop) *Loop {
	if outer == nil || outer.Written == nil || d.depth >= maxDepth || !syntax.Is(outer.Key, outer.Index) || !outer.ValueIsItem() ||
		outer.Condition != nil && (syntax.Uses(outer.Condition, outer.Index) || syntax.Uses(outer.Condition, outer.Item)) {
		return nil
	}
	d.depth++
	defer func() { d.depth-- }()
	inner := d.loopOf(outer.List)
	if !inner.IsSet || inner.List == outer.List || inner.Condition != nil {
		return nil
	}
	inner.Condition = outer.Condition
	return inner
}

func (d *detector) written(e *hclsyntax.ForExpr, key, value syntax.Expr) *Loop {
	loop := &Loop{Index: e.KeyVar, Item: e.ValVar, List: syntax.Bare(e.CollExpr), Key: key, Value: value, Condition: e.CondExpr, Written: e}
	if list := d.ranged(e.CollExpr); list != nil && e.KeyVar == "" {
		loop.Index, loop.List, loop.Written = e.ValVar, list, nil
		_, noun := nouns(list)
		loop.Item = syntax.FreshName(noun, func(name string) bool { return name == e.ValVar || syntax.Uses(e, name) })
		if read, index, _, ok := Indexing(syntax.Bare(value)); ok && syntax.Same(read, list) && syntax.Is(index, loop.Index) {
			loop.Value = nil
		}
	}
	return loop
}

// ranged is L in range(length(L)), or nil.
func (d *detector) ranged(e syntax.Expr) syntax.Expr {
	args, ok := syntax.Call(d.resolve(e), "range", -1)
	if !ok || len(args) != 1 && (len(args) != 2 || !syntax.IsInt(args[0], 0)) {
		return nil
	}
	list, ok := syntax.Unary(d.resolve(args[len(args)-1]), "length")
	if !ok {
		return nil
	}
	if kind := d.oracle.Kind(list); kind == eval.Object || kind == eval.Map || kind == eval.Set {
		return nil
	}
	return syntax.Bare(list)
}

func (d *detector) calledLoop(call *hclsyntax.FunctionCallExpr) *Loop {
	if args, ok := syntax.Call(call, "zipmap", 2); ok {
		if list := d.ranged(args[0]); list != nil && d.lengthOf(list).id == d.lengthOf(args[1]).id {
			_, noun := nouns(args[1])
			return &Loop{Index: "i", Item: syntax.FreshName(noun, func(name string) bool { return name == "i" }), List: syntax.Bare(args[1])}
		}
	}
	if inner, ok := syntax.Unary(call, "toset"); ok {
		if keyed, ok := syntax.Unary(inner, "keys"); ok && d.depth < maxDepth {
			d.depth++
			loop := *d.loopOf(keyed)
			d.depth--
			loop.IsSet, loop.Value, loop.Written, loop.Local = true, nil, nil, ""
			return &loop
		}
		if e, ok := d.resolve(inner).(*hclsyntax.ForExpr); ok && e.KeyExpr == nil {
			loop := d.written(e, e.ValExpr, nil)
			loop.IsSet, loop.Written = true, nil
			return loop
		}
	}
	return nil
}
