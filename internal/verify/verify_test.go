package verify

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project"
)

const counted = `
variable "names" { default = ["b", "a", "c"] }
variable "size" { default = 1 }
resource "terraform_data" "item" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
  input            = var.size
}
output "ids" { value = terraform_data.item[*].id }
`

var keyed = strings.NewReplacer(
	"count            = length(var.names)", "for_each = toset(var.names)",
	"var.names[count.index]", "each.key",
	"terraform_data.item[*].id", "[for name in var.names : terraform_data.item[name].id]",
).Replace(counted)

// moves gives position i the i-th key.
func moves(keys ...string) string {
	var text string
	for i, key := range keys {
		text += "moved {\n  from = terraform_data.item[" + string(rune('0'+i)) + "]\n  to = terraform_data.item[\"" + key + "\"]\n}\n"
	}
	return text
}

// verifyIn runs a verification, and checks that it leaves no trace.
func verifyIn(t *testing.T, top string, options project.Options, files map[string]string, destroys ...string) ([]finding.Verification, error) {
	t.Helper()
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	options.Dir, options.Environ = top, enginetest.Environ()
	before := enginetest.Snapshot(t, top)
	p, err := project.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	var changes []edit.Change
	for name, text := range files {
		changes = append(changes, edit.Change{Path: filepath.Join(top, name), New: []byte(text)})
	}
	var expected []finding.Destroy
	for _, address := range destroys {
		expected = append(expected, finding.Destroy{Root: top, Environment: "default", Address: address})
	}
	steps := 0
	verifications, err := Run(t.Context(), p.Roots, p.Top, Rewrite{Changes: changes, Destroys: expected}, func(string) { steps++ })
	if err == nil && steps != 2*len(verifications) {
		t.Errorf("progress was reported %d times for %d environments", steps, len(verifications))
	}
	enginetest.Unchanged(t, top, before)
	if left, _ := filepath.Glob(filepath.Join(scratch, "tfmod-*")); len(left) > 0 {
		t.Errorf("scratch folders are left: %v", left)
	}
	return verifications, err
}

func wantClean(t *testing.T, got []finding.Verification, err error, environments int) {
	t.Helper()
	if err != nil || len(got) != environments {
		t.Fatalf("got %+v, %v; want %d verifications", got, err, environments)
	}
	for _, v := range got {
		if v.Moves != 3 || len(v.Pending)+len(v.Caused) > 0 {
			t.Errorf("got %+v; want three moves and nothing else", v)
		}
	}
}

