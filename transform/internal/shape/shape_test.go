package shape_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rewritetest"
)

const variables = `
variable "a" {
  type    = list(string)
  default = ["a1", "a2"]
}
variable "b" {
  type    = list(string)
  default = ["b1", "b2"]
}
variable "twice" {
  type    = list(string)
  default = ["t", "t", "u"]
}
variable "again" {
  type    = list(string)
  default = ["p", "q", "p"]
}
variable "sizes" { default = { x = 1, y = 2 } }
variable "numbered" { default = { "0" = "x", "1" = "y" } }
variable "n" { default = 2 }
variable "m" { default = 3 }
variable "on" { default = true }
locals {
  size    = length(var.a)
  rounds  = flatten([for zone in var.a : [for n in range(var.n) : zone]])
  pairs   = setproduct(terraform_data.first[*].id, var.b)
  ids     = concat(terraform_data.first[*].id, var.b)
  places  = [for i in range(var.n) : i % length(var.a)]
  firsts  = [for i in range(var.n) : var.b[i]]
  guarded = var.on ? terraform_data.first[*].id : []
}
resource "terraform_data" "first" {
  count            = length(var.a)
  triggers_replace = var.a[count.index]
}
`

func load(t *testing.T, repeat, value string) *rewritetest.Module {
	t.Helper()
	return rewritetest.Load(t, fmt.Sprintf("%sresource \"terraform_data\" \"x\" {\n  %s\n  triggers_replace = %s\n}\n", variables, repeat, value))
}

// source describes what the positions of terraform_data.x stand for.
func source(m *rewritetest.Module) string {
	for _, f := range m.Families {
		for _, member := range f.Members {
			if choice := m.Choose(f); member.Block.Addr.Name == "x" && choice != nil {
				return choice.Source.Describe(func(e hclgen.Expr) string { return hclgen.Text(m.Module, e) })
			}
		}
	}
	for _, loose := range m.Loose {
		if loose.Reason != nil {
			return loose.Reason.Code
		}
	}
	return "none"
}

