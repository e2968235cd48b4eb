package rule

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

const longKey = 48

// spellKeys does without a local for the keys.
//
//	[for key in KEYS : R[key].id]            →  [for x in L : R[x.name].id]
//	{ for i, key in KEYS : key => ENTRY }    →  G ? { for i, x in L : x.name => ENTRY } : {}
//	toset(KEYS)                              →  toset(G ? L : [])
//
// They must be short and have no guard, or be needed once, or be a short list as it is.
// A list keeps a guard out, since a conditional would change its type.
func spellKeys(d *Draft) {
	// Keys under more guards are made from those under fewer, and come first.
	for _, derived := range []bool{true, false} {
		locals, reads := d.Live()
		spelled, inLists := map[*Local]bool{}, d.readInLists()
		for _, l := range locals {
			if k := l.Keys; k != nil && !l.Block.General && (k.Items != l.Block.Items) == derived {
				plain := !syntax.Uses(k.Key, shape.OldKey) && k.Condition.Test == nil && d.width(k.Key) <= longKey && l.Block.Source.Limit == nil
				short := syntax.Is(k.Key, shape.Item) && d.width(k.Condition.Choose(k.Items.Value, hclgen.Tuple())) <= longKey
				spelled[l] = plain || (reads[l] == 1 || short) && !inLists[l] && d.width(k.Key) <= 2*longKey
			}
		}
		d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
			if loop, ok := e.(*hclsyntax.ForExpr); ok && spelled[d.whole(loop.CollExpr)] {
				l, variable := d.whole(loop.CollExpr), "key"
				if !derived {
					variable = l.Block.Variable()
				}
				var position hclgen.Expr
				if syntax.Uses(l.Keys.Key, shape.OldKey) {
					loop = hclgen.WithIndex(loop, "i")
					position = hclgen.Name(loop.KeyVar)
				}
				made := runOver(loop, l.Keys.Items.Reference(), variable, func(item hclgen.Expr) hclgen.Expr { return shape.KeyOf(l.Keys.Key, item, position) })
				return l.Keys.Condition.Choose(made, hclgen.Object())
			}
			if l, rest := d.LocalOf(e); spelled[l] {
				return hclgen.Steps(l.Value, rest...)
			}
			return nil
		})
	}
	spellTables(d)
}

// readInLists marks the locals that are read otherwise than to make the set or map of a for_each.
func (d *Draft) readInLists() map[*Local]bool {
	locals, reads := d.Live()
	discount := func(e hclgen.Expr) bool {
		if loop, ok := e.(*hclsyntax.ForExpr); ok && loop.KeyExpr != nil {
			reads[d.whole(loop.CollExpr)]--
		} else if keys, ok := syntax.Unary(e, "toset"); ok {
			reads[d.whole(keys)]--
		}
		return true
	}
	for _, b := range d.Blocks {
		syntax.Inspect(b.ForEach.Value, discount)
	}
	inLists := map[*Local]bool{}
	for _, l := range locals {
		inLists[l] = reads[l] > 0
	}
	return inLists
}

// spellTables does the same for a block that had a for_each, where a map is made of its instances by their old keys.
func spellTables(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		loop, ok := e.(*hclsyntax.ForExpr)
		if !ok || hclgen.IsWritten(loop) || loop.CondExpr != nil || !syntax.Is(loop.KeyExpr, loop.KeyVar) || d.whole(loop.CollExpr) == nil {
			return nil
		}
		l := d.whole(loop.CollExpr)
		table, unguarded := l.Value.(*hclsyntax.ForExpr)
		if b := l.Block; !unguarded || b.Loop == nil || b.Follows != nil || l != b.Keys || b.General || d.width(b.Key) > longKey {
			return nil
		}
		made := *table
		made.ValExpr = hclgen.Substitute(loop.ValExpr, loop.ValVar, table.ValExpr)
		return &made
	})
}
