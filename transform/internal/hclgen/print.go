package hclgen

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Text prints an expression with no line breaks of its own. Its written parts are from the module.
func Text(module *config.Module, e Expr) string { return printer{module}.flat(e) }

type printer struct{ module *config.Module }

// How tightly an expression binds.
const (
	conditional = iota
	or
	and
	equality
	comparison
	sum
	product
	unary
	splat
	primary
)

var precedences = map[string]int{
	"||": or, "&&": and, "==": equality, "!=": equality, "<": comparison, "<=": comparison, ">": comparison, ">=": comparison,
	"+": sum, "-": sum, "*": product, "/": product, "%": product,
}

func precedence(e Expr) int {
	switch e := Unwrap(e).(type) {
	case *hclsyntax.ConditionalExpr:
		return conditional
	case *hclsyntax.BinaryOpExpr:
		return precedences[syntax.Operator(e.Op)]
	case *hclsyntax.UnaryOpExpr:
		return unary
	case *hclsyntax.SplatExpr:
		return splat
	}
	return primary
}

// needsParentheses reports whether a child would be misread, by the parser or by people, as child i of a parent.
func needsParentheses(parent Expr, i int, child Expr) bool {
	least := conditional
	switch parent := parent.(type) {
	case *hclsyntax.BinaryOpExpr:
		least = precedence(parent) + i
	case *hclsyntax.UnaryOpExpr:
		least = unary
	case *hclsyntax.ConditionalExpr:
		least = []int{or, or, conditional}[i]
	case *hclsyntax.ForExpr:
		if i == 0 {
			least = or
		}
	case *hclsyntax.IndexExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.SplatExpr:
		if i == 0 {
			least = primary
		}
	case *hclsyntax.ObjectConsKeyExpr:
		_, reference := Unwrap(child).(*hclsyntax.ScopeTraversalExpr)
		return reference || precedence(child) < splat
	}
	return precedence(child) < least
}

func (p printer) operand(parent Expr, i int, child Expr) string {
	if needsParentheses(parent, i, child) {
		return "(" + p.flat(child) + ")"
	}
	return p.flat(child)
}

func (p printer) flat(e Expr) string {
	if e = Unwrap(e); IsWritten(e) {
		return p.copied(e)
	}
	var parts []string
	switch e := e.(type) {
	case *hclsyntax.TemplateExpr:
		return p.template(e.Parts)
	case *hclsyntax.SplatExpr:
		return p.operand(e, 0, e.Source) + "[*]" + p.flat(Apply(e, Name("")))
	default:
		for i, child := range syntax.Children(e) {
			parts = append(parts, p.operand(e, i, child))
		}
	}
	return join(e, parts)
}

// join spells a node, given the texts of its children.
func join(e Expr, parts []string) string {
	switch e := e.(type) {
	case *hclsyntax.LiteralValueExpr:
		return literal(e.Val)
	case *hclsyntax.ScopeTraversalExpr:
		return steps(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return parts[0] + steps(e.Traversal)
	case *hclsyntax.IndexExpr:
		return parts[0] + "[" + parts[1] + "]"
	case *hclsyntax.ParenthesesExpr:
		return "(" + parts[0] + ")"
	case *hclsyntax.FunctionCallExpr:
		if e.ExpandFinal {
			return e.Name + "(" + strings.Join(parts, ", ") + "...)"
		}
		return e.Name + "(" + strings.Join(parts, ", ") + ")"
	case *hclsyntax.ConditionalExpr:
		return parts[0] + " ? " + parts[1] + " : " + parts[2]
	case *hclsyntax.BinaryOpExpr:
		return parts[0] + " " + syntax.Operator(e.Op) + " " + parts[1]
	case *hclsyntax.UnaryOpExpr:
		return syntax.Operator(e.Op) + parts[0]
	case *hclsyntax.TupleConsExpr:
		return "[" + strings.Join(parts, ", ") + "]"
	case *hclsyntax.ObjectConsKeyExpr:
		if name, bare := syntax.BareKey(e); bare {
			return name
		}
		return parts[0]
	case *hclsyntax.ObjectConsExpr:
		var fields []string
		for i := 0; i < len(parts); i += 2 {
			fields = append(fields, parts[i]+" = "+parts[i+1])
		}
		if len(fields) == 0 {
			return "{}"
		}
		return "{ " + strings.Join(fields, ", ") + " }"
	case *hclsyntax.ForExpr:
		if e.KeyExpr == nil {
			return "[" + strings.Join(clauses(e, parts), " ") + "]"
		}
		return "{ " + strings.Join(clauses(e, parts), " ") + " }"
	case *hclsyntax.TemplateWrapExpr:
		return `"${` + parts[0] + `}"`
	case *hclsyntax.TemplateJoinExpr:
		return `join("", ` + parts[0] + ")"
	}
	return ""
}

func variables(loop *hclsyntax.ForExpr) string {
	if loop.KeyVar == "" {
		return loop.ValVar
	}
	return loop.KeyVar + ", " + loop.ValVar
}

// clauses gives the head, the body and any filter of a loop.
func clauses(loop *hclsyntax.ForExpr, parts []string) []string {
	all := []string{"for " + variables(loop) + " in " + parts[0] + " :", parts[1]}
	if loop.KeyExpr != nil {
		all[1] += " => " + parts[2]
	}
	if loop.Group {
		all[1] += "..."
	}
	if loop.CondExpr != nil {
		all = append(all, "if "+parts[len(parts)-1])
	}
	return all
}

func (p printer) template(parts []Expr) string {
	var out strings.Builder
	pending := ""
	for _, part := range parts {
		if text, ok := syntax.String(part); ok {
			pending += text
			continue
		}
		// A dollar sign would escape the interpolation after it.
		text := strings.TrimRight(pending, "$")
		if out.WriteString(escaped(text)); text != pending {
			out.WriteString(`${"` + pending[len(text):] + `"}`)
		}
		out.WriteString("${" + p.flat(part) + "}")
		pending = ""
	}
	return `"` + out.String() + escaped(pending) + `"`
}

func escaped(text string) string {
	quoted := addr.Quote(text)
	return quoted[1 : len(quoted)-1]
}

func literal(v cty.Value) string {
	if v.Type() == cty.String && !v.IsNull() {
		return addr.Quote(v.AsString())
	}
	return string(hclwrite.TokensForValue(v).Bytes())
}

func steps(traversal hcl.Traversal) string {
	var out strings.Builder
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			out.WriteString(step.Name)
		case hcl.TraverseAttr:
			out.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			out.WriteString("[" + literal(step.Key) + "]")
		}
	}
	return out.String()
}
