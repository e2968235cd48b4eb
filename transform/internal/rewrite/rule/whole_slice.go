package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// wholeSlice does not cut a new loop to the length that it has.
//
//	slice([for x in L : R[x].id], 0, length(L))  →  [for x in L : R[x].id]
//
// The loop must have no filter.
func wholeSlice(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		if args, ok := syntax.Call(e, "slice", 3); ok && syntax.IsInt(args[1], 0) {
			loop, _ := syntax.Bare(args[0]).(*hclsyntax.ForExpr)
			if list, counts := syntax.Unary(args[2], "length"); counts && loop != nil && !hclgen.IsWritten(loop) && loop.CondExpr == nil && syntax.Same(list, loop.CollExpr) {
				return loop
			}
		}
		return nil
	})
}
