package shape

import (
	"testing"

	"github.com/tfmod/tfmod/internal/syntax"
)

func TestNouns(t *testing.T) {
	for list, want := range map[string][2]string{
		"var.public_subnets":                        {"public_subnet", "subnet"},
		"local.all_policies":                        {"policy", "policy"},
		"var.ingress_with_cidr_blocks":              {"ingress_rule", "rule"},
		"var.vips_names":                            {"vips_name", "name"},
		"var.kubernetes":                            {"kubernetes", "kubernetes"},
		"data.aws_availability_zones.all.names":     {"availability_zone", "zone"},
		"concat(var.a[*].name, var.workers.*.name)": {"name", "name"},
		"var.modules":                               {"item", "item"},
		`["a", "b"]`:                                {"item", "item"},
	} {
		parsed, err := syntax.Parse(list)
		if err != nil {
			t.Fatal(err)
		}
		if full, short := nouns(parsed.Expr); [2]string{full, short} != want {
			t.Errorf("%s gives %s and %s, want %s", list, full, short, want)
		}
	}
}
