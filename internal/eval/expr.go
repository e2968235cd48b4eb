package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
)

// Env is the place in which an expression is evaluated.
type Env struct {
	Scope *Scope
	// Index is count.index, Key each.key, Each each.value and Self self. Each may be nil.
	Index, Key, Each, Self *Value

	bound *binding
}

type binding struct {
	name  string
	value *Value
	outer *binding
}

// With binds a loop variable; the name may be empty.
func (env Env) With(name string, v *Value) Env {
	if name != "" {
		env.bound = &binding{name, v, env.bound}
	}
	return env
}

func (env Env) lookup(name string) *Value {
	for b := env.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return nil
}

// Eval computes an expression. It never returns nil.
func (env Env) Eval(e syntax.Expr) *Value {
	w := env.Scope.world
	if failure := env.Scope.step(); failure != nil {
		return w.refuse(failure, e.Range())
	}
	if env.Scope.assumed != nil {
		if v := env.Scope.assumption(e); v != nil {
			return v
		}
	}
	w.depth++
	v := env.memoised(e)
	w.depth--
	if v.kind == Symbol {
		env.Scope.spend(stepsOfSymbol)
	}
	if v.pastLimit {
		return w.refuse(v, e.Range())
	}
	return v
}

// memoised computes once what is the same for every instance, such as R[*].id, which keeps big blocks linear.
func (env Env) memoised(e syntax.Expr) *Value {
	switch e.(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.SplatExpr, *hclsyntax.ForExpr, *hclsyntax.ConditionalExpr, *hclsyntax.TupleConsExpr:
		if env.bound == nil && env.Index == nil && env.Key == nil || !env.invariant(e) {
			break
		}
		v := env.Scope.invariants[e]
		if v == nil {
			v = Env{Scope: env.Scope}.compute(e)
			env.Scope.invariants[e] = v
			env.Scope.world.built += v.Len()
		}
		return v
	}
	return env.compute(e)
}

func (env Env) invariant(e syntax.Expr) bool {
	for _, name := range env.Scope.world.freeNames(e) {
		if name == "count" || name == "each" || name == "self" || env.lookup(name) != nil {
			return false
		}
	}
	return true
}

func (env Env) compute(e syntax.Expr) *Value {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		env.Scope.spend(1)
		return FromCty(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return env.Eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return env.Eval(e.Wrapped)
	case *hclsyntax.ScopeTraversalExpr:
		return env.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return env.Eval(e.Source).traverse(e.Traversal)
	case *hclsyntax.IndexExpr:
		return env.Eval(e.Collection).Index(env.Eval(e.Key))
	case *hclsyntax.FunctionCallExpr:
		return env.call(e)
	case *hclsyntax.ConditionalExpr:
		return env.conditional(e)
	case *hclsyntax.BinaryOpExpr:
		return env.operate(e.Op, env.Eval(e.LHS), env.Eval(e.RHS))
	case *hclsyntax.UnaryOpExpr:
		return env.operate(e.Op, env.Eval(e.Val))
	case *hclsyntax.TupleConsExpr:
		env.Scope.spend(stepsOfElement)
		return Sequence(Tuple, env.all(e.Exprs))
	case *hclsyntax.ObjectConsExpr:
		env.Scope.spend(stepsOfElement * (1 + len(e.Items)))
		return env.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name, ok := syntax.BareKey(e); ok {
			return String(name)
		}
		return env.Eval(e.Wrapped)
	case *hclsyntax.ForExpr:
		return env.loop(e)
	case *hclsyntax.SplatExpr:
		return env.splat(e, env.Eval(e.Source))
	case *hclsyntax.TemplateExpr:
		v := template(env.all(e.Parts))
		env.Scope.spend(stepsOfElement*len(e.Parts) + int(v.weight))
		return v
	case *hclsyntax.TemplateJoinExpr:
		parts := env.Eval(e.Tuple)
		if !parts.IsSequence() {
			return template([]*Value{parts})
		}
		return template(parts.Items()).With(parts.flags & marks)
	}
	return fail("an expression is of an unknown form")
}

func (env Env) all(expressions []syntax.Expr) []*Value {
	values := make([]*Value, len(expressions))
	for i, e := range expressions {
		values[i] = env.Eval(e)
	}
	return values
}

func (env Env) reference(t hcl.Traversal) *Value {
	if v := env.lookup(t.RootName()); v != nil {
		return v.traverse(t[1:])
	}
	var v *Value
	switch {
	case syntax.StartsWith(t, "count", "index"):
		v = env.Index
	case syntax.StartsWith(t, "each", "key"):
		v = env.Key
	case syntax.StartsWith(t, "each", "value"):
		v = env.Each
	case t.RootName() == "self" && env.Self != nil:
		return env.Self.traverse(t[1:])
	default:
		return env.Scope.reference(t)
	}
	if v == nil {
		return fail("%s is not available here", t.RootName())
	}
	return v.traverse(t[2:])
}

func (env Env) object(e *hclsyntax.ObjectConsExpr) *Value {
	keys, values := make([]*Value, len(e.Items)), make([]*Value, len(e.Items))
	for i, item := range e.Items {
		keys[i], values[i] = env.Eval(item.KeyExpr), env.Eval(item.ValueExpr)
	}
	return zip(Object, keys, values)
}

// zip makes a mapping in which a later key wins.
func zip(kind Kind, keys, values []*Value) *Value {
	if failure := firstFailure(values...); failure != nil {
		return failure
	}
	fields := make(map[string]*Value, len(keys))
	var flags Flags
	for i, key := range keys {
		if key = key.convertPrimitive(cty.String); key.kind == Symbol {
			return symbol("zipmap", Sequence(Tuple, keys), Sequence(Tuple, values))
		} else if key.Failed() {
			return key
		}
		fields[key.text] = values[i]
		if flags |= key.flags & marks; key.Has(Positional) {
			flags |= PositionalKeys
		}
	}
	return Mapping(kind, fields).With(flags)
}

func template(parts []*Value) *Value {
	var flags Flags
	size, known := 0, true
	texts := make([]*Value, len(parts))
	for i, part := range parts {
		if texts[i] = part.convertPrimitive(cty.String); texts[i].Failed() {
			return texts[i]
		}
		flags |= part.flags & (contagious | Sampled)
		size += len(texts[i].text)
		known = known && texts[i].Known()
	}
	switch {
	case !known:
		return symbol(OpTemplate, texts...)
	case size/16 > maxWeight:
		return tooLarge
	case len(texts) == 1 && !texts[0].isElastic():
		return texts[0]
	}
	var out strings.Builder
	out.Grow(size)
	for _, text := range texts {
		out.WriteString(text.text)
	}
	return String(out.String()).With(flags)
}
