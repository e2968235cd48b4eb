package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// shareForEach gives a for_each a local.
//
//	for_each = { for q in L : q.name => q }, twice  →  for_each = local.queues_by_name
//
// Several blocks must have the same loop, or the same long expression; three, if the loop only numbers
// some keys. Or the block must be large, since engines evaluate its for_each again for each instance.
func shareForEach(d *Draft) {
	users := map[string][]*Block{}
	var order []string
	for _, b := range d.Blocks {
		if e := b.ForEach.Value; !b.General && !hclgen.IsWritten(e) && syntax.Traversal(e) == nil {
			text := syntax.Canonical(e)
			if users[text] = append(users[text], b); len(users[text]) == 1 {
				order = append(order, text)
			}
		}
	}
	for _, text := range order {
		all := users[text]
		e := all[0].ForEach.Value
		loops := syntax.Contains(e, func(part hclgen.Expr) bool { _, ok := part.(*hclsyntax.ForExpr); return ok })
		loop, _ := e.(*hclsyntax.ForExpr)
		numbersKeys := loop != nil && syntax.Is(loop.KeyExpr, loop.ValVar)
		if slices.ContainsFunc(all, func(b *Block) bool { return b.Large }) || len(all) > 1 && (loops && (len(all) > 2 || !numbersKeys) || d.width(e) > 2*longSource) {
			shared := d.Add(&Local{Block: all[0], Names: forEachNames(all[0]), Value: e})
			for _, b := range all {
				b.ForEach.Value = shared.Reference()
			}
		}
	}
}
