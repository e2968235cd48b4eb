package engine

import (
	"os"
	"slices"
	"testing"

	"github.com/tfmod/tfmod/internal/engine/enginetest"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/testenv"
)

func TestEmptyReplyCountsOnlyIfAFailureWouldShow(t *testing.T) {
	for tail, hides := range map[string]bool{"": false, "| cat": true} {
		w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir(), Binary: fakeEngine(t, "#!/bin/sh\n'"+testenv.Tool(t, "tofu")+`' "$@"`+tail), Environ: enginetest.Environ()}
		if text, err := w.Pull(t.Context()); text != nil || (err != nil) != hides || hides && finding.AsReason(err).Code != finding.CodeEnvironment {
			t.Errorf("%q: got %q, %v", tail, text, err)
		}
	}
}

// After a failure the backend may be recorded, and any init would open it.
func TestWrappersOwnInitFails(t *testing.T) {
	for _, program := range []string{"tofu", "terraform"} {
		script := "#!/bin/sh\nengine='" + testenv.Tool(t, program) + `'
if [ "$1" = init ] && "$engine" init >/dev/null 2>&1; then touch unchecked; fi
exec "$engine" "$@"`
		w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir(), Binary: fakeEngine(t, script), Environ: enginetest.Environ()}
		enginetest.Write(t, w.Dir, map[string]string{"main.tf": ""})
		before := enginetest.Snapshot(t, w.Dir)
		if err := w.Init(t.Context(), InitOptions{}); err != nil {
			t.Error(err)
		}
		enginetest.Unchanged(t, w.Dir, before)
	}
}

func TestInitNeedsTheLogOfAWrapper(t *testing.T) {
	for wrapping, refused := range map[string]bool{`exec`: false, `exec 2>&1;`: false, `TF_LOG=ERROR`: true} {
		w := Workdir{Dir: t.TempDir(), Binary: fakeEngine(t, "#!/bin/sh\n"+wrapping+" '"+testenv.Tool(t, "tofu")+`' "$@"`), Environ: enginetest.Environ()}
		if err := w.checkInitArguments(t.Context(), "gcs"); (err != nil) != refused || w.checkInitArguments(t.Context(), "s3") != nil {
			t.Errorf("%s: got %v", wrapping, err)
		}
	}
}

func TestSelectionStaysBlockedForAnEngineThatMayLiveOn(t *testing.T) {
	for code, stays := range map[string]bool{finding.CodeTimeout: true, finding.CodeEngine: false} {
		t.Setenv("TMPDIR", t.TempDir())
		var w Workdir
		err := InScratch(func(dir string) error {
			w.DataDir = dir
			enginetest.Write(t, dir, map[string]string{StateFile: "credentials"})
			restore, err := w.blockSelection(t.Context(), true)
			if err != nil {
				return err
			}
			return restore(&finding.Reason{Code: code})
		})
		if left, _ := os.ReadDir(w.DataDir); err != nil || stays != (len(left) > 0) || stays && (len(left) != 1 || left[0].Name() != selectionFile) {
			t.Errorf("%s: got %v, %v", code, left, err)
		}
	}
}

func TestWrapperListsInTheWorkspaceThatItWillOpen(t *testing.T) {
	const script = `#!/bin/sh
case $TF_WORKSPACE in
default) printf '  %s\n' default denied ;;
prod) printf '  %s\n' default prod ;;
*) printf '  %s\n' default ;;
esac`
	w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir(), Binary: fakeEngine(t, script), Workspace: "prod"}
	if names, err := w.Workspaces(t.Context()); err != nil || !slices.Equal(names, []string{DefaultWorkspace, "prod", "denied"}) {
		t.Errorf("got %q, %v", names, err)
	}
	if err := w.mayOpen(t.Context()); err != nil {
		t.Error(err)
	}
	for name, code := range map[string]string{"denied": finding.CodeWouldWrite, "missing": finding.CodeNoState} {
		w.Workspace = name
		if err := w.mayOpen(t.Context()); err == nil || finding.AsReason(err).Code != code {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestScriptMayPassAVariableOn(t *testing.T) {
	for line, assigns := range map[string]bool{
		`run -e TF_WORKSPACE=$TF_WORKSPACE -e TF_DATA_DIR="${TF_DATA_DIR:-}" tofu`: false, `TF_WORKSPACE=${TF_WORKSPACE:-dev} tofu`: true, `TF_DATA_DIR=$TF_DATA_DIR/x tofu`: true,
		`[ $# -gt 0 ] && unset -v TF_LOG TF_WORKSPACE`: true, `env --unset=TF_DATA_DIR tofu`: true, `unset TF_LOG; echo $TF_WORKSPACE # unset TF_WORKSPACE`: false,
	} {
		if scriptMatches(fakeEngine(t, "#!/bin/sh\n"+line), assignment) != assigns {
			t.Errorf("%s: want %v", line, assigns)
		}
	}
}

func TestWrappersOwnLinesAreNoWorkspaces(t *testing.T) {
	for line, refused := range map[string]bool{"* main": true, "Profile:\n  default": true, "  Using the profile x": false} {
		w := Workdir{Dir: t.TempDir(), DataDir: t.TempDir(), Binary: fakeEngine(t, "#!/bin/sh\necho '"+line+"'\nexec '"+testenv.Tool(t, "tofu")+`' "$@"`), Environ: enginetest.Environ()}
		if names, err := w.Workspaces(t.Context()); (err != nil) != refused || !refused && !slices.Equal(names, []string{DefaultWorkspace}) {
			t.Errorf("%q: got %q, %v", line, names, err)
		}
	}
}
