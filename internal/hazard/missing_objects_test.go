package hazard_test

import (
	"fmt"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/hazard"
)

func TestMissingObjects(t *testing.T) {
	root := load(t, write(t, vpc+zone+waits+"# tfmod:ignore\nmodule \"new\" { source = \"./m\" }\n"+child+server))
	var thousands []string
	for i := range 5000 {
		thousands = append(thousands, fmt.Sprintf("vpc.main[%d]", 4999-i))
	}
	for name, c := range map[string]struct {
		environment string
		missing     []string
		cause       string
	}{
		"one":       {"", []string{`module.m.server.s["a\n"]`}, `module.m.server.s["a\n"] has no object in state,`},
		"thousands": {"prod", thousands, `5000 declared instances have no object in the state of "prod", so a plan creates them: vpc.main[0], vpc.main[1], vpc.main[2] and 4997 more`},
		"mixed":     {"", []string{"data.zone.z", "module.new.server.s", "vpc.main"}, "vpc.main has no object"},

		"none":            {"", nil, silent},
		"data source":     {"", []string{"data.zone.z"}, silent},
		"ignored by hand": {"", []string{"module.new.server.s"}, silent},
	} {
		t.Run(name, func(t *testing.T) {
			var paths []addr.Path
			for _, text := range c.missing {
				path, err := addr.Parse(text)
				if err != nil {
					t.Fatal(err)
				}
				paths = append(paths, path)
			}
			expect(t, hazard.MissingObjects(root, c.environment, paths), "missing-objects", c.cause)
		})
	}
}
