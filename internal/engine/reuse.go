package engine

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// Installation is where an earlier init has run. Its providers and modules save a download.
type Installation struct{ Dir, DataDir string }

// reuse prepares an init in a private data folder, and returns its further flags.
func (w *Workdir) reuse(from Installation) (flags []string, err error) {
	if err := w.lendLock(from.DataDir); err != nil {
		return nil, err
	}
	if providers := filepath.Join(from.DataDir, "providers"); paths.IsDir(providers) {
		// The user's plugin cache would get links into that folder.
		cache := filepath.Join(w.DataDir, "tfmod-plugins")
		err, flags, w.Environ = os.MkdirAll(cache, 0o700), []string{"-plugin-dir=" + providers}, slices.Concat(w.Environ, []string{"TF_PLUGIN_CACHE_DIR=" + cache})
	}
	if err = errors.Join(err, w.reuseModules(from)); err != nil {
		return nil, FileError(w.DataDir, err)
	}
	return flags, nil
}

// reuseModules records the installed modules. A copy of the root gets copies of them, since init and providers write in their folders.
func (w Workdir) reuseModules(from Installation) error {
	packages, copies := filepath.Join(from.DataDir, "modules"), filepath.Join(w.DataDir, "modules")
	installed := config.InstalledModules(from.Dir, from.DataDir)
	if err := os.MkdirAll(copies, 0o700); err != nil || len(installed) == 0 {
		return err
	}
	for key, module := range installed {
		if w.Copied != nil {
			if dir := paths.Resolve("", module.Dir); paths.Within(paths.Resolve("", packages), dir) {
				below := paths.Relative(paths.Resolve("", packages), dir)
				name, _, _ := strings.Cut(below, "/")
				if err := copyPackage(filepath.Join(packages, name), filepath.Join(copies, name)); err != nil {
					return err
				}
				module.Dir = filepath.Join(copies, below)
			} else {
				module.Dir = w.Copied(dir)
			}
		}
		module.Dir = paths.Relative(w.Dir, module.Dir) // It is the value of path.module.
		installed[key] = module
	}
	text, err := json.Marshal(map[string][]config.Installed{"Modules": slices.Collect(maps.Values(installed))})
	return errors.Join(err, os.WriteFile(filepath.Join(copies, "modules.json"), text, 0o600))
}

func copyPackage(from, to string) error {
	if paths.Exists(to) {
		return nil
	}
	return os.CopyFS(to, withoutGit{os.DirFS(from).(linkFS)})
}

type linkFS interface {
	fs.ReadLinkFS
	fs.ReadDirFS
}

// withoutGit hides the history, which is most of a package.
type withoutGit struct{ linkFS }

func (f withoutGit) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.linkFS.ReadDir(name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }), err
}
