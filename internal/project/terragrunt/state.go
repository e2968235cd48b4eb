package terragrunt

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/paths"
)

const cacheDir = ".terragrunt-cache"

var backendBlock = regexp.MustCompile(`\bbackend\s+\\?"(\w*)|\b(cloud)\s*\{`)

// jsonBackendBlock is the same in JSON.
var jsonBackendBlock = regexp.MustCompile(`(?s)"terraform"\s*:.*(?:"backend"\s*:[\s\[]*\{\s*"(\w*)|"(cloud)"\s*:[\s\[]*\{)`)

// backendIn is the type of the backend block in a generated file, or "".
func backendIn(text string) string {
	for _, form := range []*regexp.Regexp{backendBlock, jsonBackendBlock} {
		if match := form.FindStringSubmatch(text); match != nil {
			return cmp.Or(match[1], match[2], "computed")
		}
	}
	return ""
}

// BackendType is the one that terragrunt configures, or "" if it leaves that to the source.
func (u *Unit) BackendType() string {
	if remote := u.rendered().RemoteState; remote != nil {
		return remote.Backend
	}
	for _, name := range slices.Sorted(maps.Keys(u.rendered().Generate)) {
		if backend := backendIn(u.Rendered.Generate[name].Contents); backend != "" {
			return backend
		}
	}
	return ""
}

// BackendSettings has the strings in its rendered remote_state.
func (u *Unit) BackendSettings() map[string]string {
	settings := map[string]string{}
	if remote := u.rendered().RemoteState; remote != nil {
		for name, value := range remote.Config {
			settings[name] = jsonText(value)
		}
	}
	return settings
}

// LocalStates finds, by workspace, the state that a terragrunt with a private cache would miss:
// in the unit's folder or in its own cache. It fails if the unit configures another backend.
func (u *Unit) LocalStates(sourceHasBackend bool) (map[string]string, bool) {
	path, workspaceDir := engine.StateFile, engine.WorkspaceDir
	switch remote := u.rendered().RemoteState; {
	case remote != nil && remote.Backend == "local":
		path, workspaceDir = cmp.Or(jsonText(remote.Config["path"]), path), cmp.Or(jsonText(remote.Config["workspace_dir"]), workspaceDir)
	case u.BackendType() != "" || sourceHasBackend:
		return nil, false
	}
	in := func(dir string) map[string]string {
		return engine.WorkspaceFiles(paths.Resolve(dir, path), paths.Resolve(dir, workspaceDir))
	}
	newest, written := u.Dir, time.Time{}
	for _, dir := range u.WorkingDirs() {
		for _, file := range in(dir) {
			if info, err := os.Stat(file); err == nil && info.ModTime().After(written) {
				newest, written = dir, info.ModTime()
			}
		}
	}
	return in(newest), true
}

// StateFlag is the file that its extra_arguments give a plan with -state, or "".
func (u *Unit) StateFlag() (file string) {
	blocks, _ := u.planArguments()
	for _, block := range blocks {
		file = cmp.Or(engine.StateFlag(block.Arguments), file)
	}
	return file
}

// SelectedWorkspace is the one that `terragrunt workspace select` last chose, or "".
func (u *Unit) SelectedWorkspace(dataDir string) string {
	return engine.SelectedWorkspace(filepath.Join(u.WorkingDirs()[0], dataDir))
}

// WorkingDirs lists the folders in which the user's terragrunt may have run an engine, the last one first.
func (u *Unit) WorkingDirs() []string { return append(u.cachedDirs(), u.Dir) }

// cachedDirs finds the one in each cached copy of the source, by the list of files that terragrunt has laid over it.
func (u *Unit) cachedDirs() (dirs []string) {
	root, pattern := filepath.Join(u.Dir, cacheDir), "*/*"
	if u.downloadDir != "" { // Units may share it.
		root, pattern = paths.Resolve(u.Dir, u.downloadDir), engine.CacheName(u.Dir)+"/*"
	}
	cache, used := os.DirFS(root), map[string]time.Time{}
	copies, _ := fs.Glob(cache, pattern) // The pattern is valid.
	for _, copied := range copies {
		_ = fs.WalkDir(cache, copied, func(name string, entry fs.DirEntry, err error) error { // It returns no error.
			dir := filepath.Join(root, name)
			switch {
			case err != nil || !entry.IsDir():
			case entry.Name() == ".git":
				return fs.SkipDir
			default:
				if manifest, err := os.Stat(filepath.Join(dir, ".terragrunt-module-manifest")); err == nil {
					dirs, used[dir] = append(dirs, dir), manifest.ModTime()
					return fs.SkipAll
				}
			}
			return nil
		})
	}
	slices.SortStableFunc(dirs, func(a, b string) int { return used[b].Compare(used[a]) })
	return dirs
}
