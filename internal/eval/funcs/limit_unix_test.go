//go:build unix

package funcs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReadsNoDeviceOrPipe(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600), os.Symlink(os.DevNull, filepath.Join(dir, "link"))); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{os.DevNull, "pipe", "link"} {
		for _, call := range []string{`file(%q)`, `filebase64(%q)`, `filemd5(%q)`, `templatefile(%q, {})`} {
			expr := fmt.Sprintf(call, path)
			if _, err := evaluate(t, New(dir), expr); !errors.Is(err, errNotRegular) {
				t.Errorf("%s: got error %v", expr, err)
			}
		}
	}
}

func TestFileSetEndsInACycleOfLinks(t *testing.T) {
	dir := t.TempDir()
	for i := range 100 {
		writeFiles(t, dir, map[string]string{fmt.Sprint("file", i): ""})
	}
	if err := errors.Join(os.Symlink(".", filepath.Join(dir, "a")), os.Symlink(".", filepath.Join(dir, "b"))); err != nil {
		t.Fatal(err)
	}
	if _, err := evaluate(t, New(dir), `fileset(".", "**/*.txt")`); !errors.Is(err, errSearch) {
		t.Errorf("got error %v", err)
	}
}
