package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
)

func (env Env) operate(op *hclsyntax.Operation, operands ...*Value) *Value {
	env.Scope.spend(stepsOfElement)
	var flags Flags
	for i, parameter := range op.Impl.Params() {
		flags |= operands[i].deep & contagious
		if parameter.Type != cty.DynamicPseudoType {
			operands[i] = operands[i].convertPrimitive(parameter.Type)
		}
	}
	if decided := shortCircuit(op, operands); decided != nil {
		return decided.With(flags & marks)
	}
	if failure := firstFailure(operands...); failure != nil {
		return failure
	}
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		if equal, ok := equals(operands[0], operands[1]); ok {
			return Bool(equal == (op == hclsyntax.OpEqual)).With(flags)
		}
	}
	plain := make([]cty.Value, len(operands))
	for i, operand := range operands {
		if !operand.Known() {
			return symbol(syntax.Operator(op), operands...)
		}
		if !env.Scope.afford(stepsOfCty * operand.ctyWeight()) {
			return tooLong
		}
		plain[i] = operand.Cty()
	}
	env.Scope.spend(stepsOfOperator)
	result, err := op.Impl.Call(plain)
	if err != nil {
		return fail("the operator %s fails", syntax.Operator(op))
	}
	if isInfinite(result) {
		return symbol(syntax.Operator(op), operands...)
	}
	return FromCty(result).With(flags)
}

// isInfinite finds what log(0, 2) and 1 / 0 give. The engines go on with that, mostly in a branch that is not taken.
func isInfinite(v cty.Value) bool {
	return v.Type() == cty.Number && !v.IsNull() && v.AsBigFloat().IsInf()
}

// shortCircuit decides && and || by one operand, as current engines do.
func shortCircuit(op *hclsyntax.Operation, operands []*Value) *Value {
	if op != hclsyntax.OpLogicalAnd && op != hclsyntax.OpLogicalOr {
		return nil
	}
	for _, operand := range operands {
		if truth, ok := operand.Truth(); ok && truth == (op == hclsyntax.OpLogicalOr) {
			return Bool(truth)
		}
	}
	return nil
}

// equals decides what needs no conversion to cty.
func equals(a, b *Value) (equal, ok bool) {
	switch {
	case a.kind == Symbol || b.kind == Symbol:
		return false, false
	case a.kind == Null || b.kind == Null:
		return a.kind == b.kind, true
	case a.IsString() && b.IsString():
		return a.text == b.text, true
	}
	return false, false
}

// conditional converts the chosen result to the type that both have in common.
func (env Env) conditional(e *hclsyntax.ConditionalExpr) *Value {
	condition := env.Eval(e.Condition).convertPrimitive(cty.Bool)
	if condition.Failed() {
		return condition
	}
	chosen, other, otherExpr := env.Eval(e.TrueResult), env.Eval(e.FalseResult), e.FalseResult
	if condition.kind == Symbol {
		return symbol(opCondition, condition, chosen, other)
	}
	if condition.plain.False() {
		chosen, other, otherExpr = other, chosen, e.TrueResult
	}
	if other.Failed() {
		other = env.outline(otherExpr)
	}
	flags := (condition.flags | other.flags) & marks
	if chosen.kind == Primitive {
		flags |= condition.flags & Positional
	}
	if chosen.kind >= Whole || other.kind >= Whole || other.kind == Null && other.Type() == cty.DynamicPseudoType {
		return chosen.With(flags)
	}
	env.Scope.spend(stepsOfElement + chosen.Len() + other.Len())
	common, ok := unify([]cty.Type{chosen.Type(), other.Type()})
	switch {
	case !ok && chosen.Known() && other.Known() && !chosen.Holds(Sampled) && !other.Holds(Sampled):
		return fail("the results of a condition have no common type")
	case !ok, common.Equals(chosen.Type()), chosen.isElastic():
		return chosen.With(flags)
	}
	chosen = chosen.convert(common, nil)
	env.Scope.spend(2 * stepsToConvert(chosen, false))
	return chosen.With(flags)
}

// outline is what Terraform still knows of a result that fails and is not chosen:
// `on ? [a[0].id] : []` is a list also when it is off.
func (env Env) outline(e syntax.Expr) *Value {
	unknown := Input("an invalid result")
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.TemplateExpr:
		return String("")
	case *hclsyntax.TupleConsExpr:
		items := env.all(e.Exprs)
		for i, item := range items {
			if item.Failed() {
				items[i] = unknown
			}
		}
		return Sequence(Tuple, items)
	}
	return unknown
}
