package rule

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// forEachItem gives each instance its item, and its position beside it if it needs that.
//
//	L[each.value.index].size  →  each.value.size, with for_each = { for x in L : x.name => x }
//	and with the position     →  … => merge(x, { index = i }), or … => { x = x, index = i }
//
// An item must keep its type, and a list that is switched off may be null. Where neither a conditional
// nor a filter is sure to allow for that, only the keys pass the guard.
func forEachItem(c choice) bool {
	if c.reads(TheIndex) && (c.itemIsKey() || !c.reads(TheItem)) {
		c.Item = eachKey
		return true
	}
	entry := c.entry(c.Variable(), c.mapsItemsPlainly() && c.Condition.Test != nil)
	items := hclgen.Loop{Item: c.Variable(), In: c.Items.Reference()}
	byKey := func(i, item hclgen.Expr) (hclgen.Expr, hclgen.Expr) {
		return shape.KeyOf(c.Key, item, i), entry(i, item)
	}
	switch {
	case c.mapsItemsPlainly():
		c.ForEach.Value = c.Condition.Choose(items.Map(byKey), hclgen.Object())
	case !c.sharesLongKey() && c.Source.Evaluated && c.isNeverNull(c.Source.Items):
		items.If = func(_, _ hclgen.Expr) hclgen.Expr { return c.Condition.holds() }
		c.ForEach.Value = items.Map(byKey)
	default:
		c.ForEach.Value = hclgen.Loop{Item: "key", In: c.Keys.Reference()}.Map(func(i, key hclgen.Expr) (hclgen.Expr, hclgen.Expr) {
			return key, entry(i, c.itemAt(i))
		})
		c.Keys.Keys = nil // It must stay a local, or the conditional would be around the items after all.
	}
	return true
}

// itemAt reads the source at a position, without the slice or the loop that only says how many items it has.
func (b *Block) itemAt(i hclgen.Expr) hclgen.Expr {
	if args, ok := syntax.Call(b.Items.Value, "slice", 3); ok && syntax.IsInt(args[1], 0) {
		return hclgen.Index(args[0], i)
	}
	if loop := overRange(b.Items.Value); loop != nil {
		return hclgen.Substitute(loop.ValExpr, loop.ValVar, i)
	}
	return hclgen.Index(b.Items.Reference(), i)
}

// mapsItemsPlainly reports whether G ? { for x in L : KEY => x } : {} is right, and spells no long key a second time.
func (c choice) mapsItemsPlainly() bool {
	return !c.sharesLongKey() && (c.Condition.Test == nil || c.isUniform(c.Source))
}

func (c choice) sharesLongKey() bool { return c.keysAreRead && c.width(c.Key) > longKey }

// isNeverNull holds for a local that computes its value, and a variable that forbids null.
func (d *Draft) isNeverNull(list hclgen.Expr) bool {
	ref := config.ExactRef(list)
	if variable := d.Module.Variables[ref.Name]; ref.Kind == config.ToVariable && variable != nil {
		return !variable.Nullable
	}
	return ref.Kind == config.ToLocal
}

// entry chooses what each.value holds, and so what TheItem and TheIndex stand for. converted is set if a conditional is around it.
func (c choice) entry(noun string, converted bool) func(index, item hclgen.Expr) hclgen.Expr {
	c.Item, c.Index = eachValue, hclgen.Attr(eachValue, "index")
	switch {
	case !c.reads(TheIndex):
		return func(_, item hclgen.Expr) hclgen.Expr { return item }
	case c.takesIndexField([]string{TheItem}, converted):
		return func(i, item hclgen.Expr) hclgen.Expr { return hclgen.Call("merge", item, Entry(i)) }
	}
	noun = syntax.FreshName(noun, func(name string) bool { return name == "index" })
	c.Item = hclgen.Attr(eachValue, noun)
	return func(i, item hclgen.Expr) hclgen.Expr { return Entry(i, hclgen.Field{Name: noun, Value: item}) }
}

// takesIndexField reports whether the items are sure to be objects, of which the block reads only other fields than index.
func (c choice) takesIndexField(item []string, converted bool) bool {
	field, isField := syntax.Traversal(c.Key), false
	if syntax.StartsWith(field, shape.Item) && len(field) > 1 {
		_, isField = field[1].(hcl.TraverseAttr)
	}
	if !c.Source.ElementType(c.Module).IsObjectType() && c.Source.Fields == nil && (converted || !isField) {
		return false
	}
	takes, fields := true, map[hclgen.Expr]bool{}
	for _, a := range c.Arguments {
		syntax.Inspect(a.Value, func(e hclgen.Expr) bool {
			steps := syntax.Traversal(e)
			if relative, ok := e.(*hclsyntax.RelativeTraversalExpr); ok && syntax.Is(relative.Source, item...) {
				steps = slices.Concat(syntax.Traversal(relative.Source), relative.Traversal)
			} else if args, _ := syntax.Call(e, "lookup", -1); len(args) > 1 && syntax.Is(args[0], item...) {
				name, _ := syntax.String(args[1])
				fields[args[0]] = name != "" && name != "index"
			}
			takes = takes && (fields[e] || !syntax.StartsWith(steps, item...) || cmp.Or(addr.StepName(steps, len(item)), "index") != "index")
			return steps == nil && !fields[e]
		})
	}
	return takes
}
