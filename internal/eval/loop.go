package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
)

func (env Env) loop(e *hclsyntax.ForExpr) *Value {
	source := env.Eval(e.CollExpr).spread()
	switch {
	case source.Failed():
		return source
	case source.kind == Symbol || source.kind == Whole:
		return env.symbolicLoop(e, source)
	case !source.IsSequence() && !source.IsMapping():
		return fail("a for expression iterates over what is not a collection")
	}
	flags := source.flags & marks
	var keys, values, undecided []*Value
	weight := 0
	for i := range source.Len() {
		key, element := source.Entry(i)
		env.Scope.spend(2)
		inner := env.With(e.KeyVar, key).With(e.ValVar, element)
		if e.CondExpr != nil {
			condition := inner.Eval(e.CondExpr).convertPrimitive(cty.Bool)
			flags |= condition.flags & marks
			switch {
			case condition.Failed():
				return condition
			case condition.kind == Symbol:
				undecided = append(undecided, Int(len(values)), condition)
			case condition.plain.False():
				continue
			}
		}
		if e.KeyExpr != nil {
			keys = append(keys, inner.Eval(e.KeyExpr).convertPrimitive(cty.String))
		}
		value := inner.Eval(e.ValExpr)
		if value.Failed() {
			return value
		}
		// Refuse before the elements fill memory, and not only once they are gathered.
		if weight += int(value.weight); weight > maxWeight {
			return tooLarge
		}
		values = append(values, value)
	}
	env.Scope.spend(stepsOfElement * len(keys))
	result := gather(e, keys, values)
	if undecided != nil && !result.Failed() {
		return symbol(opLoop, append(undecided, result)...)
	}
	return result.With(flags)
}

func gather(e *hclsyntax.ForExpr, keys, values []*Value) *Value {
	if e.KeyExpr == nil {
		return Sequence(Tuple, values)
	}
	result := zip(Object, keys, values)
	switch {
	case !result.IsMapping():
		return result
	case e.Group:
		groups := make([][]*Value, result.Len())
		for i, key := range keys {
			at, _ := result.find(key.text)
			groups[at] = append(groups[at], values[i])
		}
		items := make([]*Value, len(groups))
		for i, group := range groups {
			items[i] = Sequence(Tuple, group)
		}
		return result.Rebuild(result.Keys(), items)
	case result.Len() < len(keys):
		return fail("a for expression makes a duplicate key")
	}
	return result
}

// symbolicLoop evaluates the body once, on an element that stands for all of them.
func (env Env) symbolicLoop(e *hclsyntax.ForExpr, source *Value) *Value {
	depth := 0
	for b := env.bound; b != nil; b = b.outer {
		if b.value.Op() == opElement {
			depth++
		}
	}
	inner := env.With(e.KeyVar, symbol("<key>", source, Int(depth))).With(e.ValVar, symbol(opElement, source, Int(depth)))
	// The depth says which element is this loop's own, and which belong to the loops around it.
	operands := []*Value{source, Bool(e.Group), null, null, null, Int(depth)}
	for i, part := range []syntax.Expr{e.KeyExpr, e.ValExpr, e.CondExpr} {
		if part != nil {
			operands[2+i] = inner.Eval(part)
		}
	}
	return symbol(opLoop, operands...)
}

func (env Env) splat(e *hclsyntax.SplatExpr, source *Value) *Value {
	if source.isElastic() {
		source = source.spread()
	}
	switch {
	case source.Failed():
		return source
	case source.kind == Symbol:
		return symbol(opSplat, source, env.each(e.Each, Input("an element")))
	case source.kind == Null:
		if t := source.Type(); t.IsListType() || t.IsSetType() || t.IsTupleType() {
			return fail("a splat is applied to null")
		}
		return source.hand(Sequence(Tuple, nil))
	case !source.IsSequence():
		source = source.hand(Sequence(Tuple, []*Value{source}))
	case source.Len() == 0 && source.kind != Tuple:
		element := env.each(e.Each, SampleOf(source.elementType(), "")).Type()
		return source.hand(Sequence(List, nil).typed(cty.List(element)))
	}
	items := make([]*Value, source.Len())
	for i := range items {
		items[i] = env.each(e.Each, source.items[i])
	}
	env.Scope.spend(len(items))
	if source.kind == Tuple {
		return source.hand(Sequence(Tuple, items))
	}
	return source.hand(Sequence(List, items))
}

// each applies the steps of a splat to one element.
func (env Env) each(steps syntax.Expr, element *Value) *Value {
	switch steps := steps.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return env.each(steps.Source, element).traverse(steps.Traversal)
	case *hclsyntax.IndexExpr:
		return env.each(steps.Collection, element).Index(env.Eval(steps.Key))
	case *hclsyntax.SplatExpr:
		return env.splat(steps, env.each(steps.Source, element))
	}
	return element
}
