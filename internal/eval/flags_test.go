package eval_test

import (
	"testing"

	"github.com/tfmod/tfmod/internal/eval"
)

func TestEphemeralPassesOn(t *testing.T) {
	scope := eval.New(load(t, `
variable "token" {
  default   = "t"
  ephemeral = true
}
variable "password" {
  default   = "p"
  sensitive = true
}
ephemeral "t" "a" { name = "n" }
module "m" {
  source = "./m"
  in     = var.token
}
-- m/main.tf --
variable "in" {}
output "passed" { value = var.in }
output "declared" {
  value     = { a = 1 }
  ephemeral = true
}
`), eval.Options{}).Root
	for text, want := range map[string]bool{
		`var.token`: true, `nonsensitive(var.token)`: true, `var.token != "" ? { a = 1 } : {}`: true, `upper(var.token)`: true,
		`{ for k in ["a"] : k => k if var.token != "" }`: true, `toset([var.token])`: true, `length(var.token)`: true,
		`ephemeral.t.a.name`: true, `ephemeral.t.a.result`: true, `module.m.passed`: true, `module.m.declared.a`: true,
		`var.password`: false, `ephemeralasnull(var.token)`: false, `ephemeralasnull({ a = var.token })`: false, `[var.token, 1][1]`: false,
	} {
		if got := value(t, scope, text).Holds(eval.Ephemeral); got != want {
			t.Errorf("%s is ephemeral: %t", text, got)
		}
	}
	expect(t, scope, map[string]string{`ephemeralasnull({ a = var.token, b = 1 })`: `{"a":null,"b":1}`})
	if cause := eval.AsForEach(value(t, scope, `nonsensitive(module.m.declared)`)).Cause(); cause != "for_each is ephemeral" {
		t.Errorf("for_each takes it: %q", cause)
	}
}
