package moved_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/moved"
)

const (
	counted = "resource \"t\" \"a\" {\ncount = 2\nname = [\"y\", \"x\"][count.index]\n}\n"
	keyed   = "resource \"t\" \"a\" {\nfor_each = toset([\"x\", \"y\"])\nname = each.key\n}\n"
)

func TestFindServesEachRootAndWritesNothing(t *testing.T) {
	state := string(matchtest.Apply(t, matchtest.Load(t, map[string]string{"main.tf": counted}), nil))
	dir := matchtest.Write(t, map[string]string{
		"good/main.tf": keyed, "good/terraform.tfstate": state,
		"broken/main.tf": keyed, "broken/terraform.tfstate": "{",
		"module/main.tf": keyed,
	})
	result, err := moved.Find(t.Context(), moved.Options{Inputs: moved.Inputs{Dir: dir, NoEngine: true}})
	if err != nil {
		t.Fatal(err)
	}
	want := []moved.Move{{From: "t.a[0]", To: `t.a["y"]`}, {From: "t.a[1]", To: `t.a["x"]`}}
	if len(result.Roots) != 1 || !slices.Equal(result.Roots[0].Moves, want) || result.InStep() {
		t.Errorf("roots: %+v", result.Roots)
	}
	if len(result.Errors) != 1 || filepath.Dir(result.Errors[0].At.File) != filepath.Join(dir, "broken") || len(result.Notes) != 1 {
		t.Errorf("errors %v, notes %v", result.Errors, result.Notes)
	}
	if _, err := os.Stat(result.Changes[0].Path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("%s was written", result.Changes[0].Path)
	}
}
