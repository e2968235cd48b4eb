// Package examples holds the manual's examples to what tfmod does.
package examples

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/transform"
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

// side is the text of a diff without the lines that start with the other side's sign.
func side(diff, other string) string {
	var text strings.Builder
	for line := range strings.Lines(diff) {
		switch {
		case line == "\n":
			text.WriteString(line)
		case !strings.HasPrefix(line, other):
			text.WriteString(line[1:])
		}
	}
	return text.String()
}

func TestReadme(t *testing.T) {
	diff, move := fenced(t, "../README.md", "diff")[0], fenced(t, "../README.md", "hcl")[0]
	before, after := side(diff, "+"), side(diff, "-")
	// The reader may have tried --write.
	if bundled := read(t, "queues/main.tf"); bundled != before && bundled != after {
		t.Errorf("the README does not show queues/main.tf:\n%s", bundled)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.tf": before, "variables.tf": read(t, "queues/variables.tf"), "terraform.tfstate": read(t, "queues/terraform.tfstate"),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)

	result, err := transform.Migrate(t.Context(), transform.Options{Inputs: transform.Inputs{Dir: ".", NoEngine: true}})
	if err != nil {
		t.Fatal(err)
	}
	written := map[string]string{}
	for _, change := range result.Changes {
		written[filepath.Base(change.Path)] = string(change.New)
	}
	if written["main.tf"] != after {
		t.Errorf("main.tf is not what the README shows (errors: %v):\n%s", result.Errors, written["main.tf"])
	}
	if !strings.Contains(written["moved.tf"], move) {
		t.Errorf("moved.tf lacks the README's move:\n%s", written["moved.tf"])
	}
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
