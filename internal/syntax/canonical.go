package syntax

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var operators = map[*hclsyntax.Operation]string{
	hclsyntax.OpLogicalOr: "||", hclsyntax.OpLogicalAnd: "&&", hclsyntax.OpLogicalNot: "!",
	hclsyntax.OpEqual: "==", hclsyntax.OpNotEqual: "!=",
	hclsyntax.OpGreaterThan: ">", hclsyntax.OpGreaterThanOrEqual: ">=", hclsyntax.OpLessThan: "<", hclsyntax.OpLessThanOrEqual: "<=",
	hclsyntax.OpAdd: "+", hclsyntax.OpSubtract: "-", hclsyntax.OpMultiply: "*", hclsyntax.OpDivide: "/", hclsyntax.OpModulo: "%",
	hclsyntax.OpNegate: "-",
}

// Operator is the symbol of an operation.
func Operator(op *hclsyntax.Operation) string { return operators[op] }

// Canonical spells an expression so that layout, parentheses and old spellings make no difference.
// The result is for comparing, and is not HCL.
func Canonical(e Expr) string {
	var out strings.Builder
	spell(&out, e)
	return out.String()
}

// Same reports whether two expressions are one, however they are laid out.
func Same(a, b Expr) bool { return a == b || Canonical(a) == Canonical(b) }

// Atom is the canonical form of a condition with its negations taken off.
func Atom(e Expr) (text string, negated bool) {
	if not, ok := Bare(e).(*hclsyntax.UnaryOpExpr); ok && not.Op == hclsyntax.OpLogicalNot {
		text, negated = Atom(not.Val)
		return text, !negated
	}
	if left, right, ok := Binary(e, hclsyntax.OpNotEqual); ok {
		return Canonical(&hclsyntax.BinaryOpExpr{LHS: left, Op: hclsyntax.OpEqual, RHS: right}), true
	}
	return Canonical(e), false
}

func spell(out *strings.Builder, e Expr) {
	e = Bare(e)
	if v, ok := Literal(e); ok {
		spellLiteral(out, v)
		return
	}
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		spellSteps(out, e.Traversal)
		return
	case *hclsyntax.RelativeTraversalExpr:
		spell(out, e.Source)
		spellSteps(out, e.Traversal)
		return
	case *hclsyntax.ObjectConsKeyExpr:
		if name, ok := FieldName(e); ok {
			out.WriteString(strconv.Quote(name))
			return
		}
	}
	out.WriteString(label(e) + "(")
	for _, child := range Children(e) {
		spell(out, child)
		out.WriteByte(',')
	}
	out.WriteByte(')')
}

func label(e Expr) string {
	switch e := e.(type) {
	case *hclsyntax.FunctionCallExpr:
		if e.ExpandFinal {
			return e.Name + "..."
		}
		return e.Name
	case *hclsyntax.BinaryOpExpr:
		return Operator(e.Op)
	case *hclsyntax.UnaryOpExpr:
		return Operator(e.Op)
	case *hclsyntax.ForExpr:
		return "for " + e.KeyVar + "," + e.ValVar + " " + strconv.FormatBool(e.KeyExpr != nil) + strconv.FormatBool(e.Group)
	case *hclsyntax.ConditionalExpr:
		return "?"
	case *hclsyntax.IndexExpr:
		return "[]"
	case *hclsyntax.SplatExpr:
		return "[*]"
	case *hclsyntax.TupleConsExpr:
		return "[,]"
	case *hclsyntax.ObjectConsExpr:
		return "{}"
	case *hclsyntax.TemplateExpr:
		return "$"
	case *hclsyntax.TemplateJoinExpr:
		return "%"
	}
	return ""
}

func spellSteps(out *strings.Builder, steps hcl.Traversal) {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			out.WriteString(step.Name)
		case hcl.TraverseAttr:
			out.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String && hclsyntax.ValidIdentifier(step.Key.AsString()) {
				out.WriteString("." + step.Key.AsString())
				continue
			}
			out.WriteByte('[')
			spellLiteral(out, step.Key)
			out.WriteByte(']')
		}
	}
}

func spellLiteral(out *strings.Builder, v cty.Value) {
	switch {
	case v.IsNull() || !v.IsKnown():
		out.WriteString("null")
	case v.Type() == cty.String:
		out.WriteString(strconv.Quote(v.AsString()))
	case v.Type() == cty.Number:
		out.WriteString(v.AsBigFloat().Text('p', 0))
	case v.Type() == cty.Bool:
		out.WriteString(strconv.FormatBool(v.True()))
	}
}
