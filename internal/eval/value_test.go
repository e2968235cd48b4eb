package eval_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/eval"
)

const symbols = `
variable "given" {}
variable "n" {}
variable "secret" {
  default   = "hush"
  sensitive = true
}
locals { names = ["b", "a"] }
resource "t" "a" {
  count = 2
  name  = "twin"
}
resource "t" "k" {
  for_each = { for i, name in local.names : i => name }
}
resource "t" "named" {
  for_each = toset(local.names)
}
`

func TestSame(t *testing.T) {
	scope := eval.New(load(t, symbols), eval.Options{}).Root
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`t.a[0].id`, `t.a[*].id[0]`, false},
		{`t.a[0].id`, `t.a.*.id[0]`, true},
		{`t.a[0].id`, `element(t.a[*].id, 2)`, true},
		{`t.a[0].id`, `t.a[0]["id"]`, true},
		{`t.a[0].id`, `t.a[1].id`, false},
		{`t.a[0].id`, `t.a[0].arn`, false},
		{`t.a[0].name`, `t.a[1].name`, false},
		{`t.a[0].name`, `"twin"`, true},
		{`t.a[*].id`, `[for a in t.a : a.id]`, true},
		{`t.a[*].id`, `tolist(t.a[*].id)`, false},
		{`t.a[*].id`, `reverse(t.a[*].id)`, false},
		{`values(t.named)[*].id`, `[for n in local.names : t.named[n].id]`, false},
		{`t.a[var.n].id`, `t.a.*.id[var.n]`, true},
		{`t.a[var.n].id`, `element(t.a.*.id, var.n)`, false},
		{`t.named[local.names[var.n]].id`, `[t.named["b"].id, t.named["a"].id][var.n]`, true},
		{`upper(var.given)`, `upper((var.given))`, true},
		{`upper(var.given)`, `lower(var.given)`, false},
		{`upper(var.given)`, `upper(var.n)`, false},
		{`var.n - 1`, `1 - var.n`, false},
		{`var.n < 1`, `var.n > 1`, false},
		{`"a${var.given}"`, `"b${var.given}"`, false},
		{`var.given ? 1 : 2`, `var.given ? 2 : 1`, false},
		{`try(var.given.a, 1)`, `try(var.given.a, 2)`, false},
		{`[for v in var.given : v.a]`, `[for w in var.given : w.a]`, true},
		{`[for v in var.given : v.a]`, `[for v in var.given : v.a if v.b]`, false},
		{`[for v in var.given : [for w in var.given : v]]`, `[for v in var.given : [for w in var.given : w]]`, false},
		{`[for v in var.given : [for w in var.n : [v, w]]]`, `[for v in var.given : [for w in var.n : [w, v]]]`, false},
		{`var.given[*].a`, `var.given[*].b`, false},
		{`provider::p::f(1)`, `provider::p::f(2)`, false},
		{`1`, `"1"`, false},
		{`true`, `"true"`, false},
		{`1`, `1.0`, true},
		{`{ a = 1 }`, `tomap({ a = 1 })`, false},
		{`{ a = 1 }`, `{ b = 1 }`, false},
		{`"hush"`, `var.secret`, false},
		{`["hush"]`, `[var.secret]`, false},
		{`null`, `local.names[9]`, false},
	} {
		a, b := value(t, scope, c.a), value(t, scope, c.b)
		if eval.Same(a, b) != c.same || eval.Same(b, a) != c.same {
			t.Errorf("Same(%s, %s) is not %t", c.a, c.b, c.same)
		}
	}
}