func TestPendingAndCaused(t *testing.T) {
	top := enginetest.Repository(t, map[string]string{"main.tf": counted})
	enginetest.Run(t, top, "tofu", "apply", "-auto-approve")
	const a, b, c, d = `terraform_data.item["a"]`, `terraform_data.item["b"]`, `terraform_data.item["c"]`, `terraform_data.item["d"]`
	good := moves("b", "a", "c")
	for _, test := range []struct {
		name, variable, rewrite string
		destroys                []string
		pending, caused         []string
	}{
		{name: "faithful", rewrite: keyed + good},
		{name: "swapped moves", rewrite: keyed + moves("a", "b", "c"), caused: []string{"replace " + a, "replace " + b, "update output.ids"}},
		{name: "missing move", rewrite: keyed + moves("b", "a"), caused: []string{"delete terraform_data.item[2]", "create " + c, "update output.ids"}},
		{name: "sorted output", rewrite: strings.Replace(keyed, "in var.names :", "in sort(var.names) :", 1) + good, caused: []string{"update output.ids"}},
		{name: "pending update", variable: "size=2", rewrite: keyed + good, pending: []string{"update " + a, "update " + b, "update " + c}},
		{name: "other update", variable: "size=2", rewrite: strings.Replace(keyed, "= var.size", "= 3", 1) + good, caused: []string{"update " + a, "update " + b, "update " + c}},
		{name: "item inserted", variable: `names=["d","b","a","c"]`, rewrite: keyed + good, pending: []string{"create " + d, "update output.ids"}},
		{
			name: "item removed", variable: `names=["a","c"]`, rewrite: keyed + good, destroys: []string{"terraform_data.item[0]"},
			pending: []string{"delete " + b, "update output.ids"},
		},
		{
			name: "item inserted and moves swapped", variable: `names=["d","b","a","c"]`, rewrite: keyed + moves("a", "b", "c"),
			pending: []string{"create " + d, "update output.ids"}, caused: []string{"replace " + a, "replace " + b},
		},
		{
			name: "new item lost", variable: `names=["b","a","c","d"]`, rewrite: strings.ReplaceAll(keyed, "var.names", `["b", "a", "c"]`) + good,
			caused: []string{"omit an instance of terraform_data.item", "omit update output.ids"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			var options project.Options
			if test.variable != "" {
				file := filepath.Join(t.TempDir(), "x.tfvars")
				enginetest.Write(t, filepath.Dir(file), map[string]string{"x.tfvars": test.variable})
				options.Variables = []project.Variable{{File: file}}
			}
			got, err := verifyIn(t, top, options, map[string]string{"main.tf": test.rewrite}, test.destroys...)
			if err != nil || len(got) != 1 {
				t.Fatal(got, err)
			}
			if !sameSet(got[0].Pending, test.pending) || !sameSet(got[0].Caused, test.caused) {
				t.Errorf("pending %q, caused %q; want %q and %q", got[0].Pending, got[0].Caused, test.pending, test.caused)
			}
		})
	}
	t.Run("rewrite does not plan", func(t *testing.T) {
		got, err := verifyIn(t, top, project.Options{}, map[string]string{"main.tf": keyed + good + `output "x" { value = terraform_data.item[0].id }`})
		if err != nil || len(got[0].Caused) != 1 || !strings.Contains(got[0].Caused[0], "Invalid index") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
	t.Run("no state", func(t *testing.T) {
		if _, err := verifyIn(t, top, project.Options{NoState: true}, map[string]string{"main.tf": keyed}); err == nil || !strings.Contains(err.Error(), "--no-state") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("show -json", func(t *testing.T) {
		options := project.Options{State: "-", Stdin: strings.NewReader(enginetest.Run(t, top, "tofu", "show", "-json"))}
		if _, err := verifyIn(t, top, options, map[string]string{"main.tf": keyed}); err == nil || !strings.Contains(err.Error(), "state pull") {
			t.Errorf("got %v", err)
		}
	})
	t.Run("UTF-16 export in place of a backend", func(t *testing.T) {
		export := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(enginetest.Run(t, top, "tofu", "state", "pull"))) {
			export = append(export, byte(unit), byte(unit>>8))
		}
		clone := enginetest.Repository(t, map[string]string{"main.tf": counted, "backend.tf": "terraform {\n backend \"http\" {}\n}"})
		got, err := verifyIn(t, clone, project.Options{State: "-", Stdin: bytes.NewReader(export)}, map[string]string{"main.tf": keyed + good})
		wantClean(t, got, err, 1)
	})
}

func TestListShiftedInPlace(t *testing.T) {
	inPlace := strings.NewReplacer("triggers_replace =", "input =", "input            = var.size", "")
	top := enginetest.Repository(t, map[string]string{"main.tf": inPlace.Replace(counted)})
	enginetest.Run(t, top, "tofu", "apply", "-auto-approve")
	options := project.Options{Variables: []project.Variable{{File: "x.tfvars"}}}
	enginetest.Write(t, top, map[string]string{"x.tfvars": `names = ["d", "b", "a", "c"]`})
	got, err := verifyIn(t, top, options, map[string]string{"main.tf": inPlace.Replace(keyed) + moves("b", "a", "c")})
	if err != nil || len(got[0].Caused) > 0 || !sameSet(got[0].Pending, []string{`create terraform_data.item["d"]`, "update output.ids"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func TestWorkspacesLinksAndFilesOutsideTheRoot(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			top := enginetest.Repository(t, map[string]string{
				"shared/item.tf": counted, "data/names.json": `["b", "a", "c"]`, "modules/m/empty.tf": "",
				"live/main.tf": "module \"m\" {\n source = \"../modules/m\"\n names = jsondecode(file(\"../data/names.json\"))\n}",
			})
			if err := os.Symlink(filepath.Join(top, "shared/item.tf"), filepath.Join(top, "modules/m/item.tf")); err != nil {
				t.Fatal(err)
			}
			live := filepath.Join(top, "live")
			for _, args := range [][]string{{"init"}, {"apply", "-auto-approve"}, {"workspace", "new", "prod"}, {"apply", "-auto-approve"}} {
				enginetest.Run(t, live, program, args...)
			}
			got, err := verifyIn(t, top, project.Options{Engine: program}, map[string]string{"shared/item.tf": keyed + moves("b", "a", "c")})
			wantClean(t, got, err, 2)
		})
	}
}

func TestRemoteBackendIsNeitherLockedNorWritten(t *testing.T) {
	backend := enginetest.NewBackend(t)
	top := enginetest.Repository(t, map[string]string{"main.tf": counted, "backend.tf": "terraform {\n backend \"http\" {}\n}"})
	enginetest.Run(t, top, "tofu", "init", "-backend-config=address="+backend.URL+"/a", "-backend-config=lock_address="+backend.URL+"/lock", "-backend-config=unlock_address="+backend.URL+"/lock")
	enginetest.Run(t, top, "tofu", "apply", "-auto-approve")
	backend.Freeze()
	got, err := verifyIn(t, top, project.Options{}, map[string]string{"main.tf": keyed, "moved.tf": moves("b", "a", "c")})
	wantClean(t, got, err, 1)
}

func TestEncryptedState(t *testing.T) {
	top := enginetest.Repository(t, map[string]string{"main.tf": counted, "encryption.tf": enginetest.Encryption})
	enginetest.Run(t, top, "tofu", "apply", "-auto-approve", "-var=passphrase="+enginetest.Passphrase)
	options := project.Options{Variables: []project.Variable{{Name: "passphrase", Value: enginetest.Passphrase}}}
	got, err := verifyIn(t, top, options, map[string]string{"main.tf": keyed + moves("b", "a", "c")})
	wantClean(t, got, err, 1)
}

func TestTerragrunt(t *testing.T) {
	top := enginetest.Repository(t, map[string]string{
		"modules/m/main.tf":       counted,
		"live/dev/terragrunt.hcl": `terraform { source = "${get_repo_root()}/modules//m" }`,
	})
	enginetest.Run(t, filepath.Join(top, "live/dev"), "terragrunt", "apply", "-auto-approve")
	got, err := verifyIn(t, top, project.Options{}, map[string]string{"modules/m/main.tf": keyed, "live/dev/moved.tf": moves("b", "a", "c")})
	wantClean(t, got, err, 1)
}
