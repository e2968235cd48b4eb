package shape

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Guard is one condition under which a block has instances.
type Guard struct {
	// Expr is what was written, and Holds the condition that is made of it.
	Expr  syntax.Expr
	Holds hclgen.Expr
	// Negated is set if it holds where Expr is false.
	Negated bool
	// ofLeader marks the guard that only says that the leader has instances.
	ofLeader bool
	// shielded is set if an outer conditional keeps it from being evaluated unless the guards before it hold.
	shielded bool
}

// derived is a guard that the author wrote no condition for.
func derived(holds hclgen.Expr, subject syntax.Expr) Guard { return Guard{Expr: subject, Holds: holds} }

func works(e syntax.Expr) Guards { return Guards{derived(hclgen.Call("can", e), e)} }

// HasInstances holds where a block has any.
func HasInstances(block syntax.Expr) Guards {
	return Guards{{Expr: block, Holds: hclgen.Binary(hclgen.Call("length", block), hclsyntax.OpGreaterThan, hclgen.Int(0)), ofLeader: true}}
}

// Guards hold when all of them do.
type Guards []Guard

// Own leaves out the guard that only says that the leader has instances.
func (gs Guards) Own() Guards {
	return slices.DeleteFunc(slices.Clone(gs), func(g Guard) bool { return g.ofLeader })
}

// Condition is all the guards as one, or nil if there are none.
func (gs Guards) Condition() hclgen.Expr {
	var all hclgen.Expr
	for i, g := range gs {
		switch {
		case i == 0:
			all = g.Holds
		case g.shielded && !total(g.Expr):
			// Older engines evaluate both sides of &&.
			return hclgen.If(all, gs[i:].Condition(), hclgen.Value(cty.False))
		default:
			all = hclgen.Binary(all, hclsyntax.OpLogicalAnd, g.Holds)
		}
	}
	return all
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

// Atoms gives each written condition as its syntax.Atom, with the value that makes it hold.
func (gs Guards) Atoms() map[string]bool {
	atoms := map[string]bool{}
	for _, g := range gs {
		if g.Negated || g.Holds == g.Expr {
			text, negated := syntax.Atom(g.Expr)
			atoms[text] = negated == g.Negated
		}
	}
	return atoms
}

// Switches leaves out the guards that compare a length, which cannot change while the list stays as it is.
func (gs Guards) Switches() Guards {
	return slices.DeleteFunc(slices.Clone(gs), func(g Guard) bool {
		comparison, ok := syntax.Bare(g.Expr).(*hclsyntax.BinaryOpExpr)
		if ok {
			_, ok = syntax.Unary(comparison.LHS, "length")
		}
		return ok
	})
}

func (gs Guards) ids() []string {
	ids := make([]string, len(gs))
	for i, g := range gs {
		ids[i] = syntax.Canonical(g.Holds)
	}
	return ids
}

// ID is the same for guards that are spelled alike.
func (gs Guards) ID() string { return strings.Join(gs.ids(), " && ") }

// Within reports whether every guard is also one of the others.
func (gs Guards) Within(others Guards) bool {
	ids := others.ids()
	return !slices.ContainsFunc(gs.ids(), func(id string) bool { return !slices.Contains(ids, id) })
}

// guardsOf splits the condition that must be true, or else false.
func guardsOf(condition syntax.Expr, wanted bool) Guards {
	if !wanted {
		return Guards{{Expr: syntax.Bare(condition), Holds: hclgen.Not(syntax.Bare(condition)), Negated: true}}
	}
	var guards Guards
	for _, operand := range syntax.Operands(condition, hclsyntax.OpLogicalAnd) {
		guards = append(guards, Guard{Expr: syntax.Bare(operand), Holds: syntax.Bare(operand)})
	}
	return guards
}

// And appends guards that are evaluated only if gs hold.
func (gs Guards) And(inner Guards) Guards {
	all := slices.Concat(gs, slices.DeleteFunc(slices.Clone(inner), func(g Guard) bool {
		return slices.ContainsFunc(gs, func(outer Guard) bool { return syntax.Same(outer.Holds, g.Holds) })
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
	if !ok || !g.Negated && g.Holds != g.Expr {
		return false
	}
	zero := syntax.IsInt(comparison.RHS, 0)
	isSome := zero && (comparison.Op == hclsyntax.OpGreaterThan || comparison.Op == hclsyntax.OpNotEqual) ||
		syntax.IsInt(comparison.RHS, 1) && comparison.Op == hclsyntax.OpGreaterThanOrEqual
	if !g.Negated && !isSome || g.Negated && (!zero || comparison.Op != hclsyntax.OpEqual) {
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
		return syntax.Bare(coalesced[0]), Guards{derived(hclgen.Binary(coalesced[0], hclsyntax.OpNotEqual, hclgen.Null()), coalesced[0])}
	case isTry && syntax.IsEmpty(tried[1]):
		return syntax.Bare(tried[0]), works(tried[0])
	}
	return list, nil
}

// Beyond leaves out the guards that some others have too, if the rest cannot fail without them.
func (gs Guards) Beyond(others Guards) Guards {
	rest := slices.DeleteFunc(slices.Clone(gs), func(g Guard) bool { return Guards{g}.Within(others) })
	if slices.ContainsFunc(rest, func(g Guard) bool { return g.shielded && !total(g.Expr) }) {
		return gs
	}
	return rest
}
