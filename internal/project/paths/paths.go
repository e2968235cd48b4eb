// Package paths resolves and compares the paths that users and their files give.
package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfmod/tfmod/internal/finding"
)

// Resolve makes a path absolute from base, and follows the links in as much of it as exists.
func Resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve("", parent), filepath.Base(path))
	}
	return path
}

// WorkingDir has its links resolved.
func WorkingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", Unreadable(".", err)
	}
	return Resolve("", dir), nil
}

// ExistingDir resolves a folder that the user named.
func ExistingDir(dir string) (string, error) {
	cwd, err := WorkingDir()
	if err != nil {
		return "", err
	}
	dir = Resolve(cwd, dir)
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return "", Unreadable(dir, err)
	case !info.IsDir():
		return "", &finding.Reason{Code: finding.CodeNotAFolder, Cause: "it is not a folder", Remedy: "name the folder that holds the configuration", At: finding.Location{File: dir}}
	}
	return dir, nil
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// Relative names path from dir, with forward slashes.
func Relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// Exists also holds for a link that dangles.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// IsDir follows links.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Pattern is a path or glob, with the folder at which it starts.
type Pattern struct {
	Base, Text string
	Scoped     bool // It comes from a settings file, and speaks only of what lies below Base.
}

// Covers reports whether the pattern names path or a folder above it.
func (p Pattern) Covers(path string) bool {
	if Within(Resolve(p.Base, p.Text), path) {
		return true
	}
	glob, name := filepath.ToSlash(filepath.Clean(p.Text)), Relative(p.Base, path)
	if filepath.IsAbs(p.Text) {
		name = filepath.ToSlash(path)
	} else if !Within(p.Base, path) && !strings.HasPrefix(glob, "..") {
		return false
	}
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

// Unreadable words a failure to read a path.
func Unreadable(path string, err error) *finding.Reason {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &finding.Reason{Code: finding.CodeUnreadable, Cause: "cannot read it: " + err.Error(), Remedy: "check the path and its permissions", At: finding.Location{File: path}}
}

// SpeaksOf keeps the bare names in a settings file to the folders at or below it.
func (p Pattern) SpeaksOf(dir string) bool { return !p.Scoped || Within(p.Base, dir) }
