package engine

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tfmod/tfmod/internal/finding"
)

const lockFile = ".terraform.lock.hcl"

// InitOptions say how to initialise.
type InitOptions struct {
	NoBackend     bool     // Keep the backend as it is.
	BackendConfig []string // Files, or KEY=VALUE pairs.
	// Reuse is the data folder of an earlier init, whose providers and modules save a download.
	Reuse string
}

// Init initialises DataDir. It never migrates state, and it may create or update the lock file.
func (w Workdir) Init(ctx context.Context, options InitOptions) error {
	args := []string{"init", "-input=false", "-no-color"}
	if options.NoBackend {
		args = append(args, "-backend=false")
	}
	for _, item := range options.BackendConfig {
		args = append(args, "-backend-config="+item)
	}
	if err := w.createDataDir(); err != nil {
		return FileError(w.DataDir, err)
	}
	if options.Reuse != "" {
		if providers := filepath.Join(options.Reuse, "providers"); isDir(providers) {
			args = append(args, "-plugin-dir="+providers)
		}
		if err := reuseModules(filepath.Join(options.Reuse, "modules"), filepath.Join(w.DataDir, "modules")); err != nil {
			return FileError(w.DataDir, err)
		}
	}
	_, err := w.run(ctx, max(w.Timeout, longTimeout), w.early(args...)...)
	return err
}

// createDataDir hides a new folder from git, so that a fresh clone stays clean.
func (w Workdir) createDataDir() error {
	if isDir(w.DataDir) {
		return nil
	}
	if err := os.MkdirAll(w.DataDir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(w.DataDir, ".gitignore"), []byte("*\n"), 0o600)
}

// reuseModules copies the manifest, which init rewrites, and links to the modules.
func reuseModules(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return nil // Nothing is installed, so init downloads what it needs.
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		source, target := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		if !entry.Type().IsRegular() {
			_ = os.Symlink(source, target) // Without links, init downloads the module.
			continue
		}
		content, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// KeepLockFiles runs do, and then undoes what init has done to the dependency lock files in the folders.
func KeepLockFiles(dirs []string, do func() error) error {
	before := map[string][]byte{} // Nil for a file that does not exist.
	for _, dir := range dirs {
		path := filepath.Join(dir, lockFile)
		if info, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			if _, err := os.Lstat(path); err != nil {
				before[path] = nil
			}
		} else if err == nil && info.Mode().IsRegular() {
			if content, err := os.ReadFile(path); err == nil {
				before[path] = content
			}
		}
	}
	failure := do()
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

// InScratch runs do with a private folder outside the user's tree, and removes that afterwards.
func InScratch(do func(dir string) error) (err error) {
	dir, err := os.MkdirTemp("", "tfmod-")
	if err != nil {
		return FileError(os.TempDir(), err)
	}
	defer func() {
		if removeErr := os.RemoveAll(dir); removeErr != nil && err == nil {
			err = &finding.Reason{Code: CodeFailed, Cause: "cannot remove this scratch folder, which may hold state", Remedy: "remove it", At: finding.Location{File: dir}}
		}
	}()
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return FileError(dir, err)
	}
	return do(resolved)
}

// FileError words a failure to prepare the files that an engine works on.
func FileError(path string, err error) error {
	return &finding.Reason{Code: CodeFailed, Cause: "cannot prepare the engine's files: " + err.Error(), Remedy: "check the permissions and the free space, also in TMPDIR", At: finding.Location{File: path}}
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
