package syntax

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func TestMatchers(t *testing.T) {
	for name, c := range map[string]struct {
		match   func(Expr) bool
		yes, no []string
	}{
		"Call": {
			func(e Expr) bool { _, ok := Call(e, "element", 2); return ok },
			[]string{`element(a, b)`, `core::element(a, b)`, `"${(element(a, b))}"`},
			[]string{`element(a)`, `element(a, b...)`, `provider::p::element(a, b)`, `"${element(a, b)} "`, `element(a, b).id`},
		},
		"Is": {
			func(e Expr) bool { return Is(e, "count", "index") },
			[]string{`count.index`, `(count.index)`, `"${count.index}"`},
			[]string{`count`, `count.index.a`, `each.index`, `"count.index"`, `count.index + 0`},
		},
		"IsInt": {
			func(e Expr) bool { return IsInt(e, 1) },
			[]string{`1`, `1.0`, `"1"`, `(1)`},
			[]string{`1.5`, `-1`, `"01"`, `true`, `null`, `a`, `18446744073709551617`},
		},
		"IsEmpty": {
			IsEmpty,
			[]string{`[]`, `{}`, `toset([])`, `tomap({})`, `([])`},
			[]string{`[[]]`, `{ a = 1 }`, `toset(a)`, `null`, `""`, `[for a in [] : a]`},
		},
		"String": {
			func(e Expr) bool { text, ok := String(e); return ok && text == "${a}\n" },
			[]string{`"$${a}\n"`, "<<-E\n  $${a}\n  E\n"},
			[]string{`"${a}\n"`, `null`, `1`},
		},
		"FieldName": {
			func(e Expr) bool { name, ok := FieldName(Children(e)[0]); return ok && name == "a" },
			[]string{`{ a = 1 }`, `{ "a" = 1 }`, `{ ("a") = 1 }`},
			[]string{`{ (a) = 1 }`, `{ "${a}" = 1 }`},
		},
	} {
		for _, text := range slices.Concat(c.yes, c.no) {
			if got := c.match(mustParse(t, text).Expr); got != slices.Contains(c.yes, text) {
				t.Errorf("%s(%s) = %t", name, text, got)
			}
		}
	}
}

func TestOperands(t *testing.T) {
	snippet := mustParse(t, `a && (b && !c) && (d || e)`)
	var got []string
	for _, operand := range Operands(snippet.Expr, hclsyntax.OpLogicalAnd) {
		got = append(got, snippet.Src.Text(operand))
	}
	if want := []string{"a", "b", "!c", "(d || e)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
