package terragrunt

import (
	"os"
	"strings"
	"testing"
)

// Those whose template lies in another repository are told to copy it from there.
func TestManualHasTheHook(t *testing.T) {
	page, err := os.ReadFile("../../../docs/environments.md")
	if err != nil {
		t.Fatal(err)
	}
	if _, block, _ := strings.Cut(hook, "\n"); !strings.Contains(strings.ReplaceAll(string(page), "\r\n", "\n"), block) {
		t.Errorf("the page lacks this block:\n%s", block)
	}
}
