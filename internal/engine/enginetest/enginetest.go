// Package enginetest deploys small repositories with the real engines, for tests.
package enginetest

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/testenv"
)

// Passphrase unlocks a root that has Encryption, as var.passphrase.
const Passphrase = "correct-horse-battery-staple"

// Encryption is configuration that makes OpenTofu encrypt state and plans.
const Encryption = `
variable "passphrase" { sensitive = true }
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
    plan { method = method.aes_gcm.m }
  }
}
`

// Environ is the process environment without the developer's own settings for the engines.
func Environ(extra ...string) []string {
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return slices.ContainsFunc([]string{"TF_", "TG_", "TERRAGRUNT_", "GIT_"}, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
	})
	return slices.Concat(environ, testenv.Offline(), extra)
}

// Repository makes a git repository with the files, and returns its real path.
func Repository(tb testing.TB, files map[string]string) string {
	tb.Helper()
	top, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	Write(tb, top, files)
	Run(tb, top, "git", "init", "-q")
	return top
}

// Write writes files below dir. A content of "-> TARGET" makes a link.
func Write(tb testing.TB, dir string, files map[string]string) {
	tb.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if target, link := strings.CutPrefix(text, "-> "); err == nil && link {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(text), 0o644)
		}
		if err != nil {
			tb.Fatal(err)
		}
	}
}

// Run runs a program that must succeed, and returns its standard output.
func Run(tb testing.TB, dir, program string, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), testenv.Tool(tb, program), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, Environ(), &stderr
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, stderr.String())
	}
	return string(output)
}

// Snapshot records every file and folder below dir, but for git's own.
func Snapshot(tb testing.TB, dir string) map[string]string {
	tb.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			content, err = os.ReadFile(path)
		}
		files[path] = string(content)
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return files
}

// Unchanged fails the test if dir differs from an earlier snapshot.
func Unchanged(tb testing.TB, dir string, before map[string]string) {
	tb.Helper()
	after := Snapshot(tb, dir)
	for path, content := range after {
		if old, existed := before[path]; !existed || old != content {
			tb.Errorf("%s was written", path)
		}
	}
	for path := range before {
		if _, exists := after[path]; !exists {
			tb.Errorf("%s was removed", path)
		}
	}
}
