package engine

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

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
		if removeScratch(made) != nil && removeScratch(made) != nil { //nolint:staticcheck // A second try.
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

// removeScratch keeps the empty folder that blockSelection has left for an engine that may live on.
func removeScratch(dir string) error {
	if !paths.IsDir(filepath.Join(dir, selectionFile)) {
		return os.RemoveAll(dir)
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Name() != selectionFile {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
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

// FileError words a failure to prepare the files that an engine works on.
func FileError(path string, err error) error {
	return &finding.Reason{Code: finding.CodeEngine, Cause: "cannot prepare the engine's files: " + err.Error(), Remedy: "check the permissions and the free space, also in TMPDIR", At: finding.Location{File: path}}
}
