package rule

import "github.com/tfmod/tfmod/transform/internal/hclgen"

// forEachSet makes strings their own keys.
//
//	for_each = { for i, key in KEYS : key => { index = i } }  →  for_each = toset(KEYS)
//
// It must need no position, and no item but its key. A block that needs neither
// takes the map of items where that is simple, since its siblings may have that too.
func forEachSet(c choice) bool {
	if c.reads(TheIndex) || !c.itemIsKey() && (c.reads(TheItem) || c.mapsItemsPlainly()) {
		return false
	}
	c.ForEach.Value, c.Item = c.setOf(c.Keys.Reference()), eachValue
	return true
}

// setOf repeats over a list of strings. Engines sort a set each time that they walk it, so a large block gets a map.
func (b *Block) setOf(keys hclgen.Expr) hclgen.Expr {
	if b.Large {
		return hclgen.Loop{Item: "key", In: keys}.Map(func(_, key hclgen.Expr) (hclgen.Expr, hclgen.Expr) { return key, key })
	}
	return hclgen.Call("toset", keys)
}
