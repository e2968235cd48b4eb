package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// hasChoices is a quick test of whether a module has anything that a use starts from: a position, a pick or a pin.
func hasChoices(m *config.Module) bool {
	return slices.ContainsFunc(m.Files, func(file *config.File) bool { return choosesIn(m, file.Body, nil) })
}

func choosesIn(m *config.Module, body *hclsyntax.Body, iterators []string) bool {
	chooses := func(e syntax.Expr) bool {
		switch e := e.(type) {
		case *hclsyntax.IndexExpr:
			return true
		case *hclsyntax.ForExpr:
			return e.KeyVar != ""
		case *hclsyntax.FunctionCallExpr:
			return slices.Contains([]string{"element", "slice", "index", "range", "cidrsubnet", "cidrsubnets", "cidrhost"}, e.Name)
		case *hclsyntax.RelativeTraversalExpr:
			return hasIndex(e.Traversal)
		case *hclsyntax.ScopeTraversalExpr:
			second, steps := addr.StepName(e.Traversal, 1), e.Traversal
			if ref, rest := config.RefOf(steps); m.Blocks[ref.Block] != nil && len(rest) > 0 {
				steps = rest[1:] // The literal key of an instance follows no list.
			}
			return hasIndex(steps) || MayBeTable(second) || second != "value" && slices.Contains(iterators, e.Traversal.RootName())
		}
		return false
	}
	for _, attribute := range body.Attributes {
		if syntax.Contains(attribute.Expr, chooses) {
			return true
		}
	}
	return slices.ContainsFunc(body.Blocks, func(block *hclsyntax.Block) bool {
		if name := syntax.Iterator(block); name != "" {
			return choosesIn(m, block.Body, append(slices.Clip(iterators), name))
		}
		return choosesIn(m, block.Body, iterators)
	})
}

func hasIndex(steps hcl.Traversal) bool {
	return slices.ContainsFunc(steps, func(step Step) bool { _, is := step.(hcl.TraverseIndex); return is })
}
