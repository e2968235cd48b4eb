package git

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tfmod/tfmod/internal/match/matchtest"
)

// newRepository makes one of the files, with the given pairs of settings and no commit.
func newRepository(t *testing.T, files map[string]string, settings ...string) *Repository {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	dir := matchtest.Write(t, files)
	run(t, open(t, dir), "init")
	for pair := range slices.Chunk(settings, 2) {
		run(t, open(t, dir), "config", pair[0], pair[1])
	}
	return open(t, dir)
}

func open(t *testing.T, dir string) *Repository {
	t.Helper()
	g, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func run(t *testing.T, g *Repository, args ...string) {
	t.Helper()
	if _, err := g.Run(t.Context(), args...); err != nil {
		t.Fatal(err)
	}
}

func TestFiltersAreSwitchedOff(t *testing.T) {
	files := map[string]string{"main.tf": "# a", ".gitattributes": "*.tf filter=failing"}
	run(t, newRepository(t, files, "filter.failing.clean", "false", "filter.failing.required", "true"), "add", "main.tf")
}

func TestUncommittedLeavesOutWhatEnginesWrite(t *testing.T) {
	g := newRepository(t, map[string]string{
		"new file.tf": "", "tracked.tfstate": "",
		"terraform.tfstate.backup": "", ".terraform.lock.hcl": "", "live/.terraform/environment": "", "live/.terragrunt-cache/main.tf": "",
	})
	run(t, g, "add", "tracked.tfstate")
	got, err := g.Uncommitted(t.Context())
	if want := []string{"tracked.tfstate", "new file.tf"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTopIsTheNearest(t *testing.T) {
	top := matchtest.Write(t, map[string]string{".git/HEAD": "", "a/b/main.tf": "", "submodule/.git": "", "submodule/a/main.tf": ""})
	for dir, want := range map[string]string{".": ".", "a/b": ".", "submodule/a": "submodule"} {
		if got := Top(filepath.Join(top, dir)); got != filepath.Join(top, want) {
			t.Errorf("%s: got %s, want %s", dir, got, want)
		}
	}
}

func TestWithoutCredentials(t *testing.T) {
	for text, want := range map[string]string{
		"https://user:word@example.com/a.git":                "https://example.com/a.git",
		"https://user:w@rd@example.com/a@b.git":              "https://example.com/a@b.git",
		"cannot reach 'https://example.com/a?token=t': 403":  "cannot reach 'https://example.com/a': 403",
		"https://t@example.com/a and ssh://t@example.com/b ": "https://example.com/a and ssh://example.com/b ",
		"git@example.com:a.git":                              "git@example.com:a.git",
	} {
		if got := WithoutCredentials(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
