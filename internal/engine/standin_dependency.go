package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// localStates lists, by workspace, the files of a local backend in the unit's own cache, which a private cache lacks.
func (s *standIn) localStates(block backendBlock) map[string]string {
	if block.kind != "local" || s.byName {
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
