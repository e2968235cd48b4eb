package rule_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tfmod/tfmod/transform/internal/rewrite"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rewritetest"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata")

// Each rule has a file in testdata: a module and its rewrite, with a use of the rule and, where it has a precondition, a near miss.
func TestRules(t *testing.T) {
	for _, name := range rule.Files() {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("testdata", name+".txtar")
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			module, want := rewritetest.Load(t, string(archive.Files[0].Data)), &archive.Files[1].Data
			got := module.Proven(t, rewrite.ByItem)
			if *update {
				*want = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if got != string(*want) {
				t.Errorf("got\n%s\nwant\n%s", got, *want)
			}
			module.Proven(t, rewrite.ByPosition)
			module.Proven(t, rewrite.General)
			rule.Drop(t, name)
			if module.Proven(t, rewrite.ByItem) == got {
				t.Error("the rewrite is the same without the rule")
			}
		})
	}
}
