package syntax

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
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
