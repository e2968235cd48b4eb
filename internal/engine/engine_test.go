package engine

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/testenv"
)

func TestEveryWorkspaceIsReadWithoutSelectingIt(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		t.Run(program, func(t *testing.T) {
			dir := enginetest.Repository(t, map[string]string{"main.tf": `resource "terraform_data" "x" { triggers_replace = terraform.workspace }`})
			for _, name := range []string{"dev", "prod"} {
				enginetest.Run(t, dir, program, "workspace", "new", name)
				enginetest.Run(t, dir, program, "apply", "-auto-approve")
			}
			before := enginetest.Snapshot(t, dir)
			w := Workdir{Binary: testenv.Tool(t, program), Dir: dir, DataDir: filepath.Join(dir, ".terraform"), Environ: enginetest.Environ("TF_WORKSPACE=typo", "TF_LOG=trace", "TF_LOG_PATH=log")}
			names, err := w.Workspaces(t.Context())
			if err != nil || !slices.Equal(names, []string{"default", "dev", "prod"}) {
				t.Fatal(names, err)
			}
			for _, w.Workspace = range names {
				src, err := w.Pull(t.Context())
				if err != nil || (src == nil) != (w.Workspace == DefaultWorkspace) {
					t.Fatalf("%s: got %q, %v", w.Workspace, src, err)
				}
				if src == nil {
					continue
				}
				s, err := state.Parse(w.Workspace, src)
				if err != nil {
					t.Fatal(err)
				}
				if got, _ := s.Resources[0].Objects[0].Attribute("triggers_replace"); got.AsString() != w.Workspace {
					t.Errorf("asked for %s, got the state of %#v", w.Workspace, got)
				}
			}
			enginetest.Unchanged(t, dir, before)
		})
	}
}

func TestOddNameDoesNotEndTheList(t *testing.T) {
	output := "Warning: Deprecated\n\n  on main.tf line 3, in terraform:\n   3:   x = 1\n\nUse another\ninstead.\n* default\n  Copy of prod\n  prod\n\n"
	if got := workspaceNames(output); !slices.Equal(got, []string{"default", "prod"}) {
		t.Errorf("got %q", got)
	}
}

func TestMessagesHoldNoSecret(t *testing.T) {
	w := Workdir{Secrets: []string{"open sesame"}, Environ: []string{"ARM_CLIENT_SECRET=from-env", "HOME=/home"}}
	diagnostic := "\x1b[31m╷\n│ Error: Invalid index\n│ \n│   on main.tf line 3, in locals:\n│    3:   x = \"literal\"\n│     ├───\n│     │ var.x is \"value\"\n│ \n│ The key \"k\" is wrong.\n╵"
	for _, test := range []struct {
		output  string
		details bool
		want    string
	}{
		{diagnostic, true, `Invalid index. (main.tf line 3) The key "k" is wrong`},
		{diagnostic, false, "Invalid index. (main.tf line 3)"},
		{"denied for open\nsesame and from-env in /home", true, "denied for (redacted) and (redacted) in /home"},
		{`GET https://me:pw@host/path?sig=abc failed`, true, "GET https://(redacted)@host/path?(redacted) failed"},
		{"denied\nerror occurred:\n\n* Failed to execute \"tofu init -backend-config=password=x\" in ./cache", true, "denied"},
		{`Hook "h" (command: login --token x) exited with non-zero exit code 3`, true, `Hook "h" exit code 3`},
		{"Error: Bad\nwith local.a as \"x\",\n     local.b as \"y\".\nIt failed.", true, "Bad. It failed"},
		{"10:00:00.000 ERROR  [/dep] tfmod: Error: Bad\n10:00:00.000 ERROR  [/dep] tfmod:    6: password = \"x\"", true, "Bad"},
		{"10:00:00.000 INFO   Downloading\n10:00:00.001 ERROR  tofu: no bucket", true, "no bucket"},
	} {
		if got := w.summarise(test.output, test.details); got != test.want {
			t.Errorf("got  %q\nwant %q", got, test.want)
		}
	}
}

func TestSavedLockIsLentAndTakenBack(t *testing.T) {
	top := t.TempDir()
	enginetest.Write(t, top, map[string]string{"shared": "committed", "root/" + lockFile: "-> ../shared", savedLock("data", []byte("committed")): "with this platform"})
	w := Workdir{Dir: filepath.Join(top, "root"), DataDir: filepath.Join(top, "data")}
	for _, want := range []string{"with this platform", "changed"} {
		before := enginetest.Snapshot(t, top)
		if seen, err := w.reading(func() ([]byte, error) { return w.readLock(), nil }); err != nil || string(seen) != want {
			t.Errorf("the engine saw %q, %v; want %q", seen, err, want)
		}
		enginetest.Unchanged(t, top, before)
		enginetest.Write(t, top, map[string]string{"shared": "changed"})
	}
}

func TestKeepLockFiles(t *testing.T) {
	top := t.TempDir()
	enginetest.Write(t, top, map[string]string{"old/" + lockFile: "before", "new/main.tf": ""})
	before := enginetest.Snapshot(t, top)
	err := KeepLockFiles([]string{filepath.Join(top, "old"), filepath.Join(top, "new")}, func() error {
		enginetest.Write(t, top, map[string]string{"old/" + lockFile: "after", "new/" + lockFile: "after"})
		return os.ErrClosed
	})
	if err == nil {
		t.Error("the error is lost")
	}
	enginetest.Unchanged(t, top, before)
}
