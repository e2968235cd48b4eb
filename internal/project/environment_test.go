package project

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
)

func varFiles(names ...string) []Variable {
	var variables []Variable
	for _, name := range names {
		variables = append(variables, Variable{File: name})
	}
	return variables
}

func TestEnvironments(t *testing.T) {
	applied := stateOf("item")
	workspaces := files{"terraform.tfstate.d/dev/terraform.tfstate": applied, "terraform.tfstate.d/prod/terraform.tfstate": applied, "terraform.tfstate.d/new/x": ""}
	with := func(base, more files) files { maps.Copy(more, base); return more }
	paired := with(workspaces, files{"envs/dev.tfvars": "size = 2", "envs/prod/terraform.tfvars": "size = 3"})
	for _, test := range []struct {
		name    string
		files   files
		options Options
		want    []string
	}{
		{"local", files{"terraform.tfstate": applied}, Options{}, []string{"default 1"}},
		{"none", files{}, Options{}, []string{"default no-state"}},
		{"empty", files{"terraform.tfstate": stateOf()}, Options{}, []string{"default empty-state"}},
		{"foreign", files{"terraform.tfstate": stateOf("x", "y")}, Options{}, []string{"default foreign-state"}},
		{"renamed", files{"terraform.tfstate": stateOf("x"), "m.tf": "moved {\n from = terraform_data.x\n to = terraform_data.item\n}"}, Options{}, []string{"default 1"}},
		{"not asked for", files{"terraform.tfstate": "broken"}, Options{NoState: true}, []string{"default"}},
		{"stale beside a backend", files{"terraform.tfstate": applied, "b.tf": httpBackend}, Options{}, []string{"default no-state"}},
		{"backend path", files{"s/x.json": applied, "b.tf": "terraform {\n backend \"local\" { path = \"s/x.json\" }\n}"}, Options{}, []string{"default 1"}},
		{"--state", files{"s.json": applied, "terraform.tfstate": "broken"}, Options{State: "s.json"}, []string{"default 1"}},
		{"standard input", files{"b.tf": httpBackend}, Options{State: "-", Stdin: strings.NewReader(applied)}, []string{"default 1"}},
		{"--state beside workspaces", with(workspaces, files{"s.json": applied, ".terraform/environment": "prod"}), Options{State: "s.json"}, []string{"prod 1", "dev 1"}},
		{"workspaces", with(workspaces, files{}), Options{}, []string{"dev 1", "prod 1"}},
		{"absent workspace", with(workspaces, files{}), Options{Absent: []string{"dev"}}, []string{"prod 1"}},
		{"mistyped workspace", with(workspaces, files{}), Options{Workspaces: []string{"prdo"}}, []string{"prdo no-state"}},
		{"paired var files", paired, Options{}, []string{"dev size=2 1", "prod size=3 1"}},
		{"one workspace's var file", paired, Options{Variables: varFiles("envs/dev.tfvars")}, []string{"dev size=2 1", "prod size=3 1"}},
		{"ambiguous var files", with(workspaces, files{"a/dev.tfvars": "size = 2", "b/dev.tfvars": "size = 3"}), Options{}, []string{"dev 1", "prod 1"}},
		{
			"declared", files{"b.tf": httpBackend, "1.json": applied, "2.json": applied, "a.tfvars": "size = 2", "b.tfvars": "size = 3", settingsFile: `version = 1
environment "one" {
  state     = "1.json"
  var_files = ["a.tfvars"]
}`},
			Options{Environments: []EnvironmentOptions{{Name: "two", State: "2.json", VarFiles: []string{"b.tfvars"}}}}, []string{"one size=2 1", "two size=3 1"},
		},
		{
			"declared beside the root's own", files{"terraform.tfstate": applied, "p.json": applied, "dev.tfvars": "size = 2", "prod.tfvars": "size = 3"},
			Options{Variables: varFiles("dev.tfvars"), Environments: []EnvironmentOptions{{Name: "prod", State: "p.json"}}}, []string{"prod size=3 1", "default size=2 1"},
		},
		{"state folder", files{"b.tf": httpBackend, "x/dev.tfstate": applied, "x/terraform.tfstate": applied}, Options{StateDir: "x"}, []string{"default 1", "dev 1"}},
		{
			"precedence", files{"terraform.tfvars": "size = 2\nother = 1", "terraform.tfvars.json": `{"size": 3}`, "a.auto.tfvars": "size = 4", "b.auto.tfvars.json": `{"size": 5}`},
			Options{NoState: true, Environ: []string{"TF_VAR_size=1", `TF_VAR_names=[for n in ["x"] : "${n}y"]`}}, []string{"default names=[xy] size=5"},
		},
		{
			"command order", files{"a.tfvars": "size = 2\nnames = []"},
			Options{NoState: true, Variables: []Variable{{Name: "names", Value: "[[never parsed"}, {File: "a.tfvars"}, {Name: "size", Value: "[3]"}}}, []string{"default names=[] size=[3]"},
		},
		{"TF_CLI_ARGS", files{"a b.tfvars": "size = 2"}, Options{NoState: true, Environ: []string{`TF_CLI_ARGS_plan=-var-file "a b.tfvars" -var='names=["q"]'`}}, []string{"default names=[q] size=2"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.files["main.tf"] = item
			top := enter(t, test.files)
			before := enginetest.Snapshot(t, top)
			equal(t, describe(t, open(t, test.options).Roots[0]), test.want...)
			enginetest.Unchanged(t, top, before)
		})
	}
}

