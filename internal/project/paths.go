package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfmod/tfmod/internal/finding"
)

// resolve makes a path absolute from base, and follows the links in as much of it as exists.
func resolve(base, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	path = filepath.Clean(path)
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve("", parent), filepath.Base(path))
	}
	return path
}

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", unreadable(".", err)
	}
	return resolve("", dir), nil
}

// existingDir resolves a folder that the user named.
func existingDir(dir string) (string, error) {
	cwd, err := workingDir()
	if err != nil {
		return "", err
	}
	dir = resolve(cwd, dir)
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return "", unreadable(dir, err)
	case !info.IsDir():
		return "", &finding.Reason{Code: "not-a-folder", Cause: "it is not a folder", Remedy: "name the folder that holds the configuration", At: at(dir)}
	}
	return dir, nil
}

// within reports whether path is dir or lies below it.
func within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// relative names path from dir, with forward slashes.
func relative(dir, path string) string {
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// gitTop is the top of the repository that holds dir, or "".
func gitTop(dir string) string {
	for !exists(filepath.Join(dir, ".git")) {
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
	return dir
}

// pattern is a path or glob, with the folder at which it starts.
type pattern struct {
	base, text string
	scoped     bool // It comes from a settings file.
}

// covers reports whether the pattern names path or a folder above it.
func (p pattern) covers(path string) bool {
	if within(resolve(p.base, p.text), path) {
		return true
	}
	glob, name := filepath.ToSlash(filepath.Clean(p.text)), relative(p.base, path)
	if filepath.IsAbs(p.text) {
		name = filepath.ToSlash(path)
	} else if !within(p.base, path) && !strings.HasPrefix(glob, "..") {
		return false
	}
	return doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob+"/**", name)
}

func at(file string) finding.Location { return finding.Location{File: file} }

func unreadable(path string, err error) *finding.Reason {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &finding.Reason{Code: "unreadable", Cause: "cannot read it: " + err.Error(), Remedy: "check the path and its permissions", At: at(path)}
}

func reasonOf(err error) *finding.Reason {
	if reason, ok := errors.AsType[*finding.Reason](err); ok || err == nil {
		return reason
	}
	return &finding.Reason{Code: "unreadable", Cause: err.Error()}
}

// confine refuses a path that a distrusted repository leads to, if it lies outside.
func (p *Project) confine(path string) error {
	if !p.options.Confined || within(p.Top, resolve(p.Top, path)) {
		return nil
	}
	return &finding.Reason{
		Code: "outside-repository", Cause: "it is, or links to, a file outside the repository, which a run over many repositories does not follow",
		Remedy: "run `tfmod migrate` on this repository alone", At: at(path),
	}
}
