package transform_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/transform"
)

const fuzzInputs = `variable "on" { default = true }
variable "l" { default = ["b", "a"] }
variable "o" { default = [{ name = "b", n = 1 }, { name = "a", n = 2 }] }
variable "m" { default = { b = 1, a = 2 } }
`

// fuzzSeeds are short, so that a mutation is likely to hit an expression. They may read fuzzInputs.
var fuzzSeeds = []string{
	`resource "t" "a" {
  count = length(var.l) # one each
  name  = element(var.l, count.index)
}
output "x" { value = [t.a[*].id, t.a.*.id[0], t.a.1.id, try(t.a[2].id, null), length(t.a)] }
`,
	`resource "t" "a" {
  count = var.on && length(var.o) > 0 ? length(var.o) : 0
  name  = "${var.o[count.index].name}-${count.index + 1}"
  dynamic "d" {
    for_each = var.l
    content { n = lookup(var.o[count.index], "n", d.key) }
  }
}
resource "t" "b" {
  count      = length(t.a)
  of         = element(t.a.*.id, count.index)
  depends_on = [t.a[0]]
  lifecycle { replace_triggered_by = [t.a[count.index]] }
}
`,
	`locals { by = { for i, v in var.o : i => v if v.n > 0 } }
resource "t" "a" {
  for_each = local.by
  name     = each.value.name
  slot     = each.key
}
resource "t" "b" {
  for_each = t.a
  of       = each.value.id
}
output "x" { value = [values(t.a)[*].id, t.a["0"].id, { for k, v in t.b : k => v.id }] }
`,
	`resource "t" "a" {
  count = length(var.m)
  name  = keys(var.m)[count.index]
  text  = <<-EOT
    ${values(var.m)[count.index]}
  EOT
}
output "x" { value = "%{for i, v in t.a~} ${i}${v.id} %{endfor}" }
import {
  to = t.a[0]
  id = "a"
}
moved {
  from = t.old
  to   = t.a
}
`,
	"resource \"t\" \"a\" {\r\n\tcount = length(var.l) * length(var.o)\r\n\tx = var.l[count.index % length(var.l)]\r\n\ty = var.o[floor(count.index / length(var.l))].name\r\n}",
	`data "t" "a" {
  count = (
    max(length(var.l), /* or */ length(var.o))
  )
  name = var.l[(count.index)]
  provisioner "p" {
    when    = destroy
    command = self.name
  }
}
check "c" {
  assert { condition = data.t.a[0].ok }
}
`,
}

func FuzzMigrate(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add([]byte(seed), false)
		f.Add([]byte(seed), true)
	}
	f.Fuzz(func(t *testing.T, main []byte, pin bool) {
		result := migrateText(t, main, pin)
		for _, change := range result.Changes {
			if _, diags := hclsyntax.ParseConfig(change.New, change.Path, hcl.InitialPos); diags.HasErrors() {
				t.Errorf("%v in:\n%s", diags, change.New)
			}
		}
		// The proof keeps text that does not parse from being written, and blames tfmod for it.
		reasons := result.Errors
		for _, block := range result.Blocks {
			reasons = append(reasons, block.Reason)
		}
		for _, reason := range reasons {
			if reason != nil && reason.Remedy == "report this as a fault of tfmod" {
				t.Error(reason)
			}
		}
	})
}

// A seed that is not migrated would leave the rewrite out of the fuzzer's reach.
func TestFuzzSeedsAreMigrated(t *testing.T) {
	for _, seed := range fuzzSeeds {
		if result := migrateText(t, []byte(seed), false); len(result.Changes) == 0 {
			t.Errorf("nothing changes in:\n%s\n%v %+v", seed, result.Errors, result.Blocks)
		}
	}
}

func migrateText(t *testing.T, main []byte, pin bool) *transform.Result {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string][]byte{"main.tf": main, "inputs.tf": []byte(fuzzInputs)} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	inputs := transform.Inputs{Dir: dir, NoState: true, NoEngine: true, Confined: true, Environ: []string{}}
	result, err := transform.Migrate(t.Context(), transform.Options{Inputs: inputs, Pin: pin})
	if reason, ok := errors.AsType[*transform.Reason](err); ok {
		return &transform.Result{Errors: []*transform.Reason{reason}}
	}
	if err != nil {
		t.Fatalf("%v is not a Reason", err)
	}
	return result
}
