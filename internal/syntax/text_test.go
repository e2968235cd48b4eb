package syntax

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func mustParse(t *testing.T, text string) Snippet {
	t.Helper()
	snippet, err := Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return snippet
}

func mustParseBody(t *testing.T, text string) *hclsyntax.Body {
	t.Helper()
	file, diags := hclsyntax.ParseConfig([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatalf("%s: %v", text, diags)
	}
	return file.Body.(*hclsyntax.Body)
}

func TestTextStandsAlone(t *testing.T) {
	for argument, want := range map[string]string{
		"a + b":               "a + b",
		"a +\nb":              "(a +\nb)",
		"a # why\n? b : c":    "(a # why\n? b : c)",
		"[\na,\n]":            "[\na,\n]",
		"g(\na)":              "g(\na)",
		"<<E\nx\nE\n":         "(<<E\nx\nE\n)",
		"<<E\r\nx\r\nE\r\n":   "(<<E\r\nx\r\nE\r\n)",
		"a ? b : <<E\nx\nE\n": "(a ? b : <<E\nx\nE\n)",
	} {
		call := mustParse(t, "f("+argument+")")
		got := call.Src.Text(Children(call.Expr)[0])
		if got != want {
			t.Errorf("%q: got %q, want %q", argument, got, want)
			continue
		}
		mustParseBody(t, "a = { b = "+got+" }\n")
	}
}

func TestSubstitute(t *testing.T) {
	values := map[string]string{"item": "each.value", "sum": "a + b", "ids": "r[*].id"}
	for text, want := range map[string]string{
		`item.name`:                            `each.value.name`,
		`"${item.a}-${item["b"]} item"`:        `"${each.value.a}-${each.value["b"]} item"`,
		`sum`:                                  `a + b`,
		`sum * 2`:                              `(a + b) * 2`,
		`ids[0]`:                               `(r[*].id)[0]`,
		`item[*].id`:                           `each.value[*].id`,
		`a[*].b[item]`:                         `a[*].b[each.value]`,
		`a.item + items`:                       `a.item + items`,
		`{ item = item, (item) = 1 }`:          `{ item = each.value, (each.value) = 1 }`,
		`[for item in item : item]`:            `[for item in each.value : item]`,
		`{ for k in a : item => sum if item }`: `{ for k in a : each.value => (a + b) if each.value }`,
		`"%{ for item in item }${item}%{ endfor }"`: `"%{ for item in each.value }${item}%{ endfor }"`,
		`item +`: `item +`,
	} {
		if got := Substitute(text, values); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestParentheses(t *testing.T) {
	for _, c := range []struct{ text, operand, clause string }{
		{"a.b[0]", "a.b[0]", "a.b[0]"},
		{"f(a + b)", "f(a + b)", "f(a + b)"},
		{"(a + b)", "(a + b)", "(a + b)"},
		{"a + b", "(a + b)", "a + b"},
		{"!a", "(!a)", "!a"},
		{"a[*].b", "(a[*].b)", "a[*].b"},
		{"a ? b : c", "(a ? b : c)", "(a ? b : c)"},
	} {
		if operand, clause := Operand(c.text), Clause(c.text); operand != c.operand || clause != c.clause {
			t.Errorf("%s: Operand = %s, Clause = %s", c.text, operand, clause)
		}
	}
}

func TestField(t *testing.T) {
	for name, want := range map[string]string{
		"name": ".name", "a-b": ".a-b", "a b": `["a b"]`, "0": `["0"]`, "": `[""]`, `${a}"`: `["$${a}\""]`,
	} {
		if got := Field(name); got != want {
			t.Errorf("%q: got %s, want %s", name, got, want)
		}
	}
}

func TestFreshName(t *testing.T) {
	taken := Names{"subnet", "subnet_2"}
	for wanted, want := range map[string]string{"zone": "zone", "subnet": "subnet_3", "var": "var_2", "for": "for_2"} {
		if got := FreshName(wanted, taken.Has); got != want {
			t.Errorf("%s: got %s, want %s", wanted, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "a b", "a +", repeat("(", 100_000)} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%.20q parsed", text)
		}
	}
}
