package detect

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Texter spells an expression of the module: as it is written, or as it is rewritten.
type Texter func(syntax.Expr) string

type test uint8

const (
	holds    test = iota
	fails         // !x
	positive      // x > 0
	works         // can(x)
	notNull       // x != null
	nonEmpty      // length(x) > 0
)

// Guard is one condition under which a block has instances.
type Guard struct {
	Expr syntax.Expr
	test test
	// shielded is set if an outer conditional keeps it from being evaluated unless the guards before it hold.
	shielded bool
}

// Guards hold when all of them do.
type Guards []Guard

// IsNegated reports whether the guard holds where Expr is false.
func (g Guard) IsNegated() bool { return g.test == fails }

// Own leaves out the guard that only says that the leader has instances.
func (gs Guards) Own() Guards {
	return slices.DeleteFunc(slices.Clone(gs), func(g Guard) bool { return g.test == nonEmpty })
}

// Text is the guard as a condition.
func (g Guard) Text(text Texter) string {
	switch g.test {
	case positive:
		return syntax.Operand(text(g.Expr)) + " > 0"
	case notNull:
		return syntax.Operand(text(g.Expr)) + " != null"
	case works:
		return "can(" + text(g.Expr) + ")"
	case nonEmpty:
		return "length(" + text(g.Expr) + ") > 0"
	case fails:
		return negation(g.Expr, text)
	default:
		return text(g.Expr)
	}
}

func negation(e syntax.Expr, text Texter) string {
	if not, ok := syntax.Bare(e).(*hclsyntax.UnaryOpExpr); ok && not.Op == hclsyntax.OpLogicalNot {
		return text(not.Val)
	}
	if left, right, ok := syntax.Binary(e, hclsyntax.OpEqual); ok {
		return text(left) + " != " + text(right)
	}
	if left, right, ok := syntax.Binary(e, hclsyntax.OpNotEqual); ok {
		return text(left) + " == " + text(right)
	}
	return "!" + syntax.Operand(text(e))
}

// Text is all the guards as one condition, or "" if there are none.
func (gs Guards) Text(text Texter) string {
	all := ""
	for i, g := range gs {
		part := g.Text(text)
		if len(gs) > 1 && bindsLoosely(part) {
			part = "(" + part + ")"
		}
		switch {
		case i == 0:
			all = part
		case g.shielded && !total(g.Expr):
			// Older engines evaluate both sides of &&.
			rest := slices.Clone(gs[i:])
			rest[0].shielded = false
			return "(" + all + " ? " + rest.Text(text) + " : false)"
		default:
			all += " && " + part
		}
	}
	return syntax.Clause(all)
}

func bindsLoosely(text string) bool {
	snippet, err := syntax.Parse(text)
	if err != nil {
		return true
	}
	_, conditional := snippet.Expr.(*hclsyntax.ConditionalExpr)
	or, binary := snippet.Expr.(*hclsyntax.BinaryOpExpr)
	return conditional || binary && or.Op == hclsyntax.OpLogicalOr
}

// total reports whether a condition only combines whole variables and locals, so that it cannot fail.
func total(e syntax.Expr) bool {
	return !syntax.Contains(e, func(part syntax.Expr) bool {
		switch part.(type) {
		case *hclsyntax.ScopeTraversalExpr:
			return config.ExactRef(part).Kind == config.ToOther
		case *hclsyntax.FunctionCallExpr, *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.SplatExpr, *hclsyntax.ForExpr:
			return true
		}
		return false
	})
}

// Atoms gives each guard as its syntax.Atom, with the value that makes it hold.
func (gs Guards) Atoms() map[string]bool {
	atoms := map[string]bool{}
	for _, g := range gs {
		if g.test == holds || g.test == fails {
			text, negated := syntax.Atom(g.Expr)
			atoms[text] = negated == (g.test == fails)
		}
	}
	return atoms
}

