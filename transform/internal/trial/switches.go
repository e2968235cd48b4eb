package trial

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// conditions lists what must hold for the filters and guards on the way to e to let items through.
func (o *Oracle) conditions(e syntax.Expr) map[string]bool {
	module := o.Instances[0].Scope.Tree.Module
	expressions := []syntax.Expr{e}
	for _, ref := range module.Reach(e) {
		if local := module.Locals[ref.Name]; ref.Kind == config.ToLocal && local != nil {
			expressions = append(expressions, local.Expr)
		}
		if block := module.Blocks[ref.Block]; block != nil && block.ForEach != nil {
			expressions = append(expressions, block.ForEach.Expr)
		}
	}
	return passing(expressions...)
}

// passing gives, by syntax.Atom, the conditions within expressions that keep a collection from being empty.
func passing(expressions ...syntax.Expr) map[string]bool {
	atoms := map[string]bool{}
	want := func(condition syntax.Expr, truth bool) {
		operands := []syntax.Expr{condition}
		if truth {
			operands = syntax.Operands(condition, hclsyntax.OpLogicalAnd)
		}
		for _, operand := range operands {
			text, negated := syntax.Atom(operand)
			atoms[text] = truth != negated
		}
	}
	for _, e := range expressions {
		syntax.Inspect(e, func(part syntax.Expr) bool {
			switch part := part.(type) {
			case *hclsyntax.ForExpr:
				if part.CondExpr != nil {
					want(part.CondExpr, true)
				}
			case *hclsyntax.ConditionalExpr:
				if isNothing(part.TrueResult) != isNothing(part.FalseResult) {
					want(part.Condition, isNothing(part.FalseResult))
				}
			}
			return true
		})
	}
	return atoms
}

// Needed is passing for everything that a block's count or for_each leads to.
func Needed(instances ModuleInstances, block *config.Block) map[string]bool {
	return (&Oracle{Instances: instances}).conditions(block.Repeat().Expr)
}

func isNothing(e syntax.Expr) bool { return syntax.IsEmpty(e) || syntax.IsInt(e, 0) }
