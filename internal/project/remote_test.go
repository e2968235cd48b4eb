package project

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
)

func TestHTTPBackend(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			backend := enginetest.NewBackend(t)
			address := "address=" + backend.URL
			top := enter(t, files{"main.tf": item + httpBackend})
			enginetest.Run(t, top, program, "init", "-backend-config="+address+"/prod")
			enginetest.Run(t, top, program, "apply", "-auto-approve", `-var=names=["a","b"]`)
			enginetest.Run(t, top, program, "init", "-reconfigure", "-backend-config="+address+"/dev")
			equal(t, describe(t, open(t, Options{}).Roots[0]), "default no-state")
			enginetest.Run(t, top, program, "apply", "-auto-approve")
			backend.Freeze()
			before := enginetest.Snapshot(t, top)

			env := environments(t, open(t, Options{}).Roots[0])[0]
			equal(t, []string{line(env), env.Environment.State}, "default 1", program+" state pull")
			declared := []EnvironmentOptions{{Name: "prod", BackendConfig: []string{address + "/prod"}}}
			equal(t, describe(t, open(t, Options{Environments: declared}).Roots[0]), "prod 2", "default 1")
			declared = append(declared, EnvironmentOptions{Name: "dev", BackendConfig: []string{address + "/dev"}})
			equal(t, describe(t, open(t, Options{Environments: declared}).Roots[0]), "prod 2", "dev 1")
			for _, options := range []Options{{NoEngine: true}, {Confined: true}} {
				wantReason(t, environments(t, open(t, options).Roots[0])[0].StateErr, "no-state", "may not run an engine")
			}
			enginetest.Unchanged(t, top, before)
		})
	}
}

