package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A reference that the walk misses would keep its old address.
func TestFreeFindsEveryVariableInOrder(t *testing.T) {
	for text, want := range map[string]string{
		`f(a, [b, (c)]...)`:              "a b c",
		`a ? -b : !c || d`:               "a b c d",
		`a[b].x[c]`:                      "a b c",
		`a[*].x[b].y`:                    "a b",
		`a.*.x[b]`:                       "a b",
		`{ x = a, (b) = c, "${d}" = e }`: "a b c d e",
		`{ for k, v in a : k => b... if v == c }`:     "a b c",
		`[[for a in a : a], a]`:                       "a a",
		`[for x in a : [for y in x : [x, y, b]]]`:     "a b",
		`"${a}%{ if b }${c}%{ else }${d}%{ endif }"`:  "a b c d",
		`"%{ for k, v in a }${k}${v}${b}%{ endfor }"`: "a b",
		"<<E\n${a} $${x}\nE\n":                        "a",
	} {
		var got []string
		Free(mustParse(t, text).Expr, nil, func(e *hclsyntax.ScopeTraversalExpr) { got = append(got, e.Traversal.RootName()) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", text, got, want)
		}
		if e := mustParse(t, text).Expr; Uses(e, "x") || !Uses(e, "a") {
			t.Errorf("%s: Uses disagrees", text)
		}
	}
}

func TestArgumentsBindIterators(t *testing.T) {
	body := mustParseBody(t, `
z = 1
for_each = 1
dynamic "rule" {
  for_each = 1
  content {
    port = 1
    dynamic "source" {
      for_each = 1
      iterator = it
      content { cidr = 1 }
    }
  }
}
lifecycle { after = 1 }
`)
	var got []string
	for _, argument := range Arguments(body) {
		bound := slices.DeleteFunc([]string{"rule", "source", "it"}, func(name string) bool { return !argument.Bound.Has(name) })
		got = append(got, fmt.Sprint(argument.Name, " ", len(argument.Within), bound))
	}
	want := []string{
		"z 0 []", "for_each 0 []", "for_each 1 []", "port 2 [rule]", "for_each 3 [rule]", "iterator 3 [rule it]", "cidr 4 [rule it]", "after 1 []",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestNamesAreNotShared(t *testing.T) {
	base := append(make(Names, 0, 8), "a")
	first, second := base.With("b"), base.With("c")
	if !first.Has("b") || first.Has("c") || !second.Has("a") {
		t.Errorf("got %v and %v", first, second)
	}
}
