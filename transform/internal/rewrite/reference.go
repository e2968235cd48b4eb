package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// keyedRoot starts a reference to a block that is meant with its new keys. No written one has such a name.
const keyedRoot = "the keyed"

func keyed(block *config.Block) hclgen.Expr {
	steps := syntax.Traversal(hclgen.Reference(block.Addr))
	return hclgen.Steps(hclgen.Name(keyedRoot, steps.RootName()), steps[1:]...)
}

// referred is the target that a traversal starts with, and the steps after it.
func (r *rewriter) referred(t hcl.Traversal, bound syntax.Names) (*target, hcl.Traversal) {
	ref, rest := config.RefOf(t)
	if ref.Kind != config.ToBlock || bound.Has(t.RootName()) {
		return nil, nil
	}
	return r.targets[ref.Block], rest
}

// referring makes each reference to a target mean what it did. It notes the targets in the attribute, if there is one.
func (r *rewriter) referring(e hclgen.Expr, bound syntax.Names, in *rule.Attribute) hclgen.Expr {
	return hclgen.Replace(e, bound, func(e hclgen.Expr, bound syntax.Names) hclgen.Expr {
		if e != syntax.Bare(e) {
			return nil
		}
		if counted := r.counted(e, bound); counted != nil {
			concern(in, counted)
			return hclgen.With(e, hclgen.Reference(counted.Member.Block.Addr))
		}
		steps := syntax.Traversal(e)
		if syntax.StartsWith(steps, keyedRoot) {
			return hclgen.Steps(hclgen.Name(addr.StepName(steps, 1)), steps[2:]...)
		}
		t, rest := r.referred(steps, bound)
		if t == nil {
			return nil
		}
		concern(in, t)
		r.prepare(t)
		return hclgen.Steps(t.instances.Reference(), rest...)
	})
}

// counted is R in length(R) and length(R[*].id), which need no order; or nil.
func (r *rewriter) counted(e hclgen.Expr, bound syntax.Names) *target {
	list, ok := syntax.Unary(e, "length")
	if !ok {
		return nil
	}
	splat, isSplat := syntax.Bare(list).(*hclsyntax.SplatExpr)
	if isSplat {
		list = splat.Source
	}
	if t, rest := r.referred(syntax.Traversal(list), bound); t != nil && len(rest) == 0 && (!isSplat || t.Loop == nil) {
		return t
	}
	return nil
}

func concern(a *rule.Attribute, t *target) {
	if a != nil && !slices.Contains(a.Concerns, &t.Block) {
		a.Concerns = append(a.Concerns, &t.Block)
	}
}

// positioned puts variables for the item and the index in place of a target's own position.
func (r *rewriter) positioned(t *target, e hclgen.Expr, bound syntax.Names) hclgen.Expr {
	if t.style == ByItem {
		e = hclgen.Replace(e, bound, func(e hclgen.Expr, bound syntax.Names) hclgen.Expr { return t.Read(t.Source, e, bound, r.instance()) })
	}
	return hclgen.Replace(e, bound, func(e hclgen.Expr, _ syntax.Names) hclgen.Expr {
		// The key of the instance as it is now is no written one.
		if e == syntax.Bare(e) && hclgen.IsWritten(e) && t.IsPosition(e) {
			return hclgen.Name(rule.TheIndex)
		}
		return nil
	})
}

// instance is what an instance of a target has in place of its position.
func (r *rewriter) instance() shape.Instance {
	return shape.Instance{Item: hclgen.Name(rule.TheItem), Key: hclgen.Name("each", "key"), Sibling: func(block *config.Block, key hclgen.Expr) hclgen.Expr {
		if r.targets[block.Addr] == nil {
			return nil
		}
		if !syntax.Is(key, "each", "key") {
			key = r.targets[block.Addr].keyFor(key)
		}
		return hclgen.Index(keyed(block), key)
	}}
}
