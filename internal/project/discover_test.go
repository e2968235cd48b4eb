package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/project/paths"
)

func TestRoots(t *testing.T) {
	shared := files{
		"modules/dns/main.tf": item, "modules/wrap/main.tf": call("../dns"), "other/main.tf": item,
		"envs/dev/main.tf": call("../../modules/dns"), "envs/prod/main.tf": call("../../modules/wrap/"),
	}
	for _, test := range []struct {
		name    string
		files   files
		options Options
		want    []string
	}{
		{"all", shared, Options{}, []string{"envs/dev", "envs/prod", "other"}},
		{"one root", shared, Options{Dir: "envs/prod"}, []string{"envs/prod", "envs/dev outside"}},
		{"only a module", shared, Options{Dir: "modules/dns"}, []string{"envs/dev outside", "envs/prod outside"}},
		{"undeployed", shared, Options{Undeployed: []string{"*/dev", "other"}}, []string{"envs/dev undeployed", "envs/prod", "other undeployed"}},
		{"undeployed, with state", files{"main.tf": item, "terraform.tfstate": stateOf("item")}, Options{Undeployed: []string{"."}}, []string{"."}},
		{"called, with state", files{"a/main.tf": item, "a/terraform.tfstate": stateOf("item"), "b/main.tf": call("../a")}, Options{}, []string{"a", "b"}},
		{"called, with emptied state", files{"a/main.tf": item, "a/terraform.tfstate": stateOf(), "b/main.tf": call("../a")}, Options{}, []string{"b"}},
		{"called, with a backend", files{"a/main.tf": item + httpBackend, "b/main.tf": call("../a")}, Options{}, []string{"a", "b"}},
		{"called by an example", files{"main.tf": item, "examples/x/main.tf": call("../..")}, Options{}, []string{"examples/x"}},
		{"called by an example, with --state", files{"main.tf": item, "examples/x/main.tf": call("../..")}, Options{State: "s"}, []string{".", "examples/x"}},
		{"caches", files{"main.tf": item, ".terraform/modules/x/main.tf": item, "node_modules/x/main.tf": item, "data/modules/modules.json": `{"Modules":[]}`, "data/modules/x/main.tf": item}, Options{}, []string{"."}},
		{"JSON caller", files{"m/main.tf": item, "r/main.tf.json": `{"module":{"m":{"source":"../m"}}}`}, Options{Dir: "m"}, []string{"r outside"}},
		{"call in a comment", files{"m/main.tf": item, "r/main.tf": "/*\n" + call("../m") + "*/"}, Options{Dir: "m"}, []string{"m"}},
		{"unrelated broken file", files{"a/main.tf": item, "b/main.tf": "resource {{"}, Options{Dir: "a"}, []string{"a"}},
		{"broken caller", files{"m/main.tf": item, "a/main.tf": call("../m"), "b/main.tf": call("../m") + "{{"}, Options{Dir: "a"}, []string{"a", "b outside broken"}},
		{"computed version", files{"dns/main.tf": item, "b/main.tf": call("git::https://example.com/${var.x}/dns")}, Options{}, []string{"b", "dns"}},
		{"linked files", files{"common/main.tf": item, "dev/main.tf": "-> ../common/main.tf", "prod/main.tf": "-> ../common/main.tf"}, Options{Dir: "dev"}, []string{"dev", "prod outside"}},
		{"linked module", files{"m/main.tf": item, "a/main.tf": call("../m"), "b/link": "-> ../m", "b/main.tf": call("./link")}, Options{Dir: "a"}, []string{"a", "b outside"}},
		{"cycle", files{"a/main.tf": call("../b"), "b/main.tf": call("../a"), "a/loop": "-> .."}, Options{}, []string{"a broken"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			enter(t, test.files)
			equal(t, rootNames(open(t, test.options)), test.want...)
		})
	}
}

func TestBrokenRootNamesWhatItTouches(t *testing.T) {
	top := enter(t, files{"m/main.tf": call("../n"), "n/main.tf": item, "a/main.tf": call("../m") + "{{"})
	equal(t, open(t, Options{}).Roots[0].Touches, filepath.Join(top, "a"), filepath.Join(top, "m"), filepath.Join(top, "n"))
}

