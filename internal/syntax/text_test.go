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
