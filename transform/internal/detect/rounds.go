package detect

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// rounds is a source for flatten([for z in L : [for n in range(N) : z]]), whose items
// repeat as soon as N is 2. It is nil for any other list.
func (d *detector) rounds(list syntax.Expr) *Source {
	chain := d.chain(list, false)
	built, guards := unguarded(chain[len(chain)-1])
	nested, _ := syntax.Unary(built, "flatten")
	outer, ok := syntax.Bare(nested).(*hclsyntax.ForExpr)
	if !ok || outer.KeyExpr != nil || outer.CondExpr != nil || outer.KeyVar != "" {
		return nil
	}
	inner, ok := syntax.Bare(outer.ValExpr).(*hclsyntax.ForExpr)
	if !ok || inner.KeyExpr != nil || inner.CondExpr != nil || inner.ValVar == outer.ValVar || !syntax.Is(inner.ValExpr, outer.ValVar) {
		return nil
	}
	if _, counts := syntax.Call(inner.CollExpr, "range", -1); !counts {
		return nil
	}
	return (&Source{Form: Rounds, List: list, loops: [2]*hclsyntax.ForExpr{outer, inner}, Guards: guards}).named(list)
}

func (s *Source) roundsText(text Texter) string {
	outer, inner := s.loops[0], s.loops[1]
	return "flatten([\nfor " + outer.ValVar + " in " + syntax.Clause(text(outer.CollExpr)) + " : [for " + inner.ValVar + " in " + text(inner.CollExpr) +
		` : "${` + outer.ValVar + "}-${" + inner.ValVar + `}"]` + "\n])"
}