func TestCallersAreFoundOutsideGit(t *testing.T) {
	dir := paths.Resolve("", t.TempDir())
	enginetest.Write(t, dir, files{"m/main.tf": item, "envs/dev/main.tf": call("../../m"), "envs/prod/main.tf": call("../../m")})
	t.Chdir(filepath.Join(dir, "envs/dev"))
	equal(t, rootNames(open(t, Options{})), ".", filepath.ToSlash(dir)+"/envs/prod outside")
}

func TestLibrary(t *testing.T) {
	enter(t, files{
		"a/main.tf": item, "a/example.tfvars": "", "b/main.tf": item + httpBackend, "c/main.tf": item, "c/envs/dev.tfvars": "",
		"d/main.tf": item + `provider "x" { region = "y" }`,
	})
	p := open(t, Options{})
	p.Roots = slices.DeleteFunc(p.Roots, func(r *Root) bool { return !r.Library })
	equal(t, rootNames(p), "a")
}

func TestBadOptions(t *testing.T) {
	enter(t, files{"a/main.tf": item, "b/main.tf": item, "docs/x.md": ""})
	for _, test := range []struct {
		options    Options
		code, text string
	}{
		{Options{Dir: "nowhere"}, "unreadable", "nowhere"},
		{Options{Dir: "a/main.tf"}, "not-a-folder", "main.tf"},
		{Options{Dir: "docs"}, "no-configuration", "docs"},
		{Options{State: "s"}, "usage", "2 roots"},
		{Options{Workspaces: []string{"../x"}}, "usage", "workspace name"},
		{Options{Variables: []Variable{{Name: "nmaes"}}}, "usage", "nmaes"},
		{Options{Variables: []Variable{{File: "x.tfvars"}}}, "var-file", "x.tfvars"},
		{Options{Environments: []EnvironmentOptions{{Name: "e"}}}, "environment", "which root"},
		{Options{Environments: []EnvironmentOptions{{Name: "e", Root: "docs"}}}, "environment", "no configuration"},
		{Options{Environments: []EnvironmentOptions{{Name: "e", Root: "a"}, {Name: "e", Root: "a"}}}, "environment", "twice"},
	} {
		_, err := tryOpen(t, test.options)
		wantReason(t, err, test.code, test.text)
	}
}

func TestMovesFile(t *testing.T) {
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"new":          {files{}, "moved.tf"},
		"existing":     {files{"r/moved.tf": "# Moves.\n"}, "moved.tf"},
		"shadowed":     {files{"r/moved.tofu": ""}, "tfmod-moved.tf"},
		"ignored":      {files{".gitignore": "*moved*.tf"}, "tfmod.tf"},
		"root ignored": {files{".gitignore": "r/"}, "moved.tf"},
		"a link":       {files{"r/moved.tf": "-> ../x.txt", "x.txt": ""}, "tfmod-moved.tf"},
		"linked to":    {files{"r/moved.tf": "", "s/moved.tf": "-> ../r/moved.tf"}, "tfmod-moved.tf"},
		"generated":    {files{"r/moved.tf": "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n"}, "tfmod-moved.tf"},
	} {
		t.Run(name, func(t *testing.T) {
			test.files["r/main.tf"] = item
			top := enter(t, test.files)
			if got, err := open(t, Options{Dir: "r"}).Roots[0].MovesFile(); got != filepath.Join(top, "r", test.want) {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestRunsOfAModuleAreFoundInAnyTest(t *testing.T) {
	run := func(name, source string) string {
		return fmt.Sprintf("run %q {\n  module {\n    source = %q\n  }\n}\n", name, source)
	}
	top := enter(t, files{
		"m/main.tf": item, "m/own.tftest.hcl": run("own", "./"), "a/main.tf": "", "a/tests/x.tftest.hcl": run("one", "../m") + run("other", "./n") + `run "root" {}`,
		"tests/y.tftest.hcl": run("two", "./m"),
	})
	var got []string
	for _, found := range open(t, Options{Dir: "m"}).RunsOf(filepath.Join(top, "m")) {
		got = append(got, found.Block.Labels[0])
	}
	equal(t, got, "one", "two")
}