func TestBackendTrouble(t *testing.T) {
	backend := enginetest.NewBackend(t)
	top := enter(t, files{"main.tf": item + httpBackend})
	enginetest.Run(t, top, "tofu", "init", "-backend-config=address="+backend.URL+"/?token=hunter2-abc", "-backend-config=retry_max=0")

	backend.Answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	wantReason(t, environments(t, open(t, Options{}).Roots[0])[0].StateErr, "engine", "requires auth")

	backend.Answer(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	reason := environments(t, open(t, Options{}).Roots[0])[0].StateErr
	if wantReason(t, reason, "engine", "(redacted)"); strings.Contains(reason.Error(), "hunter2") {
		t.Errorf("the token is passed on: %v", reason)
	}

	backend.Answer(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	wantReason(t, environments(t, open(t, Options{Timeout: 500 * time.Millisecond}).Roots[0])[0].StateErr, "timeout", "500ms")
}

func TestInitLeavesACloneClean(t *testing.T) {
	backend := enginetest.NewBackend(t)
	module := enginetest.Repository(t, files{"main.tf": item})
	commitAll(t, module)
	content := files{"main.tf": call("git::file://"+module) + "terraform {\n backend \"http\" { address = \"" + backend.URL + "\" }\n}"}
	deployed := enginetest.Repository(t, content)
	enginetest.Run(t, deployed, "tofu", "init")
	enginetest.Run(t, deployed, "tofu", "apply", "-auto-approve")
	backend.Freeze()

	top := enter(t, content)
	commitAll(t, top)
	wantReason(t, environments(t, open(t, Options{}).Roots[0])[0].StateErr, "no-state", "--init")
	root := open(t, Options{Init: true, Confined: true}).Roots[0]
	equal(t, describe(t, root), "default 1")
	if child := root.Tree.Children["m"]; child == nil || !child.ReadOnly {
		t.Errorf("the installed module is %+v", child)
	}
	equal(t, strings.Fields(enginetest.Run(t, top, "git", "status", "--porcelain")))
}

func TestEncryptedWorkspaces(t *testing.T) {
	top := enter(t, files{"main.tf": item + enginetest.Encryption})
	passphrase := "-var=passphrase=" + enginetest.Passphrase
	enginetest.Run(t, top, "tofu", "apply", "-auto-approve", passphrase)
	enginetest.Run(t, top, "tofu", "workspace", "new", passphrase, "prod")
	enginetest.Run(t, top, "tofu", "apply", "-auto-approve", passphrase, `-var=names=["a","b"]`)
	before := enginetest.Snapshot(t, top)

	known := "passphrase=" + enginetest.Passphrase
	equal(t, describe(t, open(t, Options{Environ: []string{"TF_VAR_" + known, "TF_WORKSPACE=typo"}}).Roots[0]), "default "+known+" 1", "prod "+known+" 2")
	equal(t, describe(t, open(t, Options{NoEngine: true}).Roots[0]), "default encrypted-state", "prod encrypted-state")
	wrong := Options{Workspaces: []string{"prod"}, Variables: []Variable{{Name: "passphrase", Value: "another-long-passphrase"}}}
	wantReason(t, environments(t, open(t, wrong).Roots[0])[0].StateErr, "engine", "decrypt")
	enginetest.Unchanged(t, top, before)
}

func TestUnitSources(t *testing.T) {
	const include = "include \"root\" {\n path = find_in_parent_folders(\"root.hcl\")\n expose = true\n}\n"
	source := func(text string) string { return "terraform { source = \"" + text + "\" }\n" }
	enter(t, files{
		"modules/dns/main.tf":          item + httpBackend,
		"live/root.hcl":                `locals { base = "${get_parent_terragrunt_dir()}/../modules" }`,
		"live/a/terragrunt.hcl":        source("../../modules//dns"),
		"live/b/terragrunt.hcl":        include + source("${include.root.locals.base}/dns"),
		"live/c/terragrunt.hcl":        source(`${dirname(find_in_parent_folders("modules"))}/modules/dns`),
		"live/d/terragrunt.hcl":        source("git::https://example.com/x.git//dns?ref=${local.v}"),
		"live/d/moved.tf":              "",
		"live/e/terragrunt.hcl":        source(`${run_cmd("echo", "../../modules")}/dns`),
		"live/f/terragrunt.hcl":        source("../../modules/dns"),
		"live/f/outputs.tf":            `output "x" { value = terraform_data.item[0].id }`,
		"old/terragrunt.hcl":           source("${get_repo_root()}/modules/${path_relative_to_include()}"),
		"old/dns/terragrunt.hcl":       "include { path = find_in_parent_folders() }",
		"own/terragrunt.hcl":           "",
		"own/main.tf":                  item,
		"only-settings/terragrunt.hcl": "inputs = {}",
	})
	equal(t, rootNames(open(t, Options{NoEngine: true})), "live/a unit", "live/b unit", "live/c unit", "live/e broken unit", "live/f broken unit", "old/dns unit", "own unit")
}

func TestTerragrunt(t *testing.T) {
	backend := enginetest.NewBackend(t)
	const include = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n"
	top := enter(t, files{
		"modules/dns/main.tf": item + `output "o" { value = "from-a" }`, "modules/dns/moved.tf": "",
		"live/root.hcl": `remote_state {
  backend  = "http"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { address = "` + backend.URL + `/${path_relative_to_include()}" }
}`,
		"live/a/terragrunt.hcl": include + "terraform { source = \"../../modules//dns\" }\ninputs = { names = [\"x\"] }",
		"live/a/old.tf":         "moved {\n from = terraform_data.old\n to = terraform_data.item\n}",
		"live/b/size.tfvars":    "size = 7",
		"live/b/terragrunt.hcl": include + `dependency "a" { config_path = "../a" }
terraform {
  source = format("%s/dns", "../../modules")
  extra_arguments "size" {
    commands           = ["plan", "apply"]
    required_var_files = ["${get_terragrunt_dir()}/size.tfvars"]
  }
}
inputs = { names = ["y", dependency.a.outputs.o] }`,
		"local/terragrunt.hcl": `terraform { source = "../modules/dns" }`,
	})
	for _, unit := range []string{"live/a", "live/b", "local"} {
		enginetest.Run(t, filepath.Join(top, unit), "terragrunt", "apply", "-auto-approve")
	}
	if err := os.RemoveAll("live/a/.terragrunt-cache"); err != nil {
		t.Fatal(err)
	}
	backend.Freeze()
	before := enginetest.Snapshot(t, top)

	p := open(t, Options{Dir: "live/a"})
	equal(t, rootNames(p), "live/a unit", "live/b outside unit", "local outside unit")
	for i, want := range []string{"default names=[x] 1", "default names=[y,from-a] size=7 2", "default 1"} {
		equal(t, describe(t, p.Roots[i]), want)
	}
	// A moved.tf in the unit would replace that of the source.
	if file, _ := p.Roots[0].MovesFile(); file != filepath.Join(top, "live/a/tfmod-moved.tf") || len(p.Roots[0].ExtraMoved()) != 1 {
		t.Errorf("the moves go in %s, beside %v", file, p.Roots[0].ExtraMoved())
	}
	enginetest.Unchanged(t, top, before)
}
