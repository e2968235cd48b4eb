package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

const longSource, oftenRead = 40, 5

// shareSource gives a source a local of its own, with the guard that its readers then need no more.
//
//	G ? { for pair in flatten(…) : … } : {}  →  pairs = G ? flatten(…) : [], { for pair in local.pairs : … }
//
// Its items must be objects that tfmod makes, or it must be long and needed twice; a long reference, often.
// The guard must leave them as they are.
func shareSource(d *Draft) {
	_, reads := d.Live()
	guarded, aliases := map[*Local]Condition{}, map[*Local]bool{}
	for _, b := range d.Blocks {
		items, c := b.Items, b.SharedCondition
		long := d.width(items.Value) > longSource && syntax.Traversal(items.Value) == nil
		wanted := b.Source.Fields != nil || long && (reads[items] > 1 || b.Source.Written == nil)
		if ref, _ := config.RefOf(syntax.Traversal(items.Value)); items.Inline && !b.General && d.width(items.Value) > longSource && reads[items] >= oftenRead &&
			(ref.Kind == config.ToVariable || ref.Kind == config.ToBlock && ref.Block.Mode == addr.Data) && c.Test == nil {
			items.Inline, aliases[items] = false, true
		}
		if items.Inline && wanted && !b.General && (c.Test == nil || d.isUniform(b.Source) || b.itemIsKey()) {
			items.Inline, items.Value, guarded[items] = false, c.Choose(items.Value, hclgen.Tuple()), c
		}
	}
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		conditional, ok := e.(*hclsyntax.ConditionalExpr)
		if !ok || hclgen.IsWritten(e) {
			return nil
		}
		for i, result := range []hclgen.Expr{conditional.TrueResult, conditional.FalseResult} {
			list := result
			if loop, ok := result.(*hclsyntax.ForExpr); ok {
				list = loop.CollExpr
			}
			if c := guarded[d.whole(list)]; c.Test != nil && c.Negated == (i == 1) && syntax.Same(c.Test, conditional.Condition) {
				return result
			}
		}
		return nil
	})
	locals, readsNow := d.Live()
	for _, l := range locals {
		if named := d.whole(l.Value); named != nil && named.Inline && d.width(named.Value) > longSource && readsNow[l] > 1 {
			continue
		}
		// It would only be another name.
		l.Inline = l.Inline || !l.Block.General && !aliases[l] && syntax.Traversal(l.Value) != nil
	}
}
