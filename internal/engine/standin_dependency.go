package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// originalFile is in a data folder that only stands for the user's own, and says where that is.
const originalFile = "tfmod-original"

// markInitialised shows terragrunt the data folders that the user's cache has. It then asks for a dependency's outputs
// there, as it does for the user. Otherwise it would read them in a temporary folder, which has nothing but the backend.
// Only there does it show today's settings, so a backend in which outdated ones would create a state is left to markAdopted.
func (w Workdir) markInitialised() error {
	for _, unit := range w.Units.folders {
		unitDir, source := unit.Dir, unit.Source
		if w.Copied != nil {
			unitDir, source = w.Copied(unitDir), w.Copied(source)
		}
		for _, own := range unit.records() {
			_, below, cached := strings.Cut(own.Dir, CacheName(unit.Dir))
			// Terragrunt looks for that name, whatever the data folder is called.
			if !cached || !unit.HasRemoteState || unitDir == w.Dir || !paths.Exists(filepath.Join(own.Dir, ".terraform")) || own.Pointer.Type == "" || createsDefaultUnchecked(own.Pointer.Type) {
				continue
			}
			// In a copy, a local source has another name in the cache, unless its path is absolute.
			for _, name := range []string{below, strings.Replace(below, sourceName(unit.Source), sourceName(source), 1)} {
				if dataDir := filepath.Join(w.DownloadDir, CacheName(unitDir), name, ".terraform"); !paths.Exists(dataDir) {
					if err := errors.Join(os.MkdirAll(dataDir, 0o700), mark(dataDir, own.Installation)); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// markAdopted leads from terragrunt's temporary folder to the one that the user has initialised with the same settings.
func (s *standIn) markAdopted(earlier record) error {
	if s.unit.Dir != "" || s.byHook || earlier.Dir == "" || !createsDefaultUnchecked(earlier.Pointer.Type) {
		return nil
	}
	if err := mark(s.w.DataDir, earlier.Installation); err != nil {
		return FileError(s.w.DataDir, err)
	}
	return nil
}

func mark(dataDir string, original Installation) error {
	text, _ := json.Marshal(original) // Strings cannot fail.
	return os.WriteFile(filepath.Join(dataDir, originalFile), text, 0o600)
}

func sourceName(dir string) string { return CacheName("file://" + filepath.ToSlash(dir)) }

// followMark turns to the user's own folder.
func (s *standIn) followMark() {
	var original Installation
	if s.w.State == nil && readJSON(filepath.Join(s.w.DataDir, originalFile), &original) == nil {
		s.w.Dir, s.w.DataDir = original.Dir, original.DataDir
		s.unit.WorkingDirs, s.unit.Selected = []string{original.Dir}, cmp.Or(SelectedWorkspace(s.w.DataDir), DefaultWorkspace)
	}
}

// isInAnotherRoot holds for a hook's call in a folder that terragrunt has not filled.
func (s *standIn) isInAnotherRoot() bool {
	return s.byHook && !paths.Exists(filepath.Join(s.w.Dir, ".terragrunt-module-manifest"))
}

// localStates lists, by workspace, the files of a local backend in the unit's own cache, which a private cache lacks.
func (s *standIn) localStates(block backendBlock) map[string]string {
	if block.kind != "local" || s.isInAnotherRoot() {
		return nil
	}
	pointer := ReadPointer(s.w.DataDir)
	for _, dir := range s.unit.WorkingDirs {
		files := WorkspaceFiles(paths.Resolve(dir, cmp.Or(pointer.Text("path"), StateFile)), paths.Resolve(dir, cmp.Or(pointer.Text("workspace_dir"), WorkspaceDir)))
		if maps.DeleteFunc(files, func(_, file string) bool { return !paths.Exists(file) }); len(files) > 0 {
			return files
		}
	}
	return nil
}

// copyLocalStates gives the private cache those files.
func (s *standIn) copyLocalStates(block backendBlock) {
	pointer := ReadPointer(s.w.DataDir)
	for workspace, file := range s.localStates(block) {
		copied := cmp.Or(pointer.Text("path"), StateFile)
		if workspace != DefaultWorkspace {
			copied = filepath.Join(cmp.Or(pointer.Text("workspace_dir"), WorkspaceDir), workspace, StateFile)
		}
		if text, err := os.ReadFile(file); err == nil && paths.Within(s.DownloadDir, paths.Resolve(s.w.Dir, copied)) {
			copied = paths.Resolve(s.w.Dir, copied)
			_ = errors.Join(os.MkdirAll(filepath.Dir(copied), 0o700), os.WriteFile(copied, text, 0o600)) // Then it has no state, which is reported.
		}
	}
}

// dropCopiedStates takes from the private cache what init would offer to migrate, although the backend has it already:
// in the original of the copy, or in the very file, which copyLocalStates brings back.
func (s *standIn) dropCopiedStates(block backendBlock) {
	path, set := block.settings["path"]
	_, moved := block.settings["workspace_dir"]
	if block.kind != "local" || s.isInAnotherRoot() {
		return
	}
	originals := s.localStates(block)
	for workspace, file := range DefaultFiles(s.w.Dir) {
		if !paths.Within(s.DownloadDir, paths.Resolve("", filepath.Dir(file))) { // A link may lead to the original.
			continue
		}
		inPlace := !moved
		if workspace == DefaultWorkspace {
			inPlace = !set || filepath.Clean(path.text) == StateFile
		}
		if inPlace && originals[workspace] != "" || workspace == DefaultWorkspace && filepath.IsAbs(path.text) {
			_ = os.Remove(file) // What stays is refused.
		}
	}
}

// workspaceOfDependency follows terragrunt, which without TF_WORKSPACE reads the one that is selected in the dependency.
// For a workspace that the unit has not selected, it takes the one of that name, or else the only one.
func (s *standIn) workspaceOfDependency(ctx context.Context, w Workdir, block backendBlock, selected string) string {
	if w.Workspace == cmp.Or(s.own.Selected, DefaultWorkspace) || s.Given == "" && s.Workspace != DefaultWorkspace {
		return selected
	}
	listed, _ := w.Workspaces(ctx) // Opening the state fails likewise.
	if files := s.localStates(block); len(files) > 0 {
		listed = slices.Collect(maps.Keys(files))
	}
	if len(listed) == 1 {
		return listed[0]
	}
	return w.Workspace
}
