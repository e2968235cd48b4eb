// Package examples holds the manual's examples to what tfmod does.
package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// fenced lists the code blocks of a page that are in one language.
func fenced(t *testing.T, page, language string) []string {
	t.Helper()
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

// TestRewriteRules holds each changed line in the manual to the expected diff of a fixture, spacing aside.
func TestRewriteRules(t *testing.T) {
	compact := func(line string) string { return strings.Join(strings.Fields(line), "") }
	scripts, err := filepath.Glob("../fixtures/*/*.txtar")
	if err != nil {
		t.Fatal(err)
	}
	tested := map[string]bool{}
	for _, script := range scripts {
		_, diff, _ := strings.Cut(read(t, script), "-- want.diff --\n")
		for line := range strings.Lines(diff) {
			tested[compact(line)] = true
		}
	}
	for line := range strings.Lines(strings.Join(fenced(t, "../docs/rewrite.md", "diff"), "")) {
		if (line[0] == '+' || line[0] == '-') && !tested[compact(line)] {
			t.Errorf("no fixture has this line of docs/rewrite.md: %s", line)
		}
	}
}
