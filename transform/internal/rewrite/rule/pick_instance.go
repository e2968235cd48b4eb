package rule

import (
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// pickInstance finds one instance by its key, with no loop over all of them.
//
//	INSTANCES[n].id, element(INSTANCES[*].id, n)  →  R[KEYS[n]].id, R[element(KEYS, n)].id
//
// The index must be no secret: it makes an element of a list sensitive, and not one of a map.
func pickInstance(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		p, ok := d.pickOf(e)
		if !ok {
			return nil
		}
		listed, isList := d.listingOf(p.list)
		switch byOldKey := d.instancesIn(p.list); {
		case byOldKey != nil && byOldKey.Block.Loop != nil && !p.wraps:
			listed = listing{Local: byOldKey}
		case !isList || listed.Block.Loop != nil || d.readsAny(p.index, d.Secret):
			return nil
		}
		// Where only the shared condition holds there is no instance, so this fails as the old index did.
		instance := listed.Block.Instance(p.from(listed.Block.SharedKeys.Reference()))
		return hclgen.Steps(hclgen.Apply(listed.splat, instance), p.steps...)
	})
}

// readsAny reports whether a reference to a declaration passes a test.
func (d *Draft) readsAny(e hclgen.Expr, test func(syntax.Expr) bool) bool {
	return syntax.Contains(e, func(part hclgen.Expr) bool {
		ref, _ := config.RefOf(syntax.Traversal(part))
		return ref.Kind != config.ToOther && (ref.Kind != config.ToBlock || d.Module.Blocks[ref.Block] != nil) && test(part)
	})
}