func TestPositionalFlags(t *testing.T) {
	scope := eval.New(load(t, symbols), eval.Options{}).Root
	for text, want := range map[string]bool{
		`{ for i, n in local.names : i => n }`:                                           true,
		`{ for i, n in local.names : "${n}-${i + 1}" => n }`:                             true,
		`{ for i, n in local.names : format("%02d", i) => n }`:                           true,
		`{ for i, n in local.names : join("-", [n, i]) => n }`:                           true,
		`{ for n in local.names : index(local.names, n) => n }`:                          true,
		`{ for i in range(length(local.names)) : i => 1 }`:                               true,
		`zipmap(range(length(local.names)), local.names)`:                                true,
		`{ for d in flatten([for i, n in local.names : [{ k = "d${i}" }]]) : d.k => d }`: true,
		`{ for k, v in t.k : k => v }`:                                                   true,
		`merge({ a = 1 }, { for i, n in local.names : i => n })`:                         true,
		`tomap({ for i, n in local.names : i => n })`:                                    true,
		`toset([for i, n in local.names : tostring(i)])`:                                 true,
		`toset(keys(t.k))`:                                           true,
		`{ for i, n in local.names : n => i }`:                       false,
		`{ for i, n in local.names : local.names[i] => n }`:          false,
		`{ for i, n in local.names : element(local.names, i) => n }`: false,
		`{ for i, n in local.names : n => n if i > 0 }`:              false,
		`{ for i, n in toset(local.names) : i => n }`:                false,
		`{ for i in range(3) : i => 1 }`:                             false,
		`{ for i, n in range(3) : i => 1 }`:                          false,
		`{ for k, v in t.named : k => v }`:                           false,
		`{ "0" = "a", "1" = "b" }`:                                   false,
	} {
		keyed := eval.AsForEach(value(t, scope, text))
		if !keyed.IsMapping() || keyed.Has(eval.PositionalKeys) != want {
			t.Errorf("%s: kind %d, want positional keys: %t", text, keyed.Kind(), want)
		}
	}
}

func TestFailuresHoldNoValue(t *testing.T) {
	scope := eval.New(load(t, symbols), eval.Options{}).Root
	for _, text := range []string{`tonumber(var.secret)`, `var.secret + 1`, `{}[var.secret]`, `{ for s in [1, 2] : var.secret => s }`, `file(var.secret)`} {
		if v := value(t, scope, text); !v.Failed() || strings.Contains(v.Cause(), "hush") {
			t.Errorf("%s: %q", text, v.Cause())
		}
	}
}

func TestSamples(t *testing.T) {
	item := cty.Object(map[string]cty.Type{"name": cty.String, "on": cty.Bool})
	env := eval.New(load(t, ""), eval.Options{}).Root.Env().With("any", eval.Sample("s")).
		With("list", eval.SampleOf(cty.List(item), "l")).With("map", eval.SampleOf(cty.Map(cty.String), "m"))
	for text, want := range map[string]string{
		`list[*].name`:                        `["l-m-name","l-x-name","l-c-name"]`,
		`list[0].on`:                          `true`,
		`list[0].other`:                       "failure",
		`length(map)`:                         `3`,
		`map.other`:                           `"m-other"`,
		`merge(map, { a = 1 }).other`:         `"m-other"`,
		`any.a.b`:                             `"s-a-b"`,
		`lookup(any, "a", 1)`:                 `"s-a"`,
		`[for v in any : v.name]`:             `["s-m-name","s-x-name","s-c-name"]`,
		`any[*].name`:                         `["s-m-name","s-x-name","s-c-name"]`,
		`length(keys(any))`:                   `3`,
		`length(toset(any))`:                  `3`,
		`any[1] == element(any, 1)`:           `true`,
		`any[1].name == any.*.name[1]`:        `true`,
		`any[keys(any)[0]] == values(any)[0]`: `true`,
		`upper(any)`:                          `"S"`,
		`any + 1`:                             "unknown",
		`cidrsubnet(list[0].name, 8, 1)`:      "unknown",
		`["a"][list[0].name]`:                 "unknown",
		`{ a = 1 }[list[0].name]`:             "unknown",
		`length(true ? any : [])`:             `3`,
		`length(flatten([for v in any : [for w in v.ws : w]]))`: `9`,
	} {
		if got := show(env.Eval(parse(t, text))); got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}
