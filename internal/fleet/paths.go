package fleet

import (
	"io/fs"
	"path/filepath"
	"slices"
)

// absolute follows the links in as much of a path as exists.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(absolute(parent), filepath.Base(path))
	}
	return path
}

var cacheFolders = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}

// walkFiles visits the files below dir, but none in caches or in the folder except.
// What cannot be read is left for the migration to report.
func walkFiles(dir, except string, visit func(path string, entry fs.DirEntry)) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			visit(path, entry)
		case path != dir && (path == except || slices.Contains(cacheFolders, entry.Name())):
			return filepath.SkipDir
		}
		return nil
	})
}
