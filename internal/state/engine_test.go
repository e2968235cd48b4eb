package state

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/testenv"
)

const configuration = `
variable "round" { default = 1 }

resource "terraform_data" "typed" {
  for_each = toset(["0", "a\"$${b}\n"])
  input    = { set = toset([2, 1]), list = tolist(["x"]), record = { type = "string", value = "v" }, part = ["x", sensitive("s")] }
}

# Its replacement fails, which leaves a tainted and a deposed object.
resource "terraform_data" "failing" {
  count            = 1
  triggers_replace = var.round
  lifecycle { create_before_destroy = true }
  provisioner "local-exec" { command = "exit ${var.round - 1}" }
}

module "outer" {
  source   = "./outer"
  for_each = toset(["é \"q\""])
}
`

// workspace is a folder in which a real engine runs.
type workspace struct {
	t           *testing.T
	engine, dir string
}

func newWorkspace(t *testing.T, engine string, files map[string]string) workspace {
	w := workspace{t, testenv.Tool(t, engine), t.TempDir()}
	for name, text := range files {
		path := filepath.Join(w.dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	w.run("init")
	return w
}

func (w workspace) command(args ...string) *exec.Cmd {
	cmd := exec.Command(w.engine, args...)
	cmd.Dir, cmd.Env = w.dir, append(os.Environ(), testenv.Offline()...)
	return cmd
}

func (w workspace) run(args ...string) []byte {
	w.t.Helper()
	var stderr bytes.Buffer
	cmd := w.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%q: %v\n%s", args, err, &stderr)
	}
	return out
}

func TestStateOfARealEngine(t *testing.T) {
	for _, engine := range []string{"tofu", "terraform"} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, engine, map[string]string{
				"main.tf":             configuration,
				"backend.tf":          "terraform {\n  backend \"local\" {}\n}\n",
				"outer/main.tf":       "module \"inner\" {\n  source = \"./inner\"\n  count  = 1\n}\n",
				"outer/inner/main.tf": `resource "terraform_data" "lone" {}`,
			})
			_, err := Parse("show", w.run("show", "-json"))
			wantCode(t, err, finding.CodeEmptyState)
			w.run("apply", "-auto-approve")
			if w.command("apply", "-auto-approve", "-var=round=2").Run() == nil {
				t.Fatal("the provisioner did not fail")
			}

			for form, input := range map[string]string{
				"state pull": `{set = toset([1, 2]), list = tolist(["x"]), record = {type = "string", value = "v"}, part = ["x", secret]}`,
				"show -json": `{set = [1, 2], list = ["x"], record = {type = "string", value = "v"}, part = ["x", secret]}`,
			} {
				s := mustParse(t, string(w.run(strings.Fields(form)...)))
				want := []string{`terraform_data.failing[0] tainted`, `terraform_data.failing[0] deposed`, `terraform_data.typed["0"]`,
					`terraform_data.typed["a\"$${b}\n"]`, `module.outer["é \"q\""].module.inner[0].terraform_data.lone`}
				if got := addresses(s); !slices.Equal(got, want) {
					t.Fatalf("%s: got %q", form, got)
				}
				attributes := s.Resources[1].Objects[0].Attributes()
				wantValue(t, attributes.GetAttr("input"), input)
				wantValue(t, attributes.GetAttr("output"), input)
			}

			w.run("plan", "-out=plan")
			_, err = Parse("plan", w.run("show", "-json", "plan"))
			wantCode(t, err, finding.CodePlanNotState)
			for name, code := range map[string]string{"plan": finding.CodePlanNotState, ".terraform/terraform.tfstate": finding.CodeBackendPointer, "main.tf": finding.CodeInvalidState} {
				_, err := ReadFile(filepath.Join(w.dir, name))
				wantCode(t, err, code)
			}
		})
	}
}

func TestStateThatTofuEncrypted(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "tofu", map[string]string{"main.tf": `
terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = "only for this test" }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}
resource "terraform_data" "a" {}
`})
	w.run("apply", "-auto-approve")
	_, err := ReadFile(filepath.Join(w.dir, "terraform.tfstate"))
	wantCode(t, err, finding.CodeEncryptedState)
	if got := addresses(mustParse(t, string(w.run("state", "pull")))); !slices.Equal(got, []string{"terraform_data.a"}) {
		t.Errorf("the remedy gives %q", got)
	}
}
