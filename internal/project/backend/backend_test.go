package backend

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/project/paths"
)

func load(t *testing.T, src string) *config.Tree {
	t.Helper()
	return matchtest.Load(t, map[string]string{"main.tf": src})
}

func withSettings(t *testing.T, blocks string) *config.Module {
	t.Helper()
	return load(t, "terraform {\n"+blocks+"\n}").Module
}

func TestType(t *testing.T) {
	for _, c := range []struct{ block, recorded, want string }{
		{"", "", "local"},
		{"", "gcs", "gcs"},
		{`backend "s3" {}`, "gcs", "s3"},
		{"cloud {}", "", "cloud"},
	} {
		if got := Type(withSettings(t, c.block), engine.Pointer{Type: c.recorded}); got != c.want {
			t.Errorf("%q with %q recorded: got %s, want %s", c.block, c.recorded, got, c.want)
		}
	}
}

func TestLocalPaths(t *testing.T) {
	for _, c := range []struct{ block, setting, want string }{
		{"", "", "terraform.tfstate"},
		{`backend "local" { path = "../a.tfstate" }`, "", "../a.tfstate"},
		{`backend "local" { path = "a.tfstate" }`, "b.tfstate", "b.tfstate"},
		{`backend "local" { path = var.path }`, "b.tfstate", "b.tfstate"},
		{`backend "local" { path = var.path }`, "", "unknown"},
	} {
		module, got := withSettings(t, c.block), "unknown"
		if file, _, known := LocalPaths(module, Settings{"path": c.setting}); known {
			got = paths.Relative(module.Dir, file)
		}
		if got != c.want {
			t.Errorf("%q with path=%s: got %s, want %s", c.block, c.setting, got, c.want)
		}
	}
}

func TestWrittenSecrets(t *testing.T) {
	got := WrittenSecrets(withSettings(t, "backend \"pg\" {\nschema_name = \"plain\"\nconn_str = \"one\"\npassword = \"two\"\n}"))
	if want := []string{"one", "two"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExportedLeavesARootItsOwnState(t *testing.T) {
	top := matchtest.Write(t, map[string]string{"app.tfstate": "", "app/prod.tfstate": "", "app/db.tfstate": "", "app/terraform.tfstate.d/dev/terraform.tfstate": ""})
	got := slices.Sorted(maps.Keys(Exported(filepath.Join(top, "app"), func(name string) bool { return name == "db" })))
	if want := []string{"default", "dev", "prod"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCheckBelongs(t *testing.T) {
	stored := matchtest.Parse(t, matchtest.Apply(t, load(t, `resource "terraform_data" "old" { count = 2 }`), nil))
	const renamed = "resource \"terraform_data\" \"new\" {}\n"
	moved := func(from, to string) string {
		return "moved {\nfrom = terraform_data." + from + "\nto = terraform_data." + to + "\n}\n"
	}
	for _, c := range []struct {
		name, src string
		belongs   bool
	}{
		{"the same block with other keys", `resource "terraform_data" "old" {}`, true},
		{"another block", renamed, false},
		{"a chain of moves", renamed + moved("between", "new") + moved("old", "between"), true},
		{"a cycle of moves", renamed + moved("old", "between") + moved("between", "old"), false},
	} {
		if err := CheckBelongs(stored, load(t, c.src), nil, "the root", "terraform.tfstate"); (err == nil) != c.belongs {
			t.Errorf("%s: got %v", c.name, err)
		}
	}
}
