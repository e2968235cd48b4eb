package hazard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/hazard"
)

// Both networks have a subnet "web".
const networks = `
variable "nets" { default = { a = { id = "1", subnets = ["web"] }, b = { id = "2", subnets = ["web"] } } }
locals {
  pairs = flatten([for net, n in var.nets : [for s in n.subnets : { net = net, name = s, key = "${net}/${s}" }]])
  named = { for p in local.pairs : p.name => p }
}
resource "terraform_data" "subnet" { for_each = %s }
`

func TestAccidentalKey(t *testing.T) {
	for forEach, cause := range map[string]string{
		`{ for p in local.pairs : p.name => p }`:                                            "leaves out the loop variable n,",
		`{ for p in local.pairs : "x-${lower(p["net"])}" => p }`:                            "leaves out the loop variable s,",
		`true ? merge(local.named, {}) : {}`:                                                "the plan fails",
		`{ for k, p in local.named : k => p if p.net != "" }`:                               "the plan fails",
		`{ for p in concat(local.pairs, []) : p.name => p }`:                                "the plan fails",
		`{ for p in setproduct(keys(var.nets), ["x", "y"]) : p[0] => p }`:                   "p[1] of the product",
		`merge([for net, n in var.nets : { for s in n.subnets : s => net }]...)`:            "silently keeps only the last",
		`merge(flatten([for net, n in var.nets : [{ for s in n.subnets : s => net }]])...)`: "silently keeps only the last",

		`{ for p in local.pairs : p.key => p }`:                                                                                            silent,
		`{ for p in local.pairs : "${p.net}.${p.name}" => p }`:                                                                             silent,
		`{ for p in local.pairs : jsonencode(p) => p }`:                                                                                    silent,
		`{ for p in local.pairs : p.name => p... }`:                                                                                        silent,
		`{ for i, p in local.pairs : "${p.name}${i}" => p }`:                                                                               silent,
		`{ for p in local.pairs : p.name => p if p.net == "a" }`:                                                                           silent,
		`{ for net, n in var.nets : net => local.named }`:                                                                                  silent,
		`{ for p in setproduct(keys(var.nets), ["x"]) : p[0] => p }`:                                                                       silent,
		`{ for p in setproduct(keys(var.nets), ["x", "y"]) : join("-", p) => p }`:                                                          silent,
		`merge([for net, n in var.nets : { for s in n.subnets : "${net}${s}" => s }]...)`:                                                  silent,
		`merge([for n in var.nets : { for s in n.subnets : s => upper(s) }]...)`:                                                           silent,
		`merge([for net, n in var.nets : { for s in n.subnets : s.id => net }]...)`:                                                        silent,
		`{ for p in flatten([for net, n in var.nets : [for s in var.all : { net = net, name = s.name } if s.net == net]]) : p.name => p }`: silent,
		`{ for p in flatten([for net, n in var.nets : [for s in [upper(net)] : { net = net, name = s }]]) : p.net => p }`:                  silent,
	} {
		t.Run(forEach, func(t *testing.T) {
			expect(t, hazard.Check(load(t, write(t, fmt.Sprintf(networks, forEach)))), "accidental-key", cause)
		})
	}
}

func TestAccidentalKeyIsReportedOnceWhereItIsMade(t *testing.T) {
	src := fmt.Sprintf(networks, "local.named") + "module \"m\" {\n source = \"./m\"\n all = local.named\n}\n" + child + "variable \"all\" {}\nresource \"t\" \"a\" { for_each = var.all }"
	for _, src := range []string{src, strings.Replace(src, "resource", "# tfmod:ignore\nresource", 1)} {
		if hazards := hazard.Check(load(t, write(t, src))); len(hazards) != 1 || hazards[0].At.Line != 5 {
			t.Errorf("%+v", hazards)
		}
	}
}

func TestAccidentalKeysCollideInTofu(t *testing.T) {
	t.Parallel()
	plain := strings.Replace(networks, "  named = ", "  # ", 1)
	for forEach, want := range map[string]string{
		`{ for p in local.pairs : p.name => p }`:                                 "Duplicate object key",
		`merge([for net, n in var.nets : { for s in n.subnets : s => net }]...)`: "1 to add",
		`{ for p in local.pairs : p.key => p }`:                                  "2 to add",
	} {
		if out, _ := tryTofu(t, write(t, fmt.Sprintf(plain, forEach)), "plan"); !strings.Contains(out, want) {
			t.Errorf("%s: want %q in\n%s", forEach, want, out)
		}
	}
}
