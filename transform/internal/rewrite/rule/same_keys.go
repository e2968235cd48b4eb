package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// sameKeys finds the instance of another family's block by the reader's own key.
//
//	element(INSTANCES[*].id, each.value.index)  →  R[each.key].id
//
// The two must have the same keys wherever the reader's guards hold.
func sameKeys(d *Draft) {
	for _, b := range d.Blocks {
		if b.General || b.Loop != nil {
			continue
		}
		items := assuming(b.Items.Value, b.Guards.Condition())
		b.rewriteArguments(func(e hclgen.Expr) hclgen.Expr {
			p, picks := d.pickOf(e)
			if !picks || !syntax.Is(p.index, TheIndex) {
				return nil
			}
			listed, ok := d.listingOf(p.list)
			if !ok || listed.Block.Loop != nil || listed.Block.Items == b.Items || !syntax.Same(listed.Block.Key, b.Key) ||
				!syntax.Same(assuming(listed.Block.Items.Value, b.Guards.Condition()), items) {
				return nil
			}
			return hclgen.Steps(hclgen.Apply(listed.splat, listed.Block.Instance(eachKey)), p.steps...)
		})
	}
}

// assuming takes out of each A || B the operand that is false where a condition holds.
func assuming(e, holds hclgen.Expr) hclgen.Expr {
	if holds == nil {
		return e
	}
	isFalse := func(operand hclgen.Expr) bool {
		no := hclgen.Value(cty.False)
		return slices.ContainsFunc(syntax.Operands(holds, hclsyntax.OpLogicalAnd), func(guard hclgen.Expr) bool {
			return syntax.Same(guard, hclgen.Not(operand)) ||
				syntax.Same(guard, hclgen.Binary(no, hclsyntax.OpEqual, operand)) || syntax.Same(guard, hclgen.Binary(operand, hclsyntax.OpEqual, no))
		})
	}
	return rewritten(e, func(e hclgen.Expr) hclgen.Expr {
		switch left, right, ok := syntax.Binary(e, hclsyntax.OpLogicalOr); {
		case ok && isFalse(left):
			return right
		case ok && isFalse(right):
			return left
		}
		return nil
	})
}
