package edit

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/testenv"
)

func TestNoStepPlansADestroy(t *testing.T) {
	for _, name := range []string{"tofu", "terraform"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			engine, top, data := testenv.Tool(t, name), makeTree(t, oldTree), t.TempDir()
			run := func(args ...string) (string, error) {
				cmd := exec.Command(engine, append(args, "-no-color")...)
				cmd.Dir, cmd.Env = filepath.Join(top, "prod"), append(append(os.Environ(), testenv.Offline()...), "TF_DATA_DIR="+data)
				out, err := cmd.CombinedOutput()
				return string(out), err
			}
			state := "-state=" + filepath.Join(data, "state")
			for _, args := range [][]string{{"init"}, {"apply", "-auto-approve", state}} {
				if out, err := run(args...); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
			}

			// Without the markers, the first file alone does harm.
			put(t, top, files{"modules/m/main.tf": newTree["modules/m/main.tf"]})
			if out, _ := run("plan", state); !strings.Contains(out, "1 to destroy") {
				t.Fatalf("half of the change plans no destroy:\n%s", out)
			}
			put(t, top, oldTree)

			var planned files
			blocked := 0
			plan := func(_, _ string) error {
				tree := snapshot(t, top)
				maps.DeleteFunc(tree, func(name, _ string) bool {
					return !strings.HasPrefix(name, "prod/") && !strings.HasPrefix(name, "modules/") || strings.HasSuffix(name, ".old")
				})
				if maps.Equal(tree, planned) {
					return nil
				}
				planned = tree
				switch out, err := run("plan", state); {
				case err != nil && strings.Contains(out, `Run "tfmod recover" in this folder`):
					blocked++
				case err != nil || !strings.Contains(out, "No changes") && !strings.Contains(out, "0 to add, 0 to change, 0 to destroy"):
					t.Errorf("with %q: %v\n%s", tree, err, out)
				}
				return nil
			}
			must(t, migrate(top, plan))
			must(t, plan("", ""))
			if blocked == 0 {
				t.Error("no plan was blocked")
			}
		})
	}
}
