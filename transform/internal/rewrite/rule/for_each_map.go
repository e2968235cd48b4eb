package rule

import (
	"cmp"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// forEachMap repeats over the map whose keys were counted, or that stands beside the list.
//
//	count = length(M), values(M)[count.index]  →  for_each = M, each.value
//
// It must need no position. Under a guard the values must be of one type, since a conditional converts others.
func forEachMap(c choice) bool {
	if c.ByKey != nil && !c.reads(TheIndex) && c.Condition.Test == nil {
		c.ForEach.Value, c.Item = c.ByKey, eachValue
		return true
	}
	if !c.itemIsKey() || c.reads(TheIndex) {
		return false
	}
	mapping, ok := syntax.Unary(cmp.Or(c.AnyOrder, c.Items.Value), "keys")
	if !ok || c.Condition.Test != nil && !shape.TypeOf(c.Module, mapping, nil).IsMapType() {
		return false
	}
	c.ForEach.Value, c.Item = c.Condition.Choose(mapping, hclgen.Object()), eachKey
	c.readAsValue(hclgen.Index(mapping, hclgen.Name(TheItem)))
	return true
}
