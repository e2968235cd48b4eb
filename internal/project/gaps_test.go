package project

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
)

// gapsTo lists, as "CODE FOLDER", the gaps that may reach the module in a folder.
func gapsTo(t *testing.T, p *Project, dir string) []string {
	t.Helper()
	module, err := p.Loader.Module(dir)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, gap := range p.Gaps(t.Context()) {
		if gap.Reaches(module, true) {
			found = append(found, gap.Code+" "+p.name(gap.Dir))
		}
	}
	return found
}

func commitAll(t *testing.T, dir string) {
	t.Helper()
	enginetest.Run(t, dir, "git", "add", ".")
	enginetest.Run(t, dir, "git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "x")
}

func TestGapsReachOnlyWhatTheyMayCall(t *testing.T) {
	const own = "git::ssh://git@example.com/acme/infra.git//m/dns"
	computed := func(source string) string { return "module \"m\" {\n  source = " + source + "\n}\n" }
	stack := func(source string) string { return "unit \"u\" {\n  source = \"" + source + "\"\n  path = \"u\"\n}\n" }
	for _, test := range []struct {
		name  string
		files files
		git   [][]string
		// The code of the gap in the folder "x", and whether it also reaches the module that nothing names.
		code     string
		anywhere bool
	}{
		{name: "broken", files: files{"x/main.tf": call("../m/wrap") + "{{"}, code: "syntax"},
		{name: "broken, with a link", files: files{"x/main.tf": "{{", "x/dns.tf": "-> ../m/dns/main.tf"}, code: "syntax"},
		{name: "encrypted", files: files{"x/main.tf": "\x00GITCRYPT\x00\x9c\x01"}, code: "unreadable-caller", anywhere: true},
		{name: "computed start", files: files{"x/main.tf": computed(`"${var.base}/dns"`)}, code: "computed-source"},
		{name: "computed end", files: files{"x/main.tf": computed(`"../m/${var.kind}"`)}, code: "computed-source"},
		{name: "computed whole", files: files{"x/main.tf": computed("var.source")}, code: "computed-source", anywhere: true},
		{name: "computed from a constant", files: files{"x/main.tf": computed(`"${local.base}/dns"`) + `locals { base = "../m" }`}},
		{name: "computed and remote", files: files{"x/main.tf": computed(`"git::https://example.com/${var.x}/dns"`)}},
		{name: "own repository", files: files{"x/main.tf": call(own + "?ref=main")}, code: "own-repository"},
		{name: "own repository, without a ref", files: files{"x/terragrunt.hcl": "terraform { source = \"" + own + "\" }"}, code: "own-repository"},
		{name: "own repository, at a tag", files: files{"x/main.tf": call(own + "?ref=stable")}, git: [][]string{{"tag", "stable"}}},
		{name: "another repository", files: files{"x/main.tf": call("git::https://example.com/acme/other.git//m/dns?ref=main")}},
		{name: "sparse", files: files{"x/main.tf": call("../m/wrap")}, git: [][]string{{"sparse-checkout", "set", "a", "m", "other"}}, code: "sparse-checkout"},
		{
			name: "submodule", files: files{".gitmodules": ""}, code: "submodule", anywhere: true,
			git: [][]string{{"update-index", "--add", "--cacheinfo", "160000," + strings.Repeat("1", 40) + ",x"}},
		},
		{name: "component", files: files{"x/a.tfcomponent.hcl": `component "c" { source = "../m/dns" }`}, code: "stack"},
		{name: "stack", files: files{"x/terragrunt.stack.hcl": stack("../t"), "t/terragrunt.hcl": `terraform { source = "${get_repo_root()}/m/dns" }`}, code: "stack"},
		{name: "stack from a catalogue", files: files{"x/terragrunt.stack.hcl": stack("git::https://example.com/c.git//u")}, code: "stack", anywhere: true},
		{name: "leftover unit", files: files{"x/.terragrunt-stack/u/terragrunt.hcl": `terraform { source = "../../../m/dns" }`}, code: "stack"},
	} {
		t.Run(test.name, func(t *testing.T) {
			maps.Copy(test.files, files{"m/dns/main.tf": item, "m/wrap/main.tf": call("../dns"), "other/main.tf": item, "a/main.tf": call("../m/dns")})
			top := enter(t, test.files)
			commitAll(t, top)
			for _, args := range append(test.git, []string{"remote", "add", "origin", "https://example.com/acme/infra"}) {
				enginetest.Run(t, top, "git", args...)
			}
			p, want := open(t, Options{Dir: "a", NoEngine: true}), []string{test.code + " x"}
			if test.code == "" {
				want = nil
			}
			equal(t, gapsTo(t, p, "m/dns"), want...)
			if !test.anywhere {
				want = nil
			}
			equal(t, gapsTo(t, p, "other"), want...)
			equal(t, gapsTo(t, open(t, Options{Dir: "a", NoEngine: true, Undeployed: []string{"x"}}), "m/dns"))
		})
	}
}

func TestVarFileOutsideASparseCheckoutIsASign(t *testing.T) {
	top := enter(t, files{"r/main.tf": item, "vars/prod.tfvars": `names = ["p"]`})
	commitAll(t, top)
	enginetest.Run(t, top, "git", "sparse-checkout", "set", "r")
	unseen, err := open(t, Options{}).Roots[0].Unseen(t.Context())
	if err != nil || len(unseen) != 1 {
		t.Fatal(unseen, err)
	}
	equal(t, []string{line(unseen[0].Environment)}, "prod names=[p]")
}

func TestEveryFileThatWasReadMustStayUnchanged(t *testing.T) {
	for name, content := range (files{
		"r/other.tf": "# edited", "r/new.tf": "", "r/new.auto.tfvars": "", "r/terraform.tfvars": "size = 3", "r/terraform.tfstate": stateOf("item", "x"),
		settingsFile: "version = 1 # edited", "caller/main.tf": call("../r"),
	}) {
		t.Run(name, func(t *testing.T) {
			top := enter(t, files{
				"r/main.tf": item, "r/other.tf": "", "r/terraform.tfvars": "size = 2", "r/terraform.tfstate": stateOf("item"), settingsFile: "version = 1", "caller/main.tf": "",
			})
			p := open(t, Options{Dir: "r"})
			environments(t, p.Roots[0])
			enginetest.Write(t, top, files{"r/notes.md": ""})
			if err := p.Unchanged(); err != nil {
				t.Fatal(err)
			}
			enginetest.Write(t, top, files{name: content})
			wantReason(t, p.Unchanged(), "file-changed", filepath.Join(top, filepath.Dir(name)))
		})
	}
}
