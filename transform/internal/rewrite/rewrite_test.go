package rewrite_test

import (
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rewritetest"
)

const hosts = `variable "hosts" {
  type    = list(object({ name = string }))
  default = [{ name = "a" }, { name = "b" }]
}

resource "terraform_data" "host" {
  count            = length(var.hosts)
  triggers_replace = var.hosts[count.index].name
}

`

func TestStyles(t *testing.T) {
	for style, lines := range map[rewrite.Style][]string{
		rewrite.ByItem:     {"{ for host in var.hosts : host.name => host }", "= each.value.name", "terraform_data.host[var.hosts[0].name].id"},
		rewrite.ByPosition: {"host.name => { index = i } }", "= var.hosts[each.value.index].name", "terraform_data.host[var.hosts[0].name].id"},
		rewrite.General: {
			"host_keys = [for host in var.hosts : host.name]", "{ for i, key in local.host_keys : key => { index = i } }",
			"= var.hosts[each.value.index].name", "[for key in local.host_keys : terraform_data.host[key]][0].id",
		},
	} {
		got := rewritetest.Load(t, hosts+`output "first" { value = terraform_data.host[0].id }`).Proven(t, style)
		for _, line := range lines {
			if !strings.Contains(got, line) {
				t.Errorf("style %d lacks %s in\n%s", style, line, got)
			}
		}
	}
}

func TestNewLocalsTakeFreeNames(t *testing.T) {
	got := rewritetest.Load(t, hosts+"locals {\n  host_keys = 1\n}\n").Proven(t, rewrite.General)
	if want := "all_host_keys = [for host"; !strings.Contains(got, want) {
		t.Errorf("no %s in\n%s", want, got)
	}
}

func TestSiblingsAreNamedAlike(t *testing.T) {
	text := hosts + strings.NewReplacer("hosts", "spares", `"host"`, `"standby"`).Replace(hosts)
	for taken, want := range map[string][]string{"other": {"host_keys =", "spare_keys ="}, "spare_keys": {"all_host_keys =", "all_spare_keys ="}} {
		got := rewritetest.Load(t, text+"locals {\n  "+taken+" = 1\n}\n").Proven(t, rewrite.General)
		if !strings.Contains(got, " "+want[0]) || !strings.Contains(got, " "+want[1]) {
			t.Errorf("beside %s, no %v in\n%s", taken, want, got)
		}
	}
}

func TestCompactedCountReadsTheStartOfTheList(t *testing.T) {
	const ports = `variable "ports" {
  type    = list(number)
  default = [443, 80]
}
resource "terraform_data" "rule" {
  count            = length(compact(var.ports))
  triggers_replace = var.ports[count.index]
}
`
	// A null or an empty string is an item to the original, so only a slice keeps its meaning.
	for _, text := range []string{ports, strings.Replace(ports, "number", "string", 1)} {
		if got := rewritetest.Load(t, text).Proven(t, rewrite.ByItem); !strings.Contains(got, "slice(var.ports, 0, ") {
			t.Errorf("no slice in\n%s", got)
		}
	}
}

func TestLongForEachStandsApart(t *testing.T) {
	long := strings.ReplaceAll(hosts, "hosts", strings.Repeat("very_", 14)+"many_hosts")
	if got := rewritetest.Load(t, long).Proven(t, rewrite.ByItem); !strings.Contains(got, "\n  }\n\n  triggers_replace = each.value.name\n") {
		t.Errorf("no empty line below for_each in\n%s", got)
	}
}

func TestContextsThatAllowNoKey(t *testing.T) {
	for code, text := range map[string]string{
		finding.CodeReplaceTriggeredBy: `resource "terraform_data" "x" {
			lifecycle { replace_triggered_by = [terraform_data.host[0]] }
		}`,
		finding.CodeUnknownBlock: `future "x" { watch = terraform_data.host[0].id }`,
		finding.CodeActionTrigger: `resource "terraform_data" "x" {
			count            = length(var.hosts)
			triggers_replace = var.hosts[count.index].name
			lifecycle {
				action_trigger {
					events  = [after_create]
					actions = [action.example.notify[count.index]]
				}
			}
		}`,
		finding.CodeDestroyProvisioner: `resource "terraform_data" "x" {
			count            = length(var.hosts)
			triggers_replace = var.hosts[count.index].name
			provisioner "local-exec" {
				when    = destroy
				command = "echo ${count.index}"
			}
		}`,
	} {
		result, _ := rewritetest.Load(t, hosts+text).Rewrite(t, rewrite.ByItem)
		if len(result.Obstacles) != 1 {
			t.Errorf("%s: the obstacles are %v", code, result.Obstacles)
		}
		for _, reason := range result.Obstacles {
			if reason.Code != code {
				t.Errorf("got %s, want %s", reason.Code, code)
			}
		}
	}
}
