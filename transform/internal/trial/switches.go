package trial

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// Needed gives, by syntax.Atom, what must hold for the filters and guards on the way to a block's count or for_each to let items through.
func Needed(instances ModuleInstances, block *config.Block) map[string]bool {
	return passing(instances, block.Repeat().Expr)
}

func passing(instances ModuleInstances, repetition syntax.Expr) map[string]bool {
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
	for _, e := range flow.Definitions(instances[0].Scope.Tree.Module, repetition) {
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

func isNothing(e syntax.Expr) bool { return syntax.IsEmpty(e) || syntax.IsInt(e, 0) }
