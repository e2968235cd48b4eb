package backend

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
)

// LocalPaths gives the default workspace's file and the folder of the others, for a root with
// the local backend. It fails where one of them is an expression that the settings do not replace.
func LocalPaths(module *config.Module, settings Settings) (file, workspaceDir string, known bool) {
	known = true
	path := func(name, fallback string) string {
		text := settings[name]
		known = known && text != computed
		if block := module.Backend; text == "" && block != nil && block.Body.Attributes[name] != nil {
			var constant bool
			text, constant = syntax.String(block.Body.Attributes[name].Expr)
			known = known && constant
		}
		if text = cmp.Or(text, fallback); filepath.IsAbs(text) {
			return text
		}
		return filepath.Join(module.Dir, text)
	}
	file, workspaceDir = path("path", engine.StateFile), path("workspace_dir", engine.WorkspaceDir)
	return file, workspaceDir, known
}

// Exported lists the states of one root in its folder of exports, by workspace or environment.
// Beside a subfolder that is a root, NAME.tfstate is that root's state.
func Exported(folder string, isRoot func(name string) bool) map[string]string {
	files := engine.DefaultFiles(folder)
	if !paths.Exists(files[engine.DefaultWorkspace]) {
		files[engine.DefaultWorkspace] = folder + ".tfstate"
	}
	entries, _ := os.ReadDir(folder) // The folder need not cover every root.
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".tfstate")
		if ok && entry.Name() != engine.StateFile && engine.IsWorkspaceName(name) && !isRoot(name) {
			files[name] = filepath.Join(folder, entry.Name())
		}
	}
	maps.DeleteFunc(files, func(_, file string) bool { return !paths.Exists(file) })
	return files
}

// MayHoldObjects is false for a missing file, and for the empty state that is left by a destroy, such as that of a test.
func MayHoldObjects(file string, mayRead func(file string) bool) bool {
	const largestEmptyState = 64 << 10
	info, err := os.Stat(file)
	if err != nil {
		return false
	}
	if !mayRead(file) || !info.Mode().IsRegular() || info.Size() > largestEmptyState {
		return true
	}
	_, err = state.ReadFile(file)
	return err == nil || finding.AsReason(err).Code != finding.CodeEmptyState
}
