package flow

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

func (c *classifier) pickRoute(u *Use, choices []Choice) Route {
	first := choices[0]
	list, index := first.Env.Eval(u.List), first.Env.Eval(u.Index)
	_, literal := syntax.Int(branch(first.Env, u.Index))
	moves := u.moving && index.Has(eval.Positional)
	route := Pick
	switch {
	case list.Kind() == eval.Symbol && moves:
		return c.unknownListRoute(u, first)
	case !IsOrdered(list) || list.Len() == 0:
		return none
	case literal:
		if list.Len() == 1 || c.constantRoute(u, choices) == none {
			return none
		}
		return Pick
	case !moves && !u.replica:
		return none
	case !moves:
		route = Placement
	}
	items := u.itemCount(choices)
	if c.readsOwn(u, choices) || u.joins(choices, list) {
		return none
	}
	switch picked := u.picked(first, list); {
	case picked == nil:
	case !named(picked) && (!moves || list.Len() == 1):
		return none
	case !moves && items == list.Len() && first.Instance != nil && u.Block.Count != nil && first.Env.Scope.Expand(u.Block.Addr).Repeat.Has(eval.Measured):
		return none // It is no pool, since it counts what it picks from.
	case !named(picked):
		u.Obstacle = "the instances that it picks from are named by position too"
		return route
	default:
		return route
	}
	switch {
	case c.isShared(u, first, list, items, moves):
		return route
	case moves:
		return Parallel
	}
	return none
}

// branch is the result of a conditional that an evaluation takes.
func branch(env eval.Env, e syntax.Expr) syntax.Expr {
	conditional, ok := syntax.Bare(e).(*hclsyntax.ConditionalExpr)
	if !ok {
		return e
	}
	if truth, _ := env.Eval(conditional.Condition).Truth(); truth {
		return branch(env, conditional.TrueResult)
	}
	return branch(env, conditional.FalseResult)
}

// picked is the instance whose attribute or key a pick gives, or nil if it gives a plain value.
func (u *Use) picked(c Choice, list *eval.Value) *eval.Instance {
	if u.KeyOf != nil {
		return c.Env.Eval(u.KeyOf).Index(c.Env.Eval(u.Term)).Instance()
	}
	first, last := Repeated(list.At(0), c.Env.Scope), Repeated(list.At(list.Len()-1), c.Env.Scope)
	if block := Listed(u.Module, u.List); first == nil && block != nil {
		if all := c.Env.Scope.Expand(block.Addr).Instances; len(all) > 0 {
			return all[0]
		}
	}
	if first == last && list.Len() > 1 {
		return nil // One instance has the whole list.
	}
	return first
}

func (c *classifier) unknownListRoute(u *Use, first Choice) Route {
	tree := first.Env.Scope.Tree
	if slices.Equal(c.originsOf(tree, u.List), c.itemOrigins(u, tree)) {
		return none
	}
	if u.wraps || u.takesRemainder() {
		return Pick
	}
	return Parallel
}

// takesRemainder reports whether the index wraps by a constant, or by the length of the list itself.
func (u *Use) takesRemainder() bool {
	_, divisor, ok := syntax.Binary(u.Index, hclsyntax.OpModulo)
	if !ok {
		return false
	}
	counted, measures := syntax.Unary(cmp.Or(Local(u.Module, divisor), divisor), "length")
	return !measures || syntax.Same(counted, u.List)
}

// itemCount is the number of positions that pick. In a product, that is the size of one factor.
func (u *Use) itemCount(choices []Choice) int {
	index := u.Index
	if u.takesRemainder() {
		index = operands(index)[0]
	}
	return len(Hashes(Values(choices, index)))
}

// readsOwn reports whether each item reads itself, or its sibling, from the list that it comes from.
func (c *classifier) readsOwn(u *Use, choices []Choice) bool {
	scope := choices[0].Env.Scope
	list, items := c.originsOf(scope.Tree, u.List), c.itemOrigins(u, scope.Tree)
	if !overlap(list, items) {
		return false
	}
	if u.isListed() {
		return true
	}
	_, seeks := syntax.Call(u.Index, "index", 2)
	if (syntax.Traversal(u.Index) != nil || seeks) && slices.Equal(list, items) && choices[0].Env.Eval(u.List).Len() >= u.itemCount(choices) {
		return true
	}
	return !slices.ContainsFunc(choices, func(choice Choice) bool {
		if choice.Instance == nil {
			return true
		}
		key, v := choice.Instance.Key, choice.Env.Eval(u.List)
		n, _ := choice.Env.Eval(u.Index).Int()
		if v.Len() == 0 {
			return true
		}
		v = v.At((n%v.Len() + v.Len()) % v.Len())
		if sibling := Repeated(v, scope); sibling != nil && named(sibling) {
			v = eval.String(sibling.Key.Text())
		}
		return !slices.ContainsFunc(append([]*eval.Value{v}, v.Items()...), func(part *eval.Value) bool {
			text, ok := part.Text()
			return ok && (text != "" || part == v) && (strings.Contains(key.Text(), text) || strings.Contains(key.Text(), url.QueryEscape(text)))
		})
	})
}

// isListed reports whether a loop does nothing but list the picks, as [for i in range(n) : try(a[i], b[i])] does.
func (u *Use) isListed() bool {
	if len(u.around) == 0 || syntax.Traversal(u.Index) == nil {
		return false
	}
	loop := u.around[len(u.around)-1].loop
	return loop != nil && loop.KeyExpr == nil && u.Catcher != nil && syntax.Bare(loop.ValExpr) == u.Catcher
}

// joins reports whether the pick finds an element by a name that the item holds, as in ids[index(names, item.via)].
func (u *Use) joins(choices []Choice, list *eval.Value) bool {
	args, ok := syntax.Call(u.Index, "index", 2)
	if !ok || choices[0].Env.Eval(args[0]).Len() != list.Len() {
		return false
	}
	return slices.ContainsFunc(choices, func(c Choice) bool {
		sought, _ := c.Env.Eval(args[1]).Text()
		return c.Instance == nil || c.Instance.Key.Text() != sought
	})
}
