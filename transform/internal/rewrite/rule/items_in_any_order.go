package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// itemsInAnyOrder takes the simpler form of a source where nothing depends on the order of its items.
//
//	[for i, a in A : [for j, b in B : { a = element(A, i + signum(j)), b = b }]]  →  [for a in A : [for b in B : { a = a, b = b }]]
//
// Only for_each may read the items and the keys, and with no index.
func itemsInAnyOrder(d *Draft) {
	ordered := map[*Local]bool{}
	note := func(e hclgen.Expr) {
		syntax.Free(e, nil, func(reference *hclsyntax.ScopeTraversalExpr) {
			if l, _ := d.LocalOf(reference); l != nil {
				ordered[l.Block.Items] = true
			}
		})
	}
	for _, a := range d.Attributes {
		numbers := syntax.Contains(a.Value, func(e hclgen.Expr) bool { loop, ok := e.(*hclsyntax.ForExpr); return ok && loop.KeyVar != "" })
		if numbers || !slices.ContainsFunc(a.Concerns, func(b *Block) bool { return b.ForEach == a }) {
			note(a.Value)
		}
	}
	for _, b := range d.Blocks {
		if b.AnyOrder != nil && !b.General && !ordered[b.Items] {
			b.Items.Value = b.AnyOrder
		}
	}
}
