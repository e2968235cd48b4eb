package trial

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/syntax"
)

func rootOf(t *testing.T, src string) *eval.Scope {
	t.Helper()
	return eval.New(matchtest.Load(t, map[string]string{"main.tf": src}), eval.Options{}).Root
}

func parse(t *testing.T, text string) syntax.Expr {
	t.Helper()
	snippet, err := syntax.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return snippet.Expr
}

func textOf(t *testing.T, scope *eval.Scope, expression string) string {
	t.Helper()
	text, _ := scope.Eval(parse(t, expression)).Text()
	return text
}

func TestPerturbedVariesInputsAndNotWhatIsComputedFromThem(t *testing.T) {
	scope := rootOf(t, `
variable "names" { default = ["a", "b"] }
variable "on"    { default = true }
locals { upper = [for name in var.names : upper(name)] }`)
	got := map[string]string{}
	for _, trial := range Perturbed(scope, []config.Ref{{Kind: config.ToVariable, Name: "on"}}) {
		got[trial.Name] = textOf(t, trial.Scope, `"${join(",", local.upper)} ${var.on}"`)
	}
	for name, want := range map[string]string{
		"when the lists are reversed": "B,A true",
		"when the lists are longer":   "B-Z,A,B true",
		"when the lists are shorter":  "B true",
		"when the lists are empty":    " true",
		"when var.on is switched":     "A,B false",
	} {
		if got[name] != want {
			t.Errorf("%s: got %q, want %q", name, got[name], want)
		}
	}
	if got := textOf(t, PastTen(scope).Scope, "length(distinct(var.names)) > 10"); got != "true" {
		t.Error("PastTen gives no more than ten different items")
	}
}

func TestSamples(t *testing.T) {
	scope := rootOf(t, `
variable "given"    { default = ["a"] }
variable "empty"    { default = [] }
variable "missing"  { type = list(string) }
variable "replicas" { type = string }
resource "terraform_data" "a" { count = var.replicas }`)
	for _, c := range []struct{ expression, supplied, filled string }{
		{`join(",", var.given)`, "a", "a"},
		{"length(var.missing) > 1", "true", "true"},
		{"length(var.empty) > 1", "false", "true"},
	} {
		if supplied, filled := textOf(t, Supplied(scope), c.expression), textOf(t, Filled(scope, nil), c.expression); supplied != c.supplied || filled != c.filled {
			t.Errorf("%s: supplied %q, filled %q", c.expression, supplied, filled)
		}
	}
	if got := textOf(t, Supplied(scope), "length(terraform_data.a)"); got != "2" {
		t.Errorf("a string that is a count gives %q instances", got)
	}
}

func TestNeeded(t *testing.T) {
	for repetition, want := range map[string]string{
		"count = length(var.names)":                       "map[]",
		"count = var.a && !var.b ? length(var.names) : 0": "map[var.a:true var.b:false]",
		"count = var.a ? 0 : length(var.names)":           "map[var.a:false]",
		"for_each = toset(local.kept)":                    "map[var.b:true]",
	} {
		scope := rootOf(t, "locals { kept = [for name in var.names : name if var.b] }\nresource \"terraform_data\" \"a\" { "+repetition+" }")
		if got := fmt.Sprint(Needed(ModuleInstances{{Scope: scope}}, scope.Tree.Module.Ordered[0])); got != want {
			t.Errorf("%s: got %s, want %s", repetition, got, want)
		}
	}
}

func TestOracleAsksEveryInstance(t *testing.T) {
	oracle := &Oracle{}
	for _, values := range []string{`false, ["a"], ["x"]`, `false, { a = 1, b = 2 }, ["x", "y"]`} {
		src := "locals {\n all = [" + values + "]\n" + strings.Join([]string{"on = local.all[0]", "items = local.all[1]", "sizes = local.all[2]"}, "\n") + "\n}"
		oracle.Instances = append(oracle.Instances, ModuleInstance{Scope: rootOf(t, src)})
	}
	on, items, sizes := parse(t, "local.on"), parse(t, "local.items"), parse(t, "local.sizes")
	for claim, holds := range map[string]bool{
		"the switch is never on":            oracle.Never(on, true) && !oracle.Never(on, false),
		"an unknown condition may be true":  !oracle.Never(parse(t, "var.unknown"), true),
		"only the items are a list and map": oracle.Mixed(items) && !oracle.Mixed(sizes),
		"lengths agree in every instance":   oracle.SameLength(items, sizes) && !oracle.SameLength(items, parse(t, `["a"]`)),
	} {
		if !holds {
			t.Error("it does not find that", claim)
		}
	}
}