// Each source must give a rewrite that is proven in every style.
func TestShapes(t *testing.T) {
	for _, c := range []struct{ name, repeat, value, want string }{
		{"list", "count = length(var.b)", "element(var.b, count.index)", "var.b"},
		{"list behind a local and a guard", "count = var.on ? local.size : 0", "var.a[count.index]", "var.a"},
		{"map", "count = length(var.sizes)", "keys(var.sizes)[count.index]", "keys(var.sizes)"},
		{"numbered map", "count = length(var.numbered)", "var.numbered[count.index]", "var.numbered"},
		{"index-keyed", "for_each = { for i, v in var.b : i => v }", "each.value", "var.b"},
		{"repetitions", "count = length(local.rounds)", "local.rounds[count.index]", "local.rounds"},
		{"setproduct", "count = length(local.pairs)", "[local.pairs[count.index][0], local.pairs[count.index][1]]", "var.a × var.b"},
		{"concat with a block", "count = length(local.ids)", "local.ids[count.index]", "var.a + var.b"},
		{"sum", "count = length(var.a) + length(var.b)", "count.index < length(var.a) ? var.a[count.index] : var.b[count.index - length(var.a)]", "var.a + var.b"},
		{"one and a list", "count = 1 + length(var.b)", `count.index == 0 ? "apex" : var.b[count.index - 1]`, "1 + var.b"},
		{"a list and one", "count = 1 + length(var.b)", `try(var.b[count.index], "rest")`, "var.b + 1"},
		{"a list and a switch", "count = length(var.b) + (var.on ? 1 : 0)", `count.index < length(var.b) ? var.b[count.index] : "rest"`, "var.b + range(var.on ? 1 : 0)"},
		{"a spare", "count = length(var.b) + 1", "element(var.b, count.index)", "no-source"},
		{"longest", "count = max(length(var.a), length(var.b))", `[try(var.a[count.index], ""), try(var.b[count.index], "")]`, "var.a, and past its end var.b"},
		{"product", "count = length(var.a) * length(var.b)", "[var.a[floor(count.index / length(var.b))], var.b[count.index % length(var.b)]]", "var.a × var.b"},
		{"product of numbers", "count = var.n * var.m", "[floor(count.index / var.m), count.index % var.m]", "range(var.n) × range(var.m)"},
		{"product by ceil", "count = length(var.a) * length(var.b)", "[element(var.a, ceil(count.index / length(var.b))), element(var.b, count.index)]", "var.a × var.b"},
		{"prefix", "count = var.n", "var.b[count.index]", "slice(var.b, 0, var.n)"},
		{"side by side", "count = length(var.twice)", "[var.twice[count.index], var.again[count.index]]", "var.twice beside var.again"},
		{"branches", "count = var.on ? length(var.b) : 1", `var.on ? var.b[count.index] : "all"`, "var.b"},
		{"branches that both read the list", "count = var.on ? length(var.b) : 1", "element(var.b, count.index)", "slice(var.b, 0, var.on ? length(var.b) : 1)"},
		{"branches read through the condition", "count = var.on ? 1 : length(var.b)", "element(var.b, var.on ? 0 : count.index)", "var.b"},
		{"three branches", "count = !var.on ? 1 : var.n > 1 ? length(var.b) : length(var.a)", "element(var.b, !var.on ? 0 : count.index)", "var.b or var.a"},
		{"either list", "count = var.on ? length(var.a) : length(var.b)", "var.on ? var.a[count.index] : var.b[count.index]", "var.a or var.b"},
		{"switch", "count = var.on ? 1 : 0", "var.a[count.index]", "none"},
		{"number", "count = var.n", "count.index", "none"},
		{"pool with a table", "count = var.n", "local.places[count.index]", "none"},
		{"pool counted by its table", "count = length(local.places)", "local.places[count.index]", "none"},
		{"items taken by a counter", "count = length(local.firsts)", "local.firsts[count.index]", "local.firsts"},
		{"real keys", "for_each = toset(var.b)", "each.key", "none"},
		{"difference", "count = length(var.a) * 3 - length(var.b)", "element(var.a, count.index)", "no-source"},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := load(t, c.repeat, c.value)
			if got := source(m); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
			for _, style := range []rewrite.Style{rewrite.ByItem, rewrite.ByPosition, rewrite.General} {
				m.Proven(t, style)
			}
		})
	}
}

func TestSiblingBehindAGuardedLocal(t *testing.T) {
	const byKey = "triggers_replace = terraform_data.first[each.key].id"
	for count, want := range map[string]bool{"count = var.on ? local.size : 0": true, "count = local.size": false} {
		if got := load(t, count, "local.guarded[count.index]").Proven(t, rewrite.ByItem); strings.Contains(got, byKey) != want {
			t.Errorf("with %s:\n%s", count, got)
		}
	}
}

func TestReadsWithoutThePosition(t *testing.T) {
	const hosts = `
variable "x" {
  type    = list(object({ name = string, mac = string }))
  default = [{ name = "x1", mac = "01" }]
}
variable "y" {
  type    = list(object({ name = string, mac = %s }))
  default = [{ name = "y1", mac = "02" }]
}
resource "terraform_data" "host" {
  count            = length(var.x) + length(var.y)
  triggers_replace = { name = concat(var.x.*.name, var.y.*.name)[count.index] }
  input            = concat(var.x.*.mac, var.y.*.mac)[count.index]
}
`
	for macType, want := range map[string]bool{"string": true, "number": false} {
		if got := rewritetest.Load(t, fmt.Sprintf(hosts, macType)).Proven(t, rewrite.ByItem); strings.Contains(got, "= each.value.mac") != want {
			t.Errorf("with %s:\n%s", macType, got)
		}
	}
	for list, want := range map[string]bool{"[for f in terraform_data.first : f.id]": true, "[for f in terraform_data.first : upper(f.id)]": false} {
		if got := load(t, "count = local.size", list+"[count.index]").Proven(t, rewrite.ByItem); strings.Contains(got, "first[each.key].id") != want {
			t.Errorf("with %s:\n%s", list, got)
		}
	}
}
