package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// searchedItem does not look for the position of an item only to take the item there.
//
//	R[L[index(L, x)]]  →  R[x]
//
// L[…] must be new, and so the key of an instance: that fails too if x is not in L.
// The proof must be able to find x there, which it cannot if x is unknown or made up.
func searchedItem(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		instance, ok := e.(*hclsyntax.IndexExpr)
		if !ok || config.ExactRef(instance.Collection).Kind != config.ToBlock || hclgen.IsWritten(instance.Key) {
			return nil
		}
		list, index, _, ok := shape.Indexing(instance.Key)
		if args, searches := syntax.Call(index, "index", 2); ok && searches && syntax.Same(args[0], list) && !d.readsAny(args[1], d.Unsure) {
			return hclgen.With(instance, instance.Collection, args[1])
		}
		return nil
	})
}
