package rule

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// dropConversions leaves out a new conversion that the language makes anyway.
//
//	"web-${tostring(i)}", L[tostring(i)], tonumber(tostring(i)), tostring(i) + 1  →  "web-${i}", L[i], i, i + 1
//	toset(tolist(S))                                                              →  S
func dropConversions(d *Draft) {
	d.Rewrite(func(e hclgen.Expr) hclgen.Expr {
		if text, ok := syntax.Unary(e, "tonumber"); ok && syntax.Is(converted(text, "tostring"), "each", "value", "index") {
			return converted(text, "tostring")
		}
		if list, ok := syntax.Unary(e, "toset"); ok && !hclgen.IsWritten(e) {
			if set := converted(list, "tolist"); shape.TypeOf(d.Module, set, nil).IsSetType() {
				return set
			}
		}
		children := slices.Clone(syntax.Children(e))
		for i, child := range children {
			if converts(e, i) {
				children[i] = converted(child, "tostring")
			}
		}
		if made := hclgen.With(e, children...); made != e {
			return made
		}
		return nil
	})
}

// converted is the argument of a new call of a function, or else e.
func converted(e hclgen.Expr, function string) hclgen.Expr {
	if argument, ok := syntax.Unary(e, function); ok && !hclgen.IsWritten(syntax.Bare(e)) {
		return argument
	}
	return e
}

// converts reports whether an expression takes a number and its text alike as child i.
func converts(e hclgen.Expr, i int) bool {
	switch e := e.(type) {
	case *hclsyntax.TemplateExpr:
		return len(e.Parts) > 1
	case *hclsyntax.BinaryOpExpr:
		return e.Op != hclsyntax.OpEqual && e.Op != hclsyntax.OpNotEqual
	}
	_, _, _, indexes := shape.Indexing(e)
	return indexes && i == 1
}
