// Package testenv finds and runs the real programs that tests use as their judge.
package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// Tool returns the path of a program. Without it the test is skipped, or in CI fails.
func Tool(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("CI") != "" {
		tb.Fatalf("%s is not on PATH, and CI may not skip this test", name)
	}
	tb.Skipf("%s is not on PATH; scripts/test installs it", name)
	return ""
}

// judges has the releases whose functions and warnings tfmod follows.
var judges = map[string]string{"tofu": "1.11.", "terraform": "1.15."}

// Judge is Tool for a test that holds only for those releases.
func Judge(tb testing.TB, engine string) string {
	tb.Helper()
	path := Tool(tb, engine)
	if !IsJudge(engine) {
		stop := tb.Skipf
		if os.Getenv("CI") != "" {
			stop = tb.Fatalf
		}
		stop("this test needs %s %sx, and %s is another release", engine, judges[engine], path)
	}
	return path
}

// IsJudge reports whether the engine on PATH is of such a release.
func IsJudge(engine string) bool {
	cmd := exec.Command(engine, "version")
	cmd.Env = append(cmd.Environ(), Offline()...)
	version, err := cmd.Output()
	return err == nil && bytes.Contains(version, []byte(" v"+judges[engine]))
}

// Offline lists the environment variables that keep an engine off the network and away from prompts.
func Offline() []string {
	return []string{"CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + os.DevNull, "TF_IN_AUTOMATION=1", "TF_INPUT=0"}
}
