package prove_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/moved"
	"github.com/tfmod/tfmod/transform"
)

// The moves of a migration are held against state afresh, from nothing but the written files.
func TestSwappedMoves(t *testing.T) {
	files := map[string]string{"main.tf": `
variable "names" { default = ["kim", "ada", "bob"] }
resource "t" "user" {
  count = length(var.names)
  name  = var.names[count.index]
}
resource "t" "key" {
  count = length(var.names)
  user  = t.user[count.index].id
}
`}
	files["terraform.tfstate"] = string(matchtest.Apply(t, matchtest.Load(t, files), nil))
	for about, swapped := range map[string][]string{
		"none":             nil,
		"by an argument":   {"t.user"},
		"by a parent's id": {"t.key"},
		"a whole family":   {"t.user", "t.key"},
	} {
		t.Run(about, func(t *testing.T) {
			inputs := transform.Inputs{Dir: matchtest.Write(t, files), NoEngine: true}
			migration, err := transform.Migrate(t.Context(), transform.Options{Inputs: inputs})
			if err != nil || len(migration.Roots) != 1 || len(migration.Roots[0].Moves) != 6 {
				t.Fatalf("%v: %+v", err, migration)
			}
			for _, change := range migration.Changes {
				text := string(change.New)
				for _, block := range swapped {
					if kim, ada := block+`["kim"]`, block+`["ada"]`; filepath.Base(change.Path) == "moved.tf" {
						text = strings.NewReplacer(kim, ada, ada, kim).Replace(text)
					}
				}
				if err := os.WriteFile(change.Path, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			found, err := moved.Find(t.Context(), moved.Options{Inputs: inputs})
			if err != nil || len(found.Roots) != 1 {
				t.Fatalf("%v: %+v", err, found)
			}
			if stale := found.Roots[0].Stale; len(stale) != 2*len(swapped) || found.InStep() != (swapped == nil) {
				t.Errorf("in step: %t, with the stale moves %+v", found.InStep(), stale)
			}
		})
	}
}
