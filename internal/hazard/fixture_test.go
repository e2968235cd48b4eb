package hazard_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/testenv"
)

// write unpacks a txtar archive whose comment is main.tf.
func write(t *testing.T, src string) string {
	t.Helper()
	archive, dir := txtar.Parse([]byte(src)), t.TempDir()
	archive.Files = append(archive.Files, txtar.File{Name: "main.tf", Data: archive.Comment})
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func load(t *testing.T, dir string) *config.Tree {
	t.Helper()
	root, err := new(config.Loader).Tree(dir, filepath.Join(dir, ".terraform"))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// silent stands for the cause where there must be no hazard.
const silent = ""

// expect wants exactly one hazard, of the rule and with the text in its cause.
func expect(t *testing.T, hazards []finding.Hazard, rule, cause string) {
	t.Helper()
	switch {
	case cause == silent && len(hazards) == 0:
	case cause == silent || len(hazards) != 1:
		t.Errorf("got %+v, want %q", hazards, cause)
	case hazards[0].Rule != rule || !strings.Contains(hazards[0].Cause, cause) || hazards[0].Remedy == "" || hazards[0].At.Line == 0:
		t.Errorf("got %+v, want %s with %q", hazards[0], rule, cause)
	}
}

// tofu runs the engine, and fails the test if it does.
func tofu(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := tryTofu(t, dir, args...)
	if err != nil {
		t.Fatalf("tofu %s: %v\n%s", args[0], err, out)
	}
	return out
}

func tryTofu(t *testing.T, dir string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Tool(t, "tofu"), append(args, "-no-color")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), testenv.Offline()...)
	out, err := cmd.CombinedOutput()
	return string(out), err
}
