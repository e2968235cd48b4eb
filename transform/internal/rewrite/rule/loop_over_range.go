package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// loopOverRange counts once.
//
//	{ for i, x in [for j in range(N) : f(j)] : KEY => x }  →  { for i in range(N) : KEY => f(i) }
//
// The inner loop must be a source that tfmod makes, and the outer one must read its position.
func loopOverRange(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		outer, ok := e.(*hclsyntax.ForExpr)
		if !ok || outer.KeyVar == "" {
			return nil
		}
		l := d.whole(outer.CollExpr)
		if l == nil || l != l.Block.Items || l.Block.General || overRange(l.Value) == nil {
			return nil
		}
		inner := overRange(l.Value)
		item := hclgen.Substitute(inner.ValExpr, inner.ValVar, hclgen.Name(outer.KeyVar))
		made := *hclgen.InBody(outer, func(e hclgen.Expr) hclgen.Expr { return hclgen.Substitute(e, outer.ValVar, item) })
		made.KeyVar, made.ValVar, made.CollExpr = "", outer.KeyVar, inner.CollExpr
		return &made
	})
}

// overRange is e if that is a new [for j in range(N) : f(j)], or else nil.
func overRange(e hclgen.Expr) *hclsyntax.ForExpr {
	if loop, ok := e.(*hclsyntax.ForExpr); ok && !hclgen.IsWritten(loop) && loop.KeyVar == "" && loop.KeyExpr == nil && loop.CondExpr == nil {
		if _, counts := syntax.Unary(loop.CollExpr, "range"); counts {
			return loop
		}
	}
	return nil
}
