package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
)

// Source is the text that an expression's ranges point into.
type Source []byte

// Of is the text of a range.
func (s Source) Of(r hcl.Range) string { return string(s[r.Start.Byte:r.End.Byte]) }

// Text is the text of e, made able to stand alone: a heredoc needs its line
// end, and an expression that spans lines may have relied on brackets around it.
func (s Source) Text(e Expr) string {
	text := s.Of(e.Range())
	if !strings.Contains(text, "\n") {
		return text
	}
	if s.endsInHeredoc(e) {
		if strings.Contains(text, "\r\n") {
			return "(" + text + "\r\n)"
		}
		return "(" + text + "\n)"
	}
	switch e.(type) {
	case *hclsyntax.FunctionCallExpr, *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr, *hclsyntax.ForExpr, *hclsyntax.ParenthesesExpr:
		return text
	}
	return "(" + text + ")"
}

func (s Source) endsInHeredoc(e Expr) bool {
	return Contains(e, func(part Expr) bool {
		return part.Range().End.Byte == e.Range().End.Byte && strings.HasPrefix(s.Of(part.Range()), "<<")
	})
}

// Snippet is an expression that stands in no file.
type Snippet struct {
	Expr Expr
	Src  Source
}

// Parse reads one expression.
func Parse(text string) (Snippet, error) {
	if err := CheckNesting([]byte(text)); err != nil {
		return Snippet{}, err
	}
	e, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return Snippet{}, diags
	}
	return Snippet{e, Source(text)}, nil
}

// Substitute replaces free variables in the expression text. Text that does not parse is returned as it is.
func Substitute(text string, values map[string]string) string {
	snippet, err := Parse(text)
	if err != nil {
		return text
	}
	var out strings.Builder
	done := 0
	Free(snippet.Expr, nil, func(t *hclsyntax.ScopeTraversalExpr) {
		value, ok := values[t.Traversal.RootName()]
		root := t.Traversal[0].SourceRange()
		if !ok || root.Start.Byte < done {
			return
		}
		if Expr(t) != snippet.Expr || len(t.Traversal) > 1 {
			value = Operand(value)
		}
		out.WriteString(text[done:root.Start.Byte] + value)
		done = root.End.Byte
	})
	return out.String() + text[done:]
}

// Mentions reports whether the expression text reads the variable name.
func Mentions(text, name string) bool {
	snippet, err := Parse(text)
	return err == nil && Uses(snippet.Expr, name)
}

// Operand parenthesises text unless an index or an operator can be applied to it as it is.
func Operand(text string) string {
	if snippet, err := Parse(text); err == nil {
		switch snippet.Expr.(type) {
		case *hclsyntax.ConditionalExpr, *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr, *hclsyntax.SplatExpr:
			return "(" + text + ")"
		}
	}
	return text
}

// Clause parenthesises text if it is a conditional, which would swallow what follows it.
func Clause(text string) string {
	if snippet, err := Parse(text); err == nil {
		if _, ok := snippet.Expr.(*hclsyntax.ConditionalExpr); ok {
			return "(" + text + ")"
		}
	}
	return text
}

// Field is the text that reads a field: .name, or ["odd name"].
func Field(name string) string {
	if hclsyntax.ValidIdentifier(name) {
		return "." + name
	}
	return "[" + addr.Quote(name) + "]"
}

var reserved = []string{
	"var", "local", "module", "data", "each", "count", "self", "path", "terraform", "tofu", "resource", "ephemeral",
	"for", "in", "if", "else", "true", "false", "null", "run", "output",
}

// FreshName returns the wanted name, or a variant of it that is not taken and captures nothing.
func FreshName(wanted string, taken func(string) bool) string {
	name := wanted
	for n := 2; taken(name) || slices.Contains(reserved, name); n++ {
		name = wanted + "_" + strconv.Itoa(n)
	}
	return name
}
