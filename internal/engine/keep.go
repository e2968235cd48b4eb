package engine

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// KeepLockFiles runs do, and then undoes what init has done to the dependency lock files in the folders.
func KeepLockFiles(dirs []string, do func() error) error {
	paths := make([]string, len(dirs))
	for i, dir := range dirs {
		paths[i] = filepath.Join(dir, lockFile)
	}
	return KeepFiles(paths, do)
}

// KeepFiles runs do, and then gives the files their old content, or removes those that are new.
func KeepFiles(paths []string, do func() error) error {
	before := map[string][]byte{} // Nil for a file that does not exist.
	links, infos := map[string]string{}, map[string]fs.FileInfo{}
	restore, _ := onAbort(func() error { return cmp.Or(restoreLinks(links), restoreFiles(before, infos)) }, func() error {
		for _, path := range paths {
			if target, err := os.Readlink(path); err == nil {
				links[path] = target
			}
			if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
				before[path] = nil
			} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				if content, err := os.ReadFile(path); err == nil {
					before[path], infos[path] = content, info
				}
			}
		}
		return nil
	})
	err := do()
	if failure := restore(); err == nil {
		err = failure
	}
	return err
}

// restoreLinks is needed since the engines replace a file, and do not write through a link.
func restoreLinks(links map[string]string) (failure error) {
	for path, target := range links {
		if _, err := os.Readlink(path); err == nil {
			continue
		}
		if err := errors.Join(os.Remove(path), os.Symlink(target, path)); err != nil && failure == nil {
			failure = FileError(path, err)
		}
	}
	return failure
}

func restoreFiles(before map[string][]byte, infos map[string]fs.FileInfo) (failure error) {
	for path, old := range before {
		now, err := os.ReadFile(path)
		switch {
		case err != nil && (old == nil || !errors.Is(err, fs.ErrNotExist)):
			continue
		case old == nil:
			err = os.Remove(path)
		case err != nil || !bytes.Equal(old, now):
			err = errors.Join(os.WriteFile(path, old, 0o644), os.Chmod(path, infos[path].Mode()), os.Chtimes(path, time.Time{}, infos[path].ModTime()))
		}
		if err != nil && failure == nil {
			failure = FileError(path, err)
		}
	}
	return failure
}
