package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// isCounter reports whether a list is a range() from 0 or 1, whose items are no better than positions.
func isCounter(list syntax.Expr) bool {
	args, _ := syntax.Call(list, "range", -1)
	return len(args) == 1 || len(args) == 2 && isBit(args[0])
}

// numbersReplicas reports whether the lists of a chain are computed from a counter, and take no list's items one by one.
func (d *detector) numbersReplicas(chain []syntax.Expr) bool {
	last := chain[len(chain)-1]
	return isCounter(last) && !d.measures(last) && !slices.ContainsFunc(chain, func(link syntax.Expr) bool {
		loop, ok := link.(*hclsyntax.ForExpr)
		return ok && syntax.Contains(loop.ValExpr, func(e syntax.Expr) bool {
			_, index, wraps, ok := Indexing(e)
			return ok && !wraps && (syntax.Is(index, loop.ValVar) || syntax.Is(index, loop.KeyVar))
		})
	})
}
