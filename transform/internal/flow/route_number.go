package flow

import (
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

func (u *Use) numberRoute() Route {
	var shifting []syntax.Expr
	moves := false
	for _, l := range u.leaves {
		positional, measured := false, false
		for _, c := range u.Choices {
			v := c.Env.Eval(l.expr)
			positional = positional || l.carries&position != 0 && v.Has(eval.Positional) && isNumber(v)
			measured = measured || l.carries&replica == 0 && v.Has(eval.Measured) && isNumber(v)
			if positional || !reads(l.expr, u.around, anyLevel) && measured {
				break
			}
		}
		if moves = moves || positional; positional || measured {
			shifting = append(shifting, l.expr)
		}
	}
	// A position that is compared with a length guards a list that is read in step.
	if u.guard || !moves && (u.Range == nil || len(shifting) == 0) {
		return none
	}
	// A pool that grows from a pinned offset would run into the ranges that were given out since.
	for _, l := range u.leaves {
		if u.Range != nil && l.carries&replica != 0 {
			shifting = append(shifting, l.expr)
		}
	}
	holdsAll := func(e syntax.Expr) bool {
		return !slices.ContainsFunc(shifting, func(l syntax.Expr) bool {
			return !syntax.Contains(e, func(part syntax.Expr) bool { return part == l })
		})
	}
	for at := 0; at >= 0; {
		if at = slices.IndexFunc(operands(u.Node), holdsAll); at >= 0 {
			u.Node = operands(u.Node)[at]
		}
	}
	u.Node = syntax.Bare(u.Node)
	u.Term, u.Live = u.Node, u.Node
	return Number
}

// continuesNumbers reports whether a length gives the number after those of its list's items, as that of a last rule.
// Left live, it would run into them once they are pinned.
func (c *classifier) continuesNumbers(u *Use) bool {
	env := u.Choices[0].Env
	own := env.Eval(u.Whole)
	number, ok := own.Int()
	if !ok || !own.Has(eval.Measured) || u.guard || reads(u.Term, u.around, anyLevel) {
		return false
	}
	return slices.ContainsFunc(c.uses, func(other *Use) bool {
		if other.Route != Number || other.Whole == nil || other.Module != u.Module || other.Attribute.Name != u.Attribute.Name {
			return false
		}
		var numbers []int
		for _, choice := range other.Choices {
			if n, ok := choice.Env.Eval(other.Whole).Int(); ok && choice.Env.Scope == env.Scope {
				numbers = append(numbers, n)
			}
		}
		slices.Sort(numbers)
		last := len(numbers) - 1
		return last > 0 && number-numbers[last] == numbers[last]-numbers[last-1] && overlap(c.originsOf(u.tree(), u.Whole), c.itemOrigins(other, u.tree()))
	})
}

// sizeRoute counts a size that follows a length, if the ranges have numbers to pin: those would not fit another size.
func (c *classifier) sizeRoute(u *Use) Route {
	numbered := slices.ContainsFunc(c.uses, func(other *Use) bool { return other.Route == Number && other.Range == u.sizes && other.Obstacle == "" })
	if numbered && slices.ContainsFunc(u.Choices, func(choice Choice) bool { return choice.Env.Eval(u.Term).Has(eval.Measured) }) {
		return Number
	}
	return none
}

func isNumber(v *eval.Value) bool {
	n, whole := v.Int()
	text, _ := v.Text()
	return whole && text == strconv.Itoa(n)
}
