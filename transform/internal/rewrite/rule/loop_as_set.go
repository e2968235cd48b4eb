package rule

import "github.com/tfmod/tfmod/transform/internal/hclgen"

// loopAsSet makes strings their own keys, in a block that had a for_each.
//
//	for_each = { for i, name in L : name => name }  →  for_each = toset(L)
//
// The loop must have no filter, stand in no local, and give the block nothing but its item.
func loopAsSet(c choice) bool {
	loop := c.Loop
	if c.Rekeyed == nil || !c.itemIsKey() || !loop.ByPosition() || loop.Condition != nil || loop.Local != "" || c.Large ||
		c.reads(TheIndex) || !loop.ValueIsItem() && c.reads("each", "value") {
		return false
	}
	c.ForEach.Value, c.Item = c.setOf(c.Condition.Choose(c.Items.Reference(), hclgen.Tuple())), eachValue
	c.Rekeyed = nil
	return true
}
