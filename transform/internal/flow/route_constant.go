package flow

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// constantRoute counts a constant pick if edits are known to move the elements: they are items, or items choose among them.
func (c *classifier) constantRoute(u *Use, choices []Choice) Route {
	first := choices[0]
	list := first.Env.Eval(u.List)
	if !IsOrdered(list) && (u.KeyOf == nil || !list.Has(eval.PositionalKeys)) || list.Len() == 0 {
		return none
	}
	if picked := u.picked(first, list); picked != nil {
		if !named(picked) || u.isAlikeInAll(picked) || list.Len() == 1 && len(c.originsOf(picked.Scope.Tree, picked.Block.ForEach.Expr)) == 0 {
			return none
		}
		return Constant
	}
	origins := c.originsOf(first.Env.Scope.Tree, u.List)
	// With no index it is a slice, which mostly chooses the items themselves.
	if u.Index == nil || len(origins) != 1 || syntax.Traversal(u.List) == nil && !isListing(u.List) {
		return none
	}
	if slices.Contains(c.keyedOrigins(), origins[0]) || slices.ContainsFunc(c.uses, func(other *Use) bool {
		return (other.Route == Pick || other.Route == Placement) && other.List != nil && slices.Equal(c.originsOf(other.tree(), other.List), origins)
	}) {
		return Constant
	}
	return none
}

// isAlikeInAll reports whether a pick reads an argument that every instance is given alike, as the id of their network.
func (u *Use) isAlikeInAll(picked *eval.Instance) bool {
	argument := picked.Block.Body.Attributes[addr.StepName(u.after, 0)]
	return argument != nil && picked.Block.Addr.Mode != addr.Module && !syntax.Uses(argument.Expr, "each")
}

// isListing reports whether an expression lists a collection, and does not take a text apart.
func isListing(e syntax.Expr) bool {
	_, ok := syntax.Unary(e, "keys", "values", "sort", "tolist", "distinct", "compact")
	return ok
}

func (c *classifier) keyedOrigins() []string {
	if c.keyed != nil {
		return c.keyed
	}
	c.keyed = []string{}
	for m, instances := range c.flow.scopes {
		for _, block := range m.Ordered {
			if block.ForEach == nil {
				continue
			}
			for _, instance := range instances {
				if all := instance.Env.Scope.Expand(block.Addr).Instances; len(all) > 0 && named(all[0]) {
					c.keyed = append(c.keyed, c.originsOf(instance.Env.Scope.Tree, block.ForEach.Expr)...)
				}
			}
		}
	}
	return c.keyed
}
