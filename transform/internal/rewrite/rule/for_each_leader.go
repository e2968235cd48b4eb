package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// forEachLeader gives a block one instance for each instance of another.
//
//	count = length(B), B[count.index].id  →  for_each = B, each.value.id
//
// It must need no position, and no item but its key. With guards of its own it takes the keys of B.
func forEachLeader(c choice) bool {
	if c.Follows == nil || c.reads(TheIndex) || c.reads(TheItem) && !c.itemIsKey() {
		return false
	}
	leader := hclgen.Reference(c.Follows.Block.Addr)
	if c.Item = eachKey; c.Own.Test != nil {
		c.ForEach.Value = c.setOf(c.Own.Choose(hclgen.Call("keys", leader), hclgen.Tuple()))
		return true
	}
	c.ForEach.Value = leader
	c.readAsValue(c.Follows.Instance(eachKey))
	return true
}

// readAsValue writes each.value for an expression that has that value.
func (b *Block) readAsValue(value hclgen.Expr) {
	wanted := syntax.Canonical(value)
	b.rewriteArguments(func(e hclgen.Expr) hclgen.Expr {
		if _, indexes := e.(*hclsyntax.IndexExpr); indexes && syntax.Canonical(e) == wanted {
			return eachValue
		}
		return nil
	})
}
