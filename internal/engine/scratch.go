package engine

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/tfmod/tfmod/internal/finding"
)

const lockFile = ".terraform.lock.hcl"

// traces holds the steps that take back what engines have left on the disk, for a process that cannot wait for deferred calls.
var traces struct {
	sync.Mutex
	undos []*func() error
}

// onAbort runs do, and keeps undo ready for Abort until the returned function has run it.
func onAbort(undo, do func() error) (func() error, error) {
	traces.Lock()
	defer traces.Unlock()
	if err := do(); err != nil {
		return nil, err
	}
	traces.undos = append(traces.undos, &undo)
	return sync.OnceValue(func() error {
		traces.Lock()
		defer traces.Unlock()
		traces.undos = slices.DeleteFunc(traces.undos, func(other *func() error) bool { return other == &undo })
		return undo()
	}), nil
}

// Abort removes every scratch folder and restores the lock files. The process must exit next: no further folder can be made.
func Abort() error {
	traces.Lock()
	var failures []error
	for _, undo := range slices.Backward(traces.undos) {
		failures = append(failures, (*undo)())
	}
	return errors.Join(failures...)
}

// NewScratch makes a private folder outside the user's tree.
func NewScratch() (dir string, remove func() error, err error) {
	var made string
	// Progress that goes to a closed pipe would otherwise end the process on the spot, and leave the folder.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	remove, err = onAbort(func() error {
		defer signal.Stop(brokenPipe)
		// An engine that is just ending may add a file between the listing and the removal.
		if os.RemoveAll(made) != nil && os.RemoveAll(made) != nil { //nolint:staticcheck // A second try.
			return &finding.Reason{Code: finding.CodeEngine, Cause: "cannot remove this scratch folder, which may hold state", Remedy: "remove it", At: finding.Location{File: made}}
		}
		return nil
	}, func() (err error) {
		made, err = os.MkdirTemp("", "tfmod-")
		return err
	})
	if err != nil {
		return "", nil, FileError(os.TempDir(), err)
	}
	if dir, err = filepath.EvalSymlinks(made); err != nil {
		return "", nil, FileError(made, errors.Join(err, remove()))
	}
	return dir, remove, nil
}

// InScratch runs do with a private folder outside the user's tree, and removes that afterwards.
func InScratch(do func(dir string) error) (err error) {
	dir, remove, err := NewScratch()
	if err != nil {
		return err
	}
	defer func() {
		if failure := remove(); err == nil {
			err = failure
		}
	}()
	return do(dir)
}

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
	restore, _ := onAbort(func() error { return restoreFiles(before) }, func() error {
		for _, path := range paths {
			if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
				before[path] = nil
			} else if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				if content, err := os.ReadFile(path); err == nil {
					before[path] = content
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

func restoreFiles(before map[string][]byte) (failure error) {
	for path, old := range before {
		now, err := os.ReadFile(path)
		switch {
		case err != nil:
			continue
		case old == nil:
			err = os.Remove(path)
		case !bytes.Equal(old, now):
			err = os.WriteFile(path, old, 0o644)
		}
		if err != nil && failure == nil {
			failure = FileError(path, err)
		}
	}
	return failure
}

// FileError words a failure to prepare the files that an engine works on.
func FileError(path string, err error) error {
	return &finding.Reason{Code: finding.CodeEngine, Cause: "cannot prepare the engine's files: " + err.Error(), Remedy: "check the permissions and the free space, also in TMPDIR", At: finding.Location{File: path}}
}
