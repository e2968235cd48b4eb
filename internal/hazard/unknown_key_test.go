package hazard_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/hazard"
)

const sources = `
resource "terraform_data" "one" { input = "x" }
resource "terraform_data" "many" {
  for_each = toset(["a", "b"])
  input    = each.key
}
locals { ids = values(terraform_data.many)[*].id }
module "m" {
  source = "./m"
  ids    = %s
}
resource "terraform_data" "user" { for_each = %s }
-- m/main.tf --
variable "ids" { type = list(string) }
resource "terraform_data" "inner" { for_each = toset(var.ids) }
resource "terraform_data" "made" {}
output "id" { value = terraform_data.made.id }
`

// A plan on an empty state fails exactly where there is a hazard.
func TestUnknownKeyAgainstTofu(t *testing.T) {
	for _, c := range []struct{ ids, forEach, cause string }{
		{`[]`, `toset(local.ids)`, "terraform_data.many.id"},
		{`[]`, `{ for r in terraform_data.many : r.id => r }`, "terraform_data.many.id"},
		{`[]`, `{ "x-${terraform_data.one.id}" = 1 }`, "terraform_data.one.id"},
		{`[]`, `toset(split(",", terraform_data.one.output))`, "terraform_data.one.output"},
		{`[]`, `{ for v in terraform_data.one.output : v => v }`, "terraform_data.one.output"},
		{`[]`, `merge({ a = 1 }, zipmap(local.ids, [1, 2]))`, "terraform_data.many.id"},
		{`[]`, `toset([module.m.id])`, "module.m.terraform_data.made.id"},
		{`local.ids`, `{}`, "terraform_data.many.id"},

		{`[]`, `terraform_data.many`, silent},
		{`[]`, `{ for k, r in terraform_data.many : k => r.id }`, silent},
		{`[]`, `{ for r in terraform_data.many : r.input => r.id }`, silent},
		{`[]`, `{ for i, id in local.ids : i => id }`, silent},
		{`[]`, `{ for i, id in sort(local.ids) : i => id }`, silent},
		{`[]`, `{ for i, id in formatlist("%s/*", local.ids) : i => id }`, silent},
		{`[]`, `{ for k, r in terraform_data.many : k => r if r.id != null }`, silent},
		{`[]`, `{ a = module.m.id }`, silent},
		{`keys(terraform_data.many)`, `{}`, silent},
	} {
		t.Run(c.ids+" "+c.forEach, func(t *testing.T) {
			t.Parallel()
			dir := write(t, fmt.Sprintf(sources, c.ids, c.forEach))
			expect(t, hazard.Check(load(t, dir)), "unknown-key", c.cause)
			tofu(t, dir, "get")
			if out, err := tryTofu(t, dir, "plan"); (err != nil) != (c.cause != silent) || err != nil && !strings.Contains(out, "Invalid for_each argument") {
				t.Errorf("plan: %v\n%s", err, out)
			}
		})
	}
}

func TestUnknownKey(t *testing.T) {
	const (
		subnets = "resource \"subnet\" \"s\" {\n for_each = toset(var.names)\n name = each.key\n}\n"
		byID    = "resource \"route\" \"r\" { for_each = toset(values(subnet.s)[*].id) }\n"
	)
	keyed := func(e string) string { return "resource \"route\" \"r\" { for_each = " + e + " }\n" }
	for name, c := range map[string]struct{ src, cause string }{
		"required variable": {"variable \"names\" {}\n" + subnets + byID, "subnet.s.id"},
		"empty default":     {"variable \"names\" {\n type = list(string)\n default = []\n}\n" + subnets + byID, "subnet.s.id"},
		"deferred data":     {vpc + "data \"subnets\" \"d\" { vpc = vpc.main.id }\n" + keyed("toset(data.subnets.d.ids)"), "data.subnets.d.ids"},
		"loop over data":    {vpc + zone + keyed(`{ for z in data.zone.z.names : "${z}-${vpc.main.id}" => z }`), "vpc.main.id"},

		"argument":           {"variable \"names\" {}\n" + subnets + keyed("{ for s in subnet.s : s.name => s.id }"), silent},
		"data read in plan":  {vpc + zone + keyed("{ for z in data.zone.z.names : z => vpc.main.id }"), silent},
		"provider plans it":  {vpc + keyed("{ for o in vpc.main.domain_validation_options : o.domain_name => o }"), silent},
		"nested block":       {"resource \"vpc\" \"main\" {\n range { name = \"a\" }\n}\n" + keyed("{ for r in vpc.main.range : r.name => r }"), silent},
		"module not present": {"module \"m\" { source = \"x/y/z\" }\n" + keyed("toset(module.m.ids)"), silent},
		"ignored by hand":    {"variable \"names\" {}\n" + subnets + "// tfmod:ignore\n" + byID, silent},
		"cycle":              {vpc + "locals {\n a = [local.b, vpc.main.id]\n b = local.a\n}\n" + keyed("toset(local.a)"), silent},
	} {
		t.Run(name, func(t *testing.T) { expect(t, hazard.Check(load(t, write(t, c.src))), "unknown-key", c.cause) })
	}
}
