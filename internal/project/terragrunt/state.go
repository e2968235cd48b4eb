package terragrunt

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/paths"
)

const cacheDir = ".terragrunt-cache"

// unknownBackend stands for a type that is an expression, and of which the engine expects the worst.
const unknownBackend = "unknown"

var backendBlock = regexp.MustCompile(`\bbackend\s+\\?"(\w*)|\b(cloud)\s*\{`)

// backendIn is the type of the backend block in a generated file, or "".
func backendIn(text string) string {
	if match := backendBlock.FindStringSubmatch(text); match != nil {
		return cmp.Or(match[1], match[2], unknownBackend)
	}
	return ""
}

// readBackend finds what even `terragrunt render` may open, which must be known before it runs.
func (f *file) readBackend() {
	for _, part := range f.merged() {
		f.unit.bodies = append(f.unit.bodies, part.body)
		for _, block := range part.blocks("generate") {
			if contents := block.Body.Attributes["contents"]; contents != nil {
				text, _ := part.text(contents.Expr) // The type usually stands before the first unknown part.
				f.unit.Backend = cmp.Or(backendIn(text), f.unit.Backend)
			}
		}
		if backend := part.attribute("remote_state", "backend"); backend != nil {
			if f.unit.Backend, _ = part.text(backend); f.unit.Backend == "" {
				f.unit.Backend = unknownBackend
			}
		}
		for _, block := range part.blocks("dependency") {
			dir := ""
			if path := block.Body.Attributes["config_path"]; path != nil {
				if text, known := part.text(path.Expr); known {
					dir = paths.Resolve(f.unit.Dir, text)
				}
			}
			f.unit.Dependencies = append(f.unit.Dependencies, dir)
		}
	}
}

// BackendType is the one that terragrunt configures, or "" if it leaves that to the source.
func (u *Unit) BackendType() string {
	if u.Rendered == nil {
		return u.Backend
	}
	if remote := u.Rendered.RemoteState; remote != nil {
		return remote.Backend
	}
	for _, name := range slices.Sorted(maps.Keys(u.Rendered.Generate)) {
		if backend := backendIn(u.Rendered.Generate[name].Contents); backend != "" {
			return backend
		}
	}
	return ""
}

// LocalStates finds, by workspace, the state that a terragrunt with a private cache would miss:
// in the unit's folder or in its own cache. It fails if the unit configures another backend.
func (u *Unit) LocalStates(sourceHasBackend bool) (map[string]string, bool) {
	path := engine.StateFile
	switch remote := u.rendered().RemoteState; {
	case remote != nil && remote.Backend == "local":
		path = cmp.Or(jsonText(remote.Config["path"]), path)
	case u.BackendType() != "" || sourceHasBackend:
		return nil, false
	}
	in := func(dir string) map[string]string {
		return engine.WorkspaceFiles(paths.Resolve(dir, path), filepath.Join(dir, engine.WorkspaceDir))
	}
	newest, written := u.Dir, time.Time{}
	for _, dir := range u.workingDirs() {
		for _, file := range in(dir) {
			if info, err := os.Stat(file); err == nil && info.ModTime().After(written) {
				newest, written = dir, info.ModTime()
			}
		}
	}
	return in(newest), true
}

// workingDirs lists the folders of the unit's own cache in which an engine has run.
func (u *Unit) workingDirs() []string {
	sub := paths.Relative(u.Copied, u.Source)
	if u.Remote != "" {
		sub = config.ParsePackage(cmp.Or(u.rendered().Terraform.Source, u.Remote)).Subdir
	}
	copies, _ := fs.Glob(os.DirFS(filepath.Join(u.Dir, cacheDir)), "*/*") // The pattern is valid.
	for i, name := range copies {
		copies[i] = filepath.Join(u.Dir, cacheDir, name, sub)
	}
	return copies
}

// InitialisedDir is a folder in which the user's terragrunt has opened the unit's backend, or "".
func (u *Unit) InitialisedDir() string {
	for _, dir := range append(u.workingDirs(), u.Dir) {
		if engine.ReadPointer(filepath.Join(dir, ".terraform")).Type != "" {
			return dir
		}
	}
	return ""
}

// LendState copies the state in the unit's own cache into a private one, where the units that depend on it find its outputs.
func (u *Unit) LendState(downloadDir string, read func(path string) ([]byte, error)) error {
	if u.Source == "" { // A download may refuse a folder that is not empty.
		return nil
	}
	for _, dir := range u.workingDirs() {
		src, err := read(filepath.Join(dir, engine.StateFile))
		if err != nil {
			continue // The unit that depends on it will say that it has no outputs.
		}
		target := filepath.Join(downloadDir, paths.Relative(filepath.Join(u.Dir, cacheDir), dir))
		if err := errors.Join(os.MkdirAll(target, 0o700), os.WriteFile(filepath.Join(target, engine.StateFile), src, 0o600)); err != nil {
			return engine.FileError(downloadDir, err)
		}
	}
	return nil
}
