package config

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestCycle(t *testing.T) {
	const child = `
variable "in" {}
output "echo" { value = var.in }
output "free" { value = 1 }`
	feedBack := func(argument, value string) string {
		return fmt.Sprintf("module \"m\" {\nsource = \"./m\"\n%s = local.l\n}\nlocals { l = %s }", argument, value)
	}
	resource := func(body string) string { return "resource \"t\" \"a\" {\n" + body + "\n}\nlocals { l = t.a.id }" }
	for name, c := range map[string]struct{ src, want string }{
		"locals":                {"locals {\na = local.b\nb = local.a\nc = local.a\n}", "local.a local.b"},
		"a local and itself":    {"locals { a = local.a }", "local.a"},
		"a diamond":             {"locals {\na = [local.b, local.c]\nb = local.d\nc = local.d\nd = 1\n}", ""},
		"a loop variable":       {"locals { a = [for local in [] : local.a] }", ""},
		"for_each":              {resource("for_each = local.l"), "local.l t.a"},
		"a nested block":        {resource("rule { a = local.l }"), "local.l t.a"},
		"ignore_changes":        {resource("lifecycle { ignore_changes = [local.l] }"), ""},
		"its own provisioner":   {resource(`provisioner "p" { a = t.a.id }`), ""},
		"an unrelated output":   {feedBack("in", `module.m.free`), ""},
		"a literal key":         {feedBack("in", `module.m["k"].free`), ""},
		"a related output":      {feedBack("in", `module.m.echo`), "local.l module.m.output.echo module.m.var.in"},
		"a computed key":        {feedBack("in", `module.m[var.k].free`), "local.l module.m module.m.var.in"},
		"a splat":               {feedBack("in", `module.m[*].free`), "local.l module.m module.m.var.in"},
		"the call's count":      {feedBack("count", `module.m[0].free`), "local.l module.m module.m.output.free"},
		"the call's depends_on": {feedBack("depends_on", `module.m.free`), "local.l module.m module.m.output.free"},
	} {
		var got []string
		for _, node := range new(Graph).Cycle(files{"main.tf": c.src, "m/main.tf": child}.tree(t)) {
			got = append(got, node.String())
		}
		if slices.Sort(got); strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestReachFollowsLocalsAndCounts(t *testing.T) {
	m := files{"main.tf": `
locals {
  start = [local["next"], count.index, path.module, module.m.out]
  next  = [local.start, data.t.a[0].id]
}
data "t" "a" {
  count = var.n
  name  = var.unreached
}`}.module(t)
	var got []string
	for _, ref := range m.Reach(m.Locals["start"].Expr) {
		got = append(got, ref.String())
	}
	expect(t, got, "local.next", "local.start", "module.m", "data.t.a", "var.n")
}