func (gs Guards) ids(module *config.Module) []string {
	ids := make([]string, len(gs))
	for i, g := range gs {
		ids[i] = g.Text(module.Text)
		if snippet, err := syntax.Parse(ids[i]); err == nil {
			ids[i] = syntax.Canonical(snippet.Expr)
		}
	}
	return ids
}

// ID is the same for guards that are spelled alike.
func (gs Guards) ID(module *config.Module) string { return strings.Join(gs.ids(module), " && ") }

// Within reports whether every guard is also one of the others.
func (gs Guards) Within(others Guards, module *config.Module) bool {
	ids := others.ids(module)
	return !slices.ContainsFunc(gs.ids(module), func(id string) bool { return !slices.Contains(ids, id) })
}

// guardsOf splits the condition that must be true, or else false.
func guardsOf(condition syntax.Expr, wanted bool) Guards {
	if !wanted {
		return Guards{{Expr: syntax.Bare(condition), test: fails}}
	}
	var guards Guards
	for _, operand := range syntax.Operands(condition, hclsyntax.OpLogicalAnd) {
		guards = append(guards, Guard{Expr: syntax.Bare(operand)})
	}
	return guards
}

// And appends guards that are evaluated only if gs hold.
func (gs Guards) And(inner Guards) Guards {
	all := slices.Concat(gs, slices.DeleteFunc(slices.Clone(inner), func(g Guard) bool {
		return slices.ContainsFunc(gs, func(outer Guard) bool { return outer.test == g.test && syntax.Same(outer.Expr, g.Expr) })
	}))
	for i := len(gs); i < len(all) && len(gs) > 0; i++ {
		all[i].shielded = all[i].shielded || i == len(gs) || !total(all[i].Expr) && total(all[i-1].Expr) && all[i-1].shielded
	}
	return all
}

// withoutTautology drops a last guard that only says that the size is not 0.
func (d *detector) withoutTautology(guards Guards, s size) Guards {
	for i, g := range slices.Backward(guards) {
		if d.saysNotEmpty(g, s) {
			return slices.Delete(slices.Clone(guards), i, i+1)
		}
		if !total(g.Expr) {
			break
		}
	}
	return guards
}

func (d *detector) saysNotEmpty(g Guard, s size) bool {
	comparison, ok := syntax.Bare(g.Expr).(*hclsyntax.BinaryOpExpr)
	if !ok || g.test != holds && g.test != fails {
		return false
	}
	zero := syntax.IsInt(comparison.RHS, 0)
	isSome := zero && (comparison.Op == hclsyntax.OpGreaterThan || comparison.Op == hclsyntax.OpNotEqual) ||
		syntax.IsInt(comparison.RHS, 1) && comparison.Op == hclsyntax.OpGreaterThanOrEqual
	if g.test == holds && !isSome || g.test == fails && (!zero || comparison.Op != hclsyntax.OpEqual) {
		return false
	}
	compared := d.sizeOf(comparison.LHS)
	return compared.id == s.id && len(compared.guards) == 0 && len(s.lists) > 0
}

// unguarded takes apart G ? L : [], coalesce(L, []) and try(L, []). Any other collection is returned as it is.
func unguarded(list syntax.Expr) (syntax.Expr, Guards) {
	conditional, isConditional := syntax.Bare(list).(*hclsyntax.ConditionalExpr)
	coalesced, isCoalesce := syntax.Call(list, "coalesce", 2)
	tried, isTry := syntax.Call(list, "try", 2)
	switch {
	case isConditional && syntax.IsEmpty(conditional.FalseResult):
		return syntax.Bare(conditional.TrueResult), guardsOf(conditional.Condition, true)
	case isConditional && syntax.IsEmpty(conditional.TrueResult):
		return syntax.Bare(conditional.FalseResult), guardsOf(conditional.Condition, false)
	case isCoalesce && syntax.IsEmpty(coalesced[1]):
		return syntax.Bare(coalesced[0]), Guards{{Expr: coalesced[0], test: notNull}}
	case isTry && syntax.IsEmpty(tried[1]):
		return syntax.Bare(tried[0]), Guards{{Expr: tried[0], test: works}}
	}
	return list, nil
}
