package provider

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
)

// The expected effects are those of real plans, and of the providers' documentation.
func TestEffects(t *testing.T) {
	for typeName, paths := range map[string]struct{ replaces, inPlace, unknown string }{
		"terraform_data":                      {"triggers_replace", "input input.name", "id"},
		"null_resource":                       {"triggers triggers.name", "", ""},
		"random_password":                     {"length keepers", "", "result"},
		"aws_security_group":                  {"name description", "tags.Name ingress.from_port", "absent"},
		"aws_iam_user":                        {"", "name path", ""},
		"aws_security_group_rule":             {"from_port protocol cidr_blocks", "description", ""},
		"aws_vpc_security_group_ingress_rule": {"security_group_id", "from_port ip_protocol cidr_ipv4", ""},
		"aws_route53_record":                  {"name type zone_id", "records ttl weighted_routing_policy.weight", ""},
		"aws_ebs_volume":                      {"availability_zone", "size type", ""},
		"aws_instance":                        {"ami root_block_device.encrypted", "instance_type root_block_device.volume_size", "root_block_device"},
		"aws_lambda_function":                 {"function_name", "handler memory_size environment.variables", ""},
		"aws_lb_target_group":                 {"name port", "health_check.path", ""},
		"azurerm_role_assignment":             {"scope principal_id description", "", ""},
		"azurerm_network_security_rule":       {"name", "priority protocol", ""},
		"azurerm_container_app_environment":   {"name", "tags", ""},
		"google_project_iam_member":           {"member role condition.expression", "", ""},
		"google_compute_firewall":             {"name", "allow.ports source_ranges", ""},
		"google_compute_disk":                 {"zone", "labels", "size"}, // It grows in place, and shrinks by replacement.
		"github_membership":                   {"username", "role", ""},
		"other_thing":                         {"", "", "name tags"},
	} {
		for want, list := range map[Effect]string{Replaces: paths.replaces, InPlace: paths.inPlace, Unknown: paths.unknown} {
			for path := range strings.FieldsSeq(list) {
				if got := (*Table)(nil).EffectOf(typeName, path); got != want {
					t.Errorf("%s.%s: %s, want %s", typeName, path, got, want)
				}
			}
		}
	}
}

func TestNamesServeOnlyWhereTheTableIsSilent(t *testing.T) {
	var table Table
	for _, test := range []struct {
		typeName, path string
		want           Effect
	}{
		{"aws_security_group", "description", Replaces}, {"other_thing", "description", InPlace},
		{"aws_iam_user", "name", InPlace}, {"other_thing", "name", Replaces},
		{"google_compute_disk", "size", InPlace}, {"other_thing", "tags.name", InPlace}, {"other_thing", "colour", Unknown},
	} {
		if got := table.LikelyEffectOf(test.typeName, test.path); got != test.want {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestAdditions(t *testing.T) {
	var table Table
	if err := table.Add(addr.Managed, "aws_instance", Addition{Replaces: []string{"user_data", "root_block_device"}, Sensitive: []string{"cpu_options.core_count"}}); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]Attribute{
		"user_data":                     {Effect: Replaces},
		"root_block_device.volume_size": {Effect: Replaces, Computed: true},
		"cpu_options":                   {Encloses: true},
		"cpu_options.core_count":        {Effect: InPlace, Sensitive: true, Computed: true},
	} {
		if got := table.Attribute(addr.Managed, "aws_instance", path); got != want {
			t.Errorf("%s: %+v", path, got)
		}
	}
	if new(Table).EffectOf("aws_instance", "user_data") != InPlace {
		t.Error("an addition has reached another table")
	}
	for _, bad := range []Addition{{Sets: []string{"a..b"}}, {InPlace: []string{"a[0]"}}, {Replaces: []string{"a"}, InPlace: []string{"a"}}} {
		if table.Add(addr.Managed, "t", bad) == nil {
			t.Errorf("%+v is taken", bad)
		}
	}
}

func TestEveryPageIsFound(t *testing.T) {
	for _, page := range archive().File {
		lines := strings.Split(strings.TrimSpace(string(must(fs.ReadFile(archive(), page.Name)))), "\n")
		for _, line := range []string{lines[0], lines[len(lines)-1]} {
			if name, _, _ := strings.Cut(line, " "); decode(name) == nil || decode(name+"_absent") != nil {
				t.Errorf("%s is not told from its neighbours", name)
			}
		}
	}
	if len(packed) > 1<<20 {
		t.Errorf("the table adds %d bytes to the binary", len(packed))
	}
}

func TestManualNamesTheVersions(t *testing.T) {
	manual, err := os.ReadFile("../../docs/providers.md")
	if err != nil {
		t.Fatal(err)
	}
	for version := range strings.SplitSeq(strings.TrimSpace(archive().Comment), "\n") {
		if !strings.Contains(string(manual), version) {
			t.Errorf("docs/providers.md lacks %s", version)
		}
	}
}
