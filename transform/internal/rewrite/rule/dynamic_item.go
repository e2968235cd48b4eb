package rule

import (
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// dynamicItem takes the item that a dynamic block has at hand.
//
//	dynamic "nic" { for_each = L … R[L[nic.key]] }  →  … R[nic.value]
//
// L[…] must be new, and no loop may hide the iterator.
func dynamicItem(d *Draft) {
	for _, a := range d.Attributes {
		for _, block := range a.Within {
			iterator, repeat := syntax.Iterator(block), block.Body.Attributes["for_each"]
			if iterator == "" || repeat == nil || repeat == a.Attribute || a.Concerns[0].General {
				continue
			}
			a.Value = hclgen.Replace(a.Value, nil, func(e hclgen.Expr, inner syntax.Names) hclgen.Expr {
				list, index, _, ok := shape.Indexing(e)
				if ok && !hclgen.IsWritten(e) && syntax.Is(index, iterator, "key") && syntax.Same(list, repeat.Expr) && !inner.Has(iterator) {
					return hclgen.Name(iterator, "value")
				}
				return nil
			})
		}
	}
}
