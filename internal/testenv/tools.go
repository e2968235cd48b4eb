// Package testenv finds and runs the real programs that tests use as their judge.
package testenv

import (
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

// Offline lists the environment variables that keep an engine off the network and away from prompts.
func Offline() []string {
	return []string{"CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + os.DevNull, "TF_IN_AUTOMATION=1", "TF_INPUT=0"}
}
