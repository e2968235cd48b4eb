package eval_test

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
)

const nested = `
variable "teams" { type = set(string) }
variable "on" { default = false }
locals { size = var.on ? 2 : 1 }
module "team" {
  source   = "./team"
  for_each = var.teams
  name     = each.key
  size     = local.size
}
module "remote" { source = "example/remote/null" }
-- team/main.tf --
variable "name" {}
variable "size" {}
resource "t" "a" {
  count = var.size
  name  = "${var.name}${count.index}"
  dynamic "rule" {
    for_each = [80]
    content { port = rule.value }
  }
  rule { port = 22 }
  lifecycle { create_before_destroy = true }
}
output "names" { value = t.a[*].name }
`

func teams() eval.Options {
	return eval.Options{Workspace: "prod", Variables: map[string]cty.Value{"teams": cty.TupleVal([]cty.Value{cty.StringVal("y"), cty.StringVal("x")})}}
}

func find(t *testing.T, w *eval.World, address string) *eval.Instance {
	t.Helper()
	path, err := addr.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return w.Find(path)
}

func TestModules(t *testing.T) {
	root := load(t, nested)
	w := eval.New(root, teams())
	expect(t, w.Root, map[string]string{
		`values(module.team)[*].names`: `[["x0"],["y0"]]`,
		`module.team["x"].other`:       "failure",
		`module.remote.anything`:       "unknown",
		`terraform.workspace`:          `"prod"`,
		`count.index`:                  "failure",
	})
	if scopes, unknown := w.Scopes(root.Children["team"]); len(scopes) != 2 || unknown != nil || scopes[1].Path.String() != `module.team["y"]` {
		t.Errorf("scopes: %v, %v", scopes, unknown)
	}
	instance := find(t, w, `module.team["y"].t.a[0]`)
	if names, rules := strings.Join(instance.ArgumentNames(), " "), show(instance.Argument("rule")); names != "name rule" || rules != `[{"port":80},{"port":22}]` {
		t.Errorf("arguments %s, rules %s", names, rules)
	}
	for _, address := range []string{`module.team["z"].t.a[0]`, `module.team["y"].t.a["0"]`, `module.team["y"].t.a[1]`, `module.team["y"].t.a`, `module.team[0]`, `module.remote.t.a`, `t.other`} {
		if find(t, w, address) != nil {
			t.Errorf("%s is found", address)
		}
	}
}

func TestMissingInputs(t *testing.T) {
	root := load(t, nested)
	w := eval.New(root, eval.Options{})
	scopes, unknown := w.Scopes(root.Children["team"])
	if len(scopes) != 0 || unknown == nil || unknown.Why() != (eval.Unknown{What: "var.teams, which has no value"}) {
		t.Errorf("scopes: %v, %v", scopes, unknown)
	}
	expect(t, w.Phantom(root.Children["team"]), map[string]string{`length(t.a)`: "1", `var.name`: "unknown"})
}

func TestForks(t *testing.T) {
	scope := eval.New(load(t, nested), teams()).Root
	altered := scope.Fork(func(_ *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		if leaf.Ref == (config.Ref{Kind: config.ToVariable, Name: "on"}) {
			return eval.Bool(true)
		}
		return v
	}, nil)
	guard, _ := syntax.Atom(parse(t, "var.on"))
	assumed := scope.Fork(nil, map[string]*eval.Value{guard: eval.Bool(true)})
	variant := scope.Variant(load(t, strings.Replace(nested, "? 2 : 1", "? 1 : 2", 1)).Module, func(config.Ref) *eval.Value { return nil })
	for _, fork := range []*eval.Scope{altered, altered.Fork(nil, nil), assumed, variant} {
		expect(t, fork, map[string]string{`module.team["x"].names`: `["x0","x1"]`})
	}
	expect(t, assumed, map[string]string{`!var.on`: "false"})
	expect(t, scope, map[string]string{`module.team["x"].names`: `["x0"]`})
}

func TestIdentityJoinsRenamedInstances(t *testing.T) {
	scope := eval.New(load(t, "resource \"t\" \"a\" {}\nresource \"t\" \"b\" {}"), eval.Options{Identity: func(*eval.Instance, uint64) uint64 { return 1 }}).Root
	if !eval.Same(value(t, scope, "t.a.id"), value(t, scope, "t.b.id")) {
		t.Error("one identity gives two symbols")
	}
}

const views = `
resource "t" "a" { name = "wanted" }
locals {
  name = t.a.name
  id   = t.a.id
}
data "t" "free" {}
data "t" "known" { name = local.name }
data "t" "direct" { name = t.a.name }
data "t" "computed" { name = local.id }
data "t" "chained" { name = data.t.computed.id }
data "t" "waits" { depends_on = [t.a] }
data "t" "ping" { name = data.t.pong.id }
data "t" "pong" { name = data.t.ping.id }
module "waits" {
  source     = "./m"
  depends_on = [t.a]
}
module "free" { source = "./m" }
-- m/main.tf --
data "t" "inner" {}
output "id" { value = data.t.inner.id }
`

func TestViews(t *testing.T) {
	stored, err := state.Parse("state", []byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"t","name":"a","instances":[
		{"attributes":{"id":"i","name":"stored","password":"p"},"sensitive_attributes":[[{"type":"get_attr","value":"password"}]]}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	root, objects := load(t, views), func(*eval.Instance) *state.Object { return stored.Resources[0].Objects[0] }
	with := eval.New(root, eval.Options{Objects: objects, WithState: true}).Root
	empty := eval.New(root, eval.Options{Objects: objects}).Root
	none := eval.New(root, eval.Options{}).Root
	for text, untilApply := range map[string]bool{
		"data.t.free.id": false, "data.t.known.id": false, "module.free.id": false, "data.t.ping.id": false,
		"t.a.id": true, "data.t.direct.id": true, "data.t.computed.id": true, "data.t.chained.id": true, "data.t.waits.id": true, "module.waits.id": true,
	} {
		expect(t, with, map[string]string{text: `"i"`})
		if v := value(t, empty, text); v.Known() == untilApply {
			t.Errorf("%s on an empty state: %s", text, show(v))
		}
		if v := value(t, none, text); v.Known() || v.Why().UntilApply != untilApply {
			t.Errorf("%s without objects: %+v", text, v.Why())
		}
	}
	expect(t, with, map[string]string{"t.a.name": `"stored"`, "issensitive(t.a.password)": "true", "can(t.a)": "true"})
	expect(t, empty, map[string]string{"t.a.name": `"wanted"`, "can(t.a)": "unknown"})
}

func TestExpansionsThatFail(t *testing.T) {
	for repeat, want := range map[string]string{
		`count = "2"`: "2", `count = sensitive(2)`: "2", `for_each = toset([])`: "0", `for_each = { a = sensitive(1) }`: "1",
		`count = -1`: "failure", `count = 1.5`: "failure", `count = null`: "failure", `count = length(t.a)`: "failure",
		`for_each = ["a"]`: "failure", `for_each = toset([1])`: "failure", `for_each = null`: "failure", `for_each = toset([sensitive("a")])`: "failure",
		`count = length(t.b.list)`: "unknown", `for_each = toset([t.b.id])`: "unknown",
	} {
		scope := eval.New(load(t, "resource \"t\" \"b\" {}\nresource \"t\" \"a\" { "+repeat+" }"), eval.Options{}).Root
		if got := show(value(t, scope, "length(t.a)")); got != want {
			t.Errorf("%s: %s, want %s", repeat, got, want)
		}
	}
}
