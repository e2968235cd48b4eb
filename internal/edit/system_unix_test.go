//go:build unix

package edit

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestWriteKeepsModes(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o755} {
		top := makeTree(t, oldTree)
		must(t, os.Chmod(filepath.Join(top, "modules/m/main.tf"), mode))
		must(t, migrate(top, proceed))
		for name, want := range map[string]fs.FileMode{"modules/m/main.tf": mode, "prod/moved.tf": 0o640, "scripts/new/move.sh": 0o750} {
			if got := modeOf(t, filepath.Join(top, name)); got != want {
				t.Errorf("%s has mode %v, want %v", name, got, want)
			}
		}
	}
}

func TestWriteGoesThroughLinks(t *testing.T) {
	parent := makeTree(t, files{"top/shared/a.tf": "old"})
	must(t, os.Symlink("top", filepath.Join(parent, "alias")))
	link := filepath.Join(parent, "alias/a.tf")
	must(t, os.Symlink("shared/a.tf", link))
	must(t, Write(filepath.Dir(link), nil, []Change{{Path: link, Old: []byte("old"), New: []byte("new")}}))
	wantTree(t, parent, files{"top/shared/a.tf": "new"})
	if modeOf(t, link)&fs.ModeSymlink == 0 {
		t.Error("the link was replaced")
	}
}

func TestWriteFollowsNoLinkOutOfTheTop(t *testing.T) {
	for link, code := range map[string]string{"prod/moved.tf": finding.CodeUnsafePath, journalName: finding.CodeWriteFailed, "quiet/" + MarkerName: finding.CodeInterruptedWrite} {
		top, elsewhere := makeTree(t, oldTree), makeTree(t, nil)
		must(t, os.Symlink(filepath.Join(elsewhere, "target"), filepath.Join(top, link)))
		wantCode(t, migrate(top, proceed), code)
		wantTree(t, top, oldTree)
		wantTree(t, elsewhere, files{})
	}
}

func TestRecoverFollowsNoLink(t *testing.T) {
	for _, target := range []string{"../outside", ".git"} {
		planted := plantedJournal(t, "new", "link/kept", nil)
		planted["top/.git/kept"] = "x"
		parent := makeTree(t, planted)
		must(t, os.Symlink(target, filepath.Join(parent, "top/link")))
		_, err := Recover(filepath.Join(parent, "top"))
		wantCode(t, err, finding.CodeInvalidJournal)
		wantTree(t, parent, planted)
	}
}

// A limit on file size makes the system itself fail a write part of the way, as a full disk does.
func TestWriteThatRunsOutOfSpace(t *testing.T) {
	top := makeTree(t, oldTree)
	changes := changesBetween(top, oldTree, with(newTree, files{"prod/moved.tf": strings.Repeat("#\n", 4<<20)}))
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4 << 20, Max: before.Max}))
	err := Write(top, nil, changes)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	if reason := wantCode(t, err, finding.CodeWriteFailed); reason.At.File != filepath.Join(top, "prod/moved.tf") {
		t.Errorf("the error names %s", reason.At.File)
	}
	wantTree(t, top, oldTree)
}
