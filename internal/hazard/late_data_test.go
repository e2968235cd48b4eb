package hazard_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/tfmod/tfmod/internal/hazard"
)

const (
	vpc    = "resource \"vpc\" \"main\" { name = \"main\" }\n"
	waits  = "module \"m\" {\n source = \"./m\"\n depends_on = [vpc.main]\n}\n"
	child  = "-- m/main.tf --\n"
	zone   = "data \"zone\" \"z\" {}\n"
	server = "resource \"server\" \"s\" { zone = data.zone.z.id }\n"
)

func TestModuleDependsOn(t *testing.T) {
	switched := "variable \"on\" { default = false }\ndata \"zone\" \"z\" { count = var.on ? 1 : 0 }\nresource \"server\" \"s\" { zone = one(data.zone.z[*].id) }\n"
	for name, c := range map[string]struct{ src, cause string }{
		"direct":         {vpc + waits + child + zone + server, "vpc.main has a pending change, depends_on leaves module.m.data.zone.z to be read during apply; zone of module.m.server.s"},
		"deeper":         {vpc + waits + child + "module \"n\" { source = \"./n\" }\n-- m/n/main.tf --\n" + zone + server, "module.m.module.n.data.zone.z"},
		"through output": {vpc + waits + "resource \"server\" \"s\" { zone = module.m.id }\n" + child + zone + `output "id" { value = data.zone.z.id }`, "zone of server.s"},
		"nested block":   {vpc + waits + child + zone + "locals { id = data.zone.z.id }\nresource \"server\" \"s\" {\n disk { zone = local.id }\n}", "disk of"},
		"through each":   {vpc + waits + child + zone + "resource \"server\" \"s\" {\n for_each = { a = data.zone.z.id }\n zone = each.value\n}", "zone of"},
		"remote module":  {"module \"net\" { source = \"x/y/z\" }\n" + strings.Replace(waits, "vpc.main", "module.net", 1) + child + zone + server, "while module.net"},
		"switched on":    {vpc + strings.Replace(waits, "}", " on = true\n}", 1) + child + switched, "data.zone.z"},

		"switched off":    {vpc + waits + child + switched, silent},
		"call is off":     {vpc + strings.Replace(waits, "}", " count = 0\n}", 1) + child + zone + server, silent},
		"no depends_on":   {vpc + "module \"m\" { source = \"./m\" }\n" + child + zone + server, silent},
		"no data":         {vpc + waits + child + `resource "server" "s" {}`, silent},
		"unused":          {vpc + waits + child + zone + `output "id" { value = data.zone.z.id }`, silent},
		"only tags":       {vpc + waits + child + zone + `resource "server" "s" { tags = { zone = data.zone.z.id } }`, silent},
		"only a policy":   {vpc + waits + child + zone + `resource "role" "r" { assume_role_policy = data.zone.z.json }`, silent},
		"other field":     {vpc + waits + child + zone + "locals { all = { a = data.zone.z.id, b = 1 } }\nresource \"server\" \"s\" { size = local.all.b }", silent},
		"ignore_changes":  {vpc + waits + child + zone + "resource \"server\" \"s\" {\n zone = data.zone.z.id\n lifecycle { ignore_changes = [zone] }\n}", silent},
		"waits for data":  {"data \"vpc\" \"main\" {}\n" + strings.Replace(waits, "vpc", "data.vpc", 1) + child + zone + server, silent},
		"not installed":   {vpc + strings.Replace(waits, "./m", "x/y/z", 1), silent},
		"ignored by hand": {vpc + "# tfmod:ignore the network never changes\n" + waits + child + zone + server, silent},
	} {
		t.Run(name, func(t *testing.T) { expect(t, hazard.Check(load(t, write(t, c.src))), "module-depends-on", c.cause) })
	}
}

