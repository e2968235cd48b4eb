package hazard

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// origins finds where a collection is written. It holds the expressions that it has passed.
type origins map[syntax.Expr]bool

// visit goes to the expressions that e may stand for: past references, conditions and the functions that keep what they get.
func (o origins) visit(tree *config.Tree, e syntax.Expr, keeping []string, visit func(*config.Tree, syntax.Expr)) {
	if e = syntax.Bare(e); o[e] {
		return
	}
	o[e] = true
	var parts []syntax.Expr
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if definition, in := definitionOf(tree, config.ExactRef(e)); definition != nil {
			tree, parts = in, []syntax.Expr{definition}
		}
	case *hclsyntax.ConditionalExpr:
		parts = []syntax.Expr{e.TrueResult, e.FalseResult}
	case *hclsyntax.FunctionCallExpr:
		if !e.ExpandFinal && slices.Contains(keeping, e.Name) {
			parts = e.Args
		}
	}
	if parts == nil {
		visit(tree, e)
	}
	for _, part := range parts {
		o.visit(tree, part, keeping, visit)
	}
}

var (
	keepKeys  = []string{"try", "coalesce", "nonsensitive", "tomap", "merge"}
	keepItems = []string{"try", "coalesce", "nonsensitive", "tolist", "toset", "distinct", "concat", "flatten"}
)
