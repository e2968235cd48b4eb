package trial

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// usage has the inputs that a module's count and for_each arguments take for a number or a condition.
// Their types often do not say so: old modules declare every number a string, and an output has no type.
type usage struct {
	module *config.Module
	types  map[eval.Leaf]cty.Type
}

// usages has those that were needed so far.
type usages map[*config.Module]*usage

func (all usages) of(module *config.Module) *usage {
	if all[module] != nil {
		return all[module]
	}
	u := &usage{module, map[eval.Leaf]cty.Type{}}
	all[module] = u
	for _, block := range module.Ordered {
		if block.Count != nil {
			u.expect(block.Count.Expr, cty.Number)
		} else if block.ForEach != nil {
			u.expect(block.ForEach.Expr, cty.DynamicPseudoType)
		}
	}
	return u
}

func (u *usage) expect(e syntax.Expr, t cty.Type) {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		u.reference(e, t)
	case *hclsyntax.ConditionalExpr:
		u.expect(e.Condition, cty.Bool)
		u.expect(e.TrueResult, t)
		u.expect(e.FalseResult, t)
	case *hclsyntax.UnaryOpExpr:
		u.expect(e.Val, e.Op.Impl.Params()[0].Type)
	case *hclsyntax.BinaryOpExpr:
		u.expect(e.LHS, e.Op.Impl.Params()[0].Type)
		u.expect(e.RHS, e.Op.Impl.Params()[1].Type)
	case *hclsyntax.FunctionCallExpr:
		for i, arg := range e.Args {
			switch {
			case e.ExpandFinal:
				u.expect(arg, cty.DynamicPseudoType)
			case e.Name == "coalesce", e.Name == "try":
				u.expect(arg, t)
			case e.Name == "range", e.Name == "min", e.Name == "max", e.Name == "tonumber", e.Name == "slice" && i > 0:
				u.expect(arg, cty.Number)
			default:
				u.expect(arg, cty.DynamicPseudoType)
			}
		}
	default:
		for _, child := range syntax.Children(e) {
			u.expect(child, cty.DynamicPseudoType)
		}
	}
}

func (u *usage) reference(e *hclsyntax.ScopeTraversalExpr, t cty.Type) {
	ref, rest := config.RefOf(e.Traversal)
	leaf := eval.Leaf{Ref: ref}
	if ref.Kind == config.ToBlock && len(rest) > 0 {
		leaf.Attribute = addr.StepName(rest, len(rest)-1)
	} else if len(rest) > 0 {
		t = cty.DynamicPseudoType
	}
	if known, seen := u.types[leaf]; seen && (known != cty.DynamicPseudoType || t == known) {
		return
	}
	u.types[leaf] = t
	if local := u.module.Locals[ref.Name]; ref.Kind == config.ToLocal && local != nil {
		u.expect(local.Expr, t)
	}
}
