package rule

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// pickKey takes the key of one instance from its item.
//
//	R[KEYS[n]]  →  R[L[n].name]
//
// The key must be a plain part of the item. The guards can go, since there is no instance to find unless they hold.
func pickKey(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		instance, ok := e.(*hclsyntax.IndexExpr)
		if !ok {
			return nil
		}
		p, ok := d.pickOf(instance.Key)
		if !ok || d.whole(p.list) == nil {
			return nil
		}
		b := d.whole(p.list).Block
		if d.whole(p.list) != b.SharedKeys || b.General || !syntax.StartsWith(syntax.Traversal(b.Key), shape.Item) || b.Source.Limit != nil {
			return nil
		}
		if b.Loop != nil {
			if !b.Loop.ByPosition() || b.Loop.Condition != nil {
				return nil
			}
			p.index = asNumber(p.index)
		}
		return hclgen.With(instance, instance.Collection, shape.KeyOf(b.Key, p.from(b.Items.Reference()), nil))
	})
}

// asNumber takes the quotes off a position.
func asNumber(index hclgen.Expr) hclgen.Expr {
	text, _ := syntax.String(index)
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return hclgen.Int(n)
	}
	return index
}
