package rule

import (
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// loopEntry puts the item and the position into each.value, in a block that had a for_each.
//
//	L[POSITIONS[each.key]], POSITIONS[each.key]  →  each.value, tostring(each.value.index)
//
// each.value must have been the item, or unread. The position goes there only if it was all of the old key.
func loopEntry(c choice) bool {
	if c.Rekeyed == nil {
		return false
	}
	wasItem, wasRead := c.Loop.ValueIsItem(), c.reads("each", "value")
	if wasItem {
		c.Item = eachValue
	}
	item, index := hclgen.Name(c.Loop.Item), hclgen.Name(c.Loop.Index)
	converted := c.Condition.Test != nil
	var value hclgen.Expr
	switch {
	case !c.Loop.ByPosition() || wasRead && !wasItem || !wasItem && converted && !c.isUniform(c.Source) && c.reads(TheItem):
		return false
	case !c.reads(TheIndex) && c.reads(TheItem):
		value, c.Item = item, eachValue
	case !c.reads(TheIndex):
		return false
	case c.itemIsKey() || !wasRead && !c.reads(TheItem):
		value, c.Item = Entry(index), eachKey
		c.rewriteArguments(func(e hclgen.Expr) hclgen.Expr {
			if syntax.Is(e, "each", "value") {
				return eachKey
			}
			return nil
		})
	case c.takesIndexField([]string{TheItem}, converted) && c.takesIndexField([]string{"each", "value"}, converted):
		value, c.Item = hclgen.Call("merge", item, Entry(index)), eachValue
	default:
		return false
	}
	made := *c.Rekeyed
	made.KeyVar, made.ValExpr = c.Loop.Index, value
	c.Rekeyed, c.Index = withoutUnusedIndex(&made), hclgen.Call("tostring", hclgen.Attr(eachValue, "index"))
	c.ForEach.Value = c.Condition.Choose(c.Rekeyed, hclgen.Object())
	return true
}
