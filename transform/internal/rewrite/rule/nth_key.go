package rule

import (
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// nthKey does not look up an old key only to find the new one.
//
//	R[KEYS[keys(INSTANCES)[n]]]  →  R[values(KEYS)[n]]
//
// The block must have had a for_each, and an instance for each of the KEYS.
func nthKey(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		table, old, _, ok := shape.Indexing(e)
		if !ok || d.whole(table) == nil {
			return nil
		}
		p, picks := d.pickOf(syntax.Bare(old))
		if !picks || len(p.steps) > 0 {
			return nil
		}
		if mapping, ok := syntax.Unary(p.list, "keys"); !ok || d.instancesIn(mapping) == nil || d.instancesIn(mapping).Block.Keys != d.whole(table) {
			return nil
		}
		return p.from(hclgen.Call("values", table))
	})
}
