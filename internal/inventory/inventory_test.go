package inventory

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match/matchtest"
)

func TestUnchanged(t *testing.T) {
	for _, c := range []struct{ name, file, content, named string }{
		{"the same content again", "main.tf", "# a", ""},
		{"a file that no engine loads", "notes.md", "", ""},
		{"an edit of the same length", "main.tf", "# b", "main.tf"},
		{"a state that has grown", "terraform.tfstate", "{ }", "terraform.tfstate"},
		{"a new file of configuration", "more.tf", "", "."},
		{"a new var file that loads unasked", "more.auto.tfvars", "", "."},
	} {
		dir := matchtest.Write(t, map[string]string{"main.tf": "# a", "terraform.tfstate": "{}"})
		var files Files
		look := func() {
			entries, err := os.ReadDir(dir)
			if err == nil {
				_, err = files.Read(filepath.Join(dir, "main.tf"))
			}
			if err != nil {
				t.Fatal(err)
			}
			files.Listed(dir, entries)
			files.Stamp(filepath.Join(dir, "terraform.tfstate"))
		}
		look()
		if err := os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		look() // A second look must not hide the change.
		named := ""
		if err := files.Unchanged(); err != nil {
			named, _ = filepath.Rel(dir, finding.AsReason(err).At.File)
		}
		if named != c.named {
			t.Errorf("%s: names %q, want %q", c.name, named, c.named)
		}
	}
}

func TestReaches(t *testing.T) {
	module := matchtest.Load(t, map[string]string{"main.tf": "", "main.tftest.hcl": ""}).Module
	for _, c := range []struct {
		name           string
		gap            Gap
		callable, want bool
	}{
		{"it calls the module", Gap{Reach: []string{module.Dir}}, false, true},
		{"it links to one of its files", Gap{Reach: []string{filepath.Join(module.Dir, "main.tf")}}, false, true},
		{"it links to its test", Gap{Reach: []string{filepath.Join(module.Dir, "main.tftest.hcl")}}, true, false},
		{"it calls another", Gap{Reach: []string{module.Dir + "-old"}}, true, false},
		{"it may call any module", Gap{Anywhere: true}, true, true},
		{"but no root", Gap{Anywhere: true}, false, false},
	} {
		if got := c.gap.Reaches(module, c.callable); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
