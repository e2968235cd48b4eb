package paths

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match/matchtest"
)

func TestResolveFollowsLinksAsFarAsThePathExists(t *testing.T) {
	top := matchtest.Write(t, map[string]string{"real/main.tf": ""})
	if err := os.Symlink("real", filepath.Join(top, "link")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	for given, want := range map[string]string{
		"link/main.tf":      "real/main.tf",
		"link/new/moved.tf": "real/new/moved.tf",
		"gone/../real":      "real",
		"gone/main.tf":      "gone/main.tf",
	} {
		if got := Relative(top, Resolve(top, given)); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestWithin(t *testing.T) {
	for _, c := range []struct {
		dir, path string
		want      bool
	}{
		{"/a", "/a", true},
		{"/a", "/a/b", true},
		{"/a/", "/a/b", true},
		{"/", "/a", true},
		{"/a", "/ab", false},
		{"/a/b", "/a", false},
	} {
		if got := Within(filepath.FromSlash(c.dir), filepath.FromSlash(c.path)); got != c.want {
			t.Errorf("%s in %s: got %v", c.path, c.dir, got)
		}
	}
}

func TestCovers(t *testing.T) {
	base := filepath.Join(matchtest.Write(t, nil), "base")
	for _, c := range []struct {
		pattern, path string
		want          bool
	}{
		{".", "examples/full", true},
		{"examples", "examples/full", true},
		{"examples", "examples-old", false},
		{"modules/*/examples", "modules/net/examples/full", true},
		{"modules/*/examples", "modules/net", false},
		{"**", "../other", false},
		{"../o*", "../other/root", true},
	} {
		if got := (Pattern{Base: base, Text: c.pattern}).Covers(filepath.Join(base, c.path)); got != c.want {
			t.Errorf("%s covers %s: got %v", c.pattern, c.path, got)
		}
	}
}

func TestExistingDirSaysWhatIsWrong(t *testing.T) {
	top := matchtest.Write(t, map[string]string{"main.tf": ""})
	for name, want := range map[string]string{".": "", "main.tf": finding.CodeNotAFolder, "gone": finding.CodeUnreadable} {
		got := ""
		if _, err := ExistingDir(filepath.Join(top, name)); err != nil {
			got = finding.AsReason(err).Code
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
