package rule

import (
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// sortedInstances lets the keys give the order.
//
//	INSTANCES[*].id  →  values(R)[*].id
//
// The keys must be those of a map, which were sorted before too.
func sortedInstances(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		l := d.instancesIn(e)
		if l == nil || l.Block.Loop != nil || !l.Block.itemIsKey() {
			return nil
		}
		if _, sorted := syntax.Unary(l.Block.Source.Items, "keys"); !sorted {
			return nil
		}
		return hclgen.Call("values", hclgen.Reference(l.Block.Block.Addr))
	})
}
