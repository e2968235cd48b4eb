package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// loopItem takes the item that a loop has at hand.
//
//	[for i, x in L : R[L[i].name].id]  →  [for x in L : R[x.name].id]
//
// L[i] must be new, and no inner loop may hide i or x.
func loopItem(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		loop, ok := e.(*hclsyntax.ForExpr)
		if !ok || loop.KeyVar == "" || syntax.Traversal(loop.CollExpr) == nil {
			return nil
		}
		made := hclgen.InBody(loop, func(body hclgen.Expr) hclgen.Expr {
			return hclgen.Replace(body, nil, func(e hclgen.Expr, inner syntax.Names) hclgen.Expr {
				list, index, _, ok := shape.Indexing(e)
				if ok && !hclgen.IsWritten(e) && syntax.Is(index, loop.KeyVar) && syntax.Same(list, loop.CollExpr) && !inner.Has(loop.KeyVar) && !inner.Has(loop.ValVar) {
					return hclgen.Name(loop.ValVar)
				}
				return nil
			})
		})
		if made == loop {
			return nil
		}
		return withoutUnusedIndex(made)
	})
}
