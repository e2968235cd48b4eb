package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// leaf is an operand of arithmetic that is none itself.
type leaf struct {
	expr    syntax.Expr
	carries cargo
}

func (r reader) readNumber(e syntax.Expr) {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
	case *hclsyntax.FunctionCallExpr:
		if operands(e) == nil && !slices.Contains([]string{"index", "lookup", "element", "length"}, e.Name) {
			return
		}
	default:
		if operands(e) == nil {
			return
		}
	}
	if r.carries(r.use.Module, e, r.bound)&position == 0 && (r.use.Range == nil && !isOffset(e) || !r.measures(e)) {
		return
	}
	use := r.found(e)
	use.Whole = e
	var gather func(e syntax.Expr)
	gather = func(e syntax.Expr) {
		for _, operand := range operands(e) {
			gather(operand)
		}
		if operands(e) == nil {
			use.leaves = append(use.leaves, leaf{e, r.carries(use.Module, e, r.bound)})
		}
	}
	gather(e)
}

// isOffset reports whether an expression adds a constant to something.
func isOffset(e syntax.Expr) bool {
	left, right, adds := syntax.Binary(e, hclsyntax.OpAdd)
	_, first := syntax.Int(left)
	_, second := syntax.Int(right)
	return adds && (first || second)
}
