package listing

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/project/paths"
)

func from(top string, found []string) string {
	var names []string
	for _, path := range found {
		names = append(names, paths.Relative(top, path))
	}
	return strings.Join(names, " ")
}

func TestKindOf(t *testing.T) {
	for path, want := range map[string]kind{
		"main.tofu":            configFile,
		"main.tftest.hcl":      testFile,
		"app.tfcomponent.hcl":  componentFile,
		"terragrunt.hcl":       unitFile,
		"terragrunt.stack.hcl": stackFile,
		".tfmod.hcl":           settingsFile,
		"prod.tfbackend":       backendFile,
		"backends/prod.tfvars": backendFile,
		"backend.auto.tfvars":  varFile,
		"prod.tfvars.json":     varFile,
		"common.hcl":           irrelevant,
	} {
		if got := kindOf(filepath.Split(path)); got != want {
			t.Errorf("%s: got kind %d, want %d", path, got, want)
		}
	}
}

func TestWalkLeavesOutCopiesOfModules(t *testing.T) {
	top := matchtest.Write(t, map[string]string{
		"main.tf": "", "docs/README.md": "", "live/terragrunt.hcl": "", "modules/net/main.tf": "",
		".terraform/modules/net/main.tf": "",
		"data/modules/modules.json":      `{"Modules":[]}`, "data/modules/net/main.tf": "",
	})
	var dirs []string
	for _, f := range Walk(new(inventory.Files), top).Folders {
		dirs = append(dirs, f.Dir)
	}
	if got, want := from(top, dirs), ". live modules/net"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSkim(t *testing.T) {
	for _, c := range []struct {
		name, file, src, uses string
		fromGit, opaque       bool
	}{
		{name: "a local call", file: "main.tf", src: `module "m" { source = "../net" }`, uses: "net"},
		{name: "a file that does not parse", file: "main.tf", src: `module "m" { source = "../net"`, uses: "net"},
		{name: "JSON", file: "main.tf.json", src: `{"module": {"m": {"source": "../net"}}}`, uses: "net"},
		{name: "a computed source", file: "main.tf", src: `module "m" { source = "${var.top}/net" }`, uses: "net"},
		{name: "git", file: "main.tf", src: `module "m" { source = "git::https://example.com/net.git" }`, fromGit: true},
		{name: "comments alone", file: "main.tf", src: "# Nothing yet.\n"},
		{name: "a pointer of Git LFS", file: "main.tf", src: "version https://git-lfs.github.com/spec/v1\nsize 12\n", opaque: true},
		{name: "ciphertext", file: "main.tf", src: "\x00GITCRYPT\x00{", opaque: true},
	} {
		top := matchtest.Write(t, map[string]string{"root/" + c.file: c.src, "net/main.tf": ""})
		f := Walk(new(inventory.Files), top).ByDir[filepath.Join(top, "root")]
		if uses := from(top, f.Uses()); uses != c.uses || f.FromGit != c.fromGit || (f.Opaque != "") != c.opaque {
			t.Errorf("%s: uses %q, from git %v, opaque %q", c.name, uses, f.FromGit, f.Opaque)
		}
	}
}

func TestVarFilesOfOtherRootsAreNotNear(t *testing.T) {
	top := matchtest.Write(t, map[string]string{"a/main.tf": "", "a/env/prod.tfvars": "", "b/main.tf": "", "b/prod.tfvars": "", "shared/prod.tfvars": ""})
	got := from(top, Walk(new(inventory.Files), top).VarFilesNear(filepath.Join(top, "a")))
	if want := "a/env/prod.tfvars shared/prod.tfvars"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