func TestTwoEnvironmentsCannotShareAState(t *testing.T) {
	enter(t, files{"main.tf": item, "terraform.tfstate": stateOf("item")})
	_, err := open(t, Options{Environments: []EnvironmentOptions{{Name: "a"}, {Name: "b"}}}).Roots[0].Environments(t.Context())
	wantReason(t, err, "environment", "the same state")
}

func TestVarFilesStayWithTheirRoot(t *testing.T) {
	enter(t, files{"m/main.tf": item, "dev/main.tf": item + call("../m"), "prod/main.tf": item + call("../m"), "dev/x.tfvars": "size = 2"})
	for _, dir := range []string{".", "dev"} {
		p := open(t, Options{Dir: dir, NoState: true, Variables: varFiles("dev/x.tfvars")})
		equal(t, append(describe(t, p.Roots[0]), describe(t, p.Roots[1])...), "default size=2", "default")
	}
}

func TestVarFileErrorsQuoteNoValue(t *testing.T) {
	for name, text := range (files{
		"terraform.tfvars": "size = hunter2", "a.auto.tfvars": `size = "hunter2`, "b.auto.tfvars.json": `{"size": hunter2}`, "c.auto.tfvars": "hunter2 {}",
		"d.auto.tfvars": "size = " + strings.Repeat("[for x in [1,2,3,4,5,6,7,8,9] : ", 12) + `"hunter2"` + strings.Repeat("]", 12),
	}) {
		enter(t, files{"main.tf": item, name: text})
		_, err := open(t, Options{}).Roots[0].Environments(t.Context())
		if wantReason(t, err, "var-file", name); err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the value is quoted: %v", err)
		}
	}
}

