package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// loopOverKeys makes one loop of two.
//
//	INSTANCES[*].id                →  [for key in KEYS : R[key].id]
//	[for x in INSTANCES : f(x.id)]  →  [for key in KEYS : f(R[key].id)]
func loopOverKeys(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		if listed, ok := d.listingOf(e); ok {
			return listed.loop()
		}
		if loop, ok := e.(*hclsyntax.ForExpr); ok && d.instancesIn(loop.CollExpr) != nil {
			b := d.instancesIn(loop.CollExpr).Block
			return runOver(loop, b.Keys.Reference(), "key", b.Instance)
		}
		if l := d.instancesIn(e); l != nil {
			return l.Value
		}
		return nil
	})
}

func (l listing) loop() hclgen.Expr {
	return l.Block.Listed(hclgen.Loop{Item: "key", In: l.Block.Keys.Reference()}.List(func(_, key hclgen.Expr) hclgen.Expr {
		return hclgen.Apply(l.splat, l.Block.Instance(key))
	}))
}
