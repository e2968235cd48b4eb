package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// loopInAnyOrder leaves the order out of a loop that makes a map.
//
//	{ for x in INSTANCES : x.name => x.id }  →  { for x in R : x.name => x.id }
//
// The loop must neither group nor read its index.
func loopInAnyOrder(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		loop, ok := e.(*hclsyntax.ForExpr)
		if !ok || loop.KeyExpr == nil || loop.Group || hclgen.Reads(loop, loop.KeyVar) || d.instancesIn(loop.CollExpr) == nil {
			return nil
		}
		children := syntax.Children(loop)
		children[0] = hclgen.Reference(d.instancesIn(loop.CollExpr).Block.Block.Addr)
		return hclgen.With(loop, children...)
	})
}