func TestUnseen(t *testing.T) {
	pointer := `{"version":3,"backend":{"type":"http","config":{"address":"one"}}}`
	for _, test := range []struct {
		name    string
		files   files
		options Options
		want    []string
	}{
		{"further var file", files{"r/dev.tfvars": `names = ["d"]`, "r/prod.tfvars": `names = ["p"]`}, Options{Variables: varFiles("r/dev.tfvars")}, []string{"prod.tfvars: names: prod names=[p]"}},
		{
			"one that falls back on the default", files{"r/common.tfvars": "size = 1", "r/dev.tfvars": `names = ["d"]`, "r/prod.tfvars": "size = 2"},
			Options{Variables: varFiles("r/common.tfvars", "r/dev.tfvars")}, []string{"prod.tfvars: names,size: prod size=2"},
		},
		{"beside the root", files{"vars/prod.tfvars": "size = 2", "vars/other.tfvars": "size = 2\nx = 1\ny = 1", "s/main.tf": item, "s/prod.tfvars": "size = 3"}, Options{}, []string{"prod.tfvars: size: prod size=2"}},
		{"samples", files{"r/example.tfvars": "size = 2", "r/prod.tfvars.example": "size = 2", "r/tests/a.tfvars": "size = 2", "r/terraform.tfvars": "size = 2"}, Options{}, nil},
		{"broken", files{"r/prod.tfvars": "size ="}, Options{}, []string{"prod.tfvars"}},
		{"absent", files{"r/a.tfvars": "size = 2", "r/b.tfvars": "size = 2", "r/old/c.tfvars": "size = 2", settingsFile: "version = 1\nabsent = [\"r/old/*\"]"}, Options{Absent: []string{"a", "b.tfvars"}}, nil},
		{"one backend file", files{"r/b.tf": httpBackend, "r/backend.hcl": `address = "one"`}, Options{}, nil},
		{"backend files", files{"r/b.tf": httpBackend, "r/a.tfbackend": `address = "one"`, "r/backends/b.hcl": `address = "two"`, "r/.terraform/terraform.tfstate": pointer}, Options{}, []string{"b.hcl"}},
		{
			"workspace left out", files{"r/terraform.tfstate.d/a/terraform.tfstate": stateOf("item"), "r/terraform.tfstate.d/b/terraform.tfstate": stateOf("item")},
			Options{Workspaces: []string{"a"}}, []string{"terraform.tfstate"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.files["r/main.tf"], test.options.Dir, test.options.NoEngine = item, "r", true
			enter(t, test.files)
			unseen, err := open(t, test.options).Roots[0].Unseen(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, u := range unseen {
				text := filepath.Base(u.File)
				if u.Environment != nil {
					text += ": " + strings.Join(u.Sets, ",") + ": " + line(u.Environment)
				}
				got = append(got, text)
			}
			equal(t, got, test.want...)
		})
	}
}

func TestConfinedRepositoryReachesNothingOutside(t *testing.T) {
	outside := t.TempDir()
	enginetest.Write(t, outside, files{"terraform.tfstate": stateOf("item"), "x.tfvars": "size = 2", "x.tf": "", "m/main.tf": item})
	for name, content := range map[string]files{
		"linked state":    {"terraform.tfstate": "-> " + outside + "/terraform.tfstate"},
		"backend path":    {"b.tf": "terraform {\n backend \"local\" { path = \"" + outside + "/terraform.tfstate\" }\n}"},
		"declared state":  {settingsFile: "version = 1\nenvironment \"e\" { state = \"" + outside + "/terraform.tfstate\" }"},
		"linked var file": {"terraform.tfvars": "-> " + outside + "/x.tfvars", "terraform.tfstate": stateOf("item")},
		"linked source":   {"x.tf": "-> " + outside + "/x.tf", "terraform.tfstate": stateOf("item")},
	} {
		t.Run(name, func(t *testing.T) {
			content["main.tf"] = item
			enter(t, content)
			if env := environments(t, open(t, Options{}).Roots[0])[0]; env.State == nil {
				t.Fatalf("it does not work when trusted: %v", env.StateErr)
			}
			found, err := open(t, Options{Confined: true}).Roots[0].Environments(t.Context())
			if err == nil {
				err = found[0].StateErr
			}
			wantReason(t, err, "outside-repository", "outside the repository")
		})
	}
	t.Run("module", func(t *testing.T) {
		enter(t, files{"main.tf": call("./m"), "m": "-> " + outside + "/m"})
		if !open(t, Options{Confined: true}).Roots[0].Tree.Children["m"].ReadOnly {
			t.Error("a module outside the repository can be written")
		}
	})
}
