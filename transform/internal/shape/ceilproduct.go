package shape

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// ceilProduct is the shape count = length(A) * length(B) with element(A, ceil(count.index / length(B))).
// Each pair comes once, but all of a round after its first have the next item of A.
func ceilProduct(f *Family) []*Source {
	factors := factorOrder(f.Members, "ceil")
	if len(factors) != 2 || len(f.Sources) > 0 {
		return nil
	}
	sources := f.productOf(factors, "ceil")
	for _, s := range sources {
		s.AnyOrder, s.Items = s.Items, s.nested(func(indexes, items []hclgen.Expr) hclgen.Expr {
			next := hclgen.Binary(indexes[0], hclsyntax.OpAdd, hclgen.Call("signum", indexes[1]))
			return s.object([]hclgen.Expr{hclgen.Call("element", s.Fields[0].Items, next), items[1]})
		})
	}
	return sources
}