func TestDataReadsBack(t *testing.T) {
	uses := "resource \"server\" \"s\" { vpc = data.vpc.d.id }\n"
	data := func(body string) string { return "data \"vpc\" \"d\" {\n" + body + "\n}\n" }
	for name, c := range map[string]struct{ src, cause string }{
		"same type":  {vpc + data("name = vpc.main.name") + uses, "while vpc.main has a pending change, this is read during apply; vpc of server.s"},
		"depends_on": {vpc + data("depends_on = [vpc.main]") + uses, "while vpc.main"},
		"other type": {vpc + "data \"zone\" \"z\" {\n filter { values = [vpc.main.id] }\n}\n" + server, "zone of server.s"},
		"by name":    {vpc + data(`name = "main"`) + uses, "looks up vpc.main without waiting"},
		"chain":      {vpc + data("name = vpc.main.name") + "data \"zone\" \"z\" { vpc = data.vpc.d.id }\n" + server, "zone of server.s"},
		"to a child": {vpc + data("name = vpc.main.name") + "module \"m\" {\n source = \"./m\"\n id = data.vpc.d.id\n}\n" + child + "variable \"id\" {}\nresource \"server\" \"s\" { vpc = var.id }", "vpc of module.m.server.s"},

		"another name":      {vpc + data(`name = "other"`) + uses, silent},
		"another provider":  {vpc + data("name = \"main\"\nprovider = p.west") + uses, silent},
		"through a local":   {vpc + "locals { id = vpc.main.id }\n" + data("id = local.id") + uses, silent},
		"only an output":    {vpc + data("name = vpc.main.name") + `output "id" { value = data.vpc.d.id }`, silent},
		"policy document":   {vpc + data("arn = vpc.main.arn") + `resource "policy" "p" { policy = data.vpc.d.json }`, silent},
		"check block":       {vpc + "check \"c\" {\n" + data("name = vpc.main.name") + "}\n", silent},
		"create or look up": {"resource \"vpc\" \"main\" {\n count = var.on ? 1 : 0\n name = \"main\"\n}\n" + data("count = var.on ? 0 : 1\nname = \"main\"") + `resource "server" "s" { vpc = data.vpc.d[0].id }`, silent},
		"ignored by hand":   {vpc + data("# tfmod:ignore\nname = vpc.main.name") + uses, silent},
		"ladder of waits": {`variable "tries" { default = 2 }
resource "wait" "first" { count = var.tries > 0 ? 1 : 0 }
resource "wait" "second" {
  count      = var.tries > 1 ? 1 : 0
  after      = wait.first[0].id
  depends_on = [wait.first]
}`, silent},
	} {
		t.Run(name, func(t *testing.T) { expect(t, hazard.Check(load(t, write(t, c.src))), "data-reads-back", c.cause) })
	}
}

func TestInstalledModulesAreSeenButNotReported(t *testing.T) {
	installed := "-- .terraform/modules/modules.json --\n{\"Modules\":[{\"Key\":\"m\",\"Dir\":\"m\"}]}\n" + child + vpc + "data \"zone\" \"z\" { vpc = vpc.main.id }\n" + server
	expect(t, hazard.Check(load(t, write(t, vpc+strings.Replace(waits, "./m", "x/y/z", 1)+installed))), "module-depends-on", "module.m.data.zone.z")
}

func TestCheckLeavesTheTreeAlone(t *testing.T) {
	root := load(t, write(t, vpc+waits+child+zone+server+`locals { files = fileset(".", "*") }`))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() { expect(t, hazard.Check(root), "module-depends-on", "data.zone.z") })
	}
	group.Wait()
	if m := root.Children["m"]; m.Module.Locals["files"] == nil || m.Parent != root {
		t.Error("the tree has changed")
	}
}

// An update in place of one resource replaces another exactly where there is a hazard.
func TestLateDataReplacesInTofu(t *testing.T) {
	const (
		base = `variable "size" { default = 1 }
locals { path = terraform_data.base.triggers_replace }
resource "terraform_data" "base" {
  input            = var.size
  triggers_replace = "other.json"
}
`
		other = "\n-- other.json --\n" + `{"version":4,"serial":1,"lineage":"l","outputs":{"id":{"value":"i","type":"string"}}}`
	)
	reader := func(path, more string) string {
		return "data \"terraform_remote_state\" \"d\" {\n backend = \"local\"\n config = { path = " + path + " }\n" + more + "\n}\n" +
			`resource "terraform_data" "user" { triggers_replace = data.terraform_remote_state.d.outputs.id }`
	}
	call := func(more string) string {
		return "module \"m\" {\n source = \"./m\"\n" + more + "\n}\n" + child + "variable \"path\" { default = \"other.json\" }\n" + reader("var.path", "")
	}
	for name, c := range map[string]struct {
		src      string
		replaces bool
	}{
		"module depends_on": {call("depends_on = [terraform_data.base]"), true},
		"module input":      {call("path = terraform_data.base.triggers_replace"), false},
		"data depends_on":   {reader(`"other.json"`, "depends_on = [terraform_data.base]"), true},
		"reference":         {reader("terraform_data.base.triggers_replace", ""), true},
		"local":             {reader("local.path", ""), false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := write(t, base+c.src+other)
			hazards := hazard.Check(load(t, dir))
			tofu(t, dir, "init")
			tofu(t, dir, "apply", "-auto-approve")
			plan := tofu(t, dir, "plan", "-var=size=2")
			if strings.Contains(plan, "user must be replaced") != c.replaces || (len(hazards) > 0) != c.replaces {
				t.Errorf("hazards: %+v\n%s", hazards, plan)
			}
		})
	}
}
