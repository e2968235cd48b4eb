package rewrite

import (
	"cmp"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// The general form of a block whose for_each has positions for keys. Its KEYS map each old key to the new one.
//
//	for_each = { for i, v in L : i => VALUE }  →  { for v in L : KEY => VALUE }
//	each.key                                   →  POSITIONS[each.key]
//	R                                          →  { for position, key in KEYS : position => R[key] }

func (r *rewriter) prepareLoop(t *target) {
	loop := t.Loop
	t.Condition, t.Items = r.condition(t.Guards), r.items(t, "of "+syntax.Canonical(loop.List), loop.List)
	head := t
	for r.leaderOf(head) != nil {
		head = r.leaderOf(head)
	}
	t.SharedCondition = head.Condition
	old := loop.OldKey()
	key := shape.KeyOf(t.Key, hclgen.Name(loop.Item), old)
	table := func(role string, from, to hclgen.Expr) *rule.Local {
		made := head.Loop.Map(from, to)
		return r.local(head, role, head.Guards.ID()+syntax.Canonical(made), rule.NamesOf(&head.Block, role), func(l *rule.Local) {
			l.Value = head.Condition.Choose(r.referringLoop(made), hclgen.Object())
		})
	}
	t.SharedKeys = table("keys", old, key)
	if shape.TypeOf(r.Module, old, nil) != cty.String {
		old = hclgen.Call("tostring", old)
	}
	t.Keys, t.Index = t.SharedKeys, hclgen.Index(table("positions", key, old).Reference(), hclgen.Name("each", "key"))
	t.Item = hclgen.Index(t.Items.Reference(), t.Index)
	if t == head {
		t.Rekeyed = r.referringLoop(loop.Map(key, cmp.Or(loop.Value, hclgen.Name(loop.Item))))
	} else if len(t.Guards) > 0 || config.ExactRef(t.Member.Block.ForEach.Expr).Kind != config.ToBlock || t.Follows.Keys != t.SharedKeys {
		t.Keys = r.draft.Add(&rule.Local{Block: &t.Block, Names: rule.NamesOf(&t.Block, "keys"), Value: hclgen.Loop{
			Index: "position", Item: "key", In: t.SharedKeys.Reference(),
			If: func(_, key hclgen.Expr) hclgen.Expr {
				return hclgen.Call("contains", hclgen.Call("keys", hclgen.Reference(t.Member.Block.Addr)), hclgen.Call("tostring", key))
			},
		}.Map(func(position, key hclgen.Expr) (hclgen.Expr, hclgen.Expr) { return position, key })})
	}
	t.instances.Value = hclgen.Loop{Index: "position", Item: "key", In: t.Keys.Reference()}.Map(func(position, key hclgen.Expr) (hclgen.Expr, hclgen.Expr) {
		return position, t.Instance(key)
	})
}

// referringLoop is referring for a new loop.
func (r *rewriter) referringLoop(loop *hclsyntax.ForExpr) *hclsyntax.ForExpr {
	return r.referring(loop, nil, nil).(*hclsyntax.ForExpr)
}

// loopedForEach replaces a for_each. That of a follower stays, since its leader's new keys are the right ones.
func (r *rewriter) loopedForEach(t *target, a *rule.Attribute) hclgen.Expr {
	if t.Follows == nil {
		t.Referring = r.referring(a.Expr, nil, a)
		return t.Condition.Choose(t.Rekeyed, hclgen.Object())
	}
	return r.referring(hclgen.Replace(a.Expr, nil, func(e hclgen.Expr, _ syntax.Names) hclgen.Expr {
		if e == syntax.Bare(e) && config.ExactRef(e) == config.BlockRef(t.Leader.Addr) {
			return keyed(t.Leader)
		}
		return nil
	}), nil, a)
}
