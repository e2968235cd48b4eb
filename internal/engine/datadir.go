package engine

import (
	"bytes"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// The names that the engines use when nothing else is configured.
const (
	DefaultWorkspace = "default"
	StateFile        = "terraform.tfstate"
	WorkspaceDir     = "terraform.tfstate.d"

	selectionFile = "environment"
	// namedInitFile says that tfmod's init has opened another workspace than the default. It holds any doubt about its settings.
	namedInitFile = "tfmod-named-init"
)

// IsWorkspaceName is Terraform's own rule, which also keeps a name from being a path.
func IsWorkspaceName(name string) bool {
	return name == url.PathEscape(name) && strings.Trim(name, ".") != ""
}

// SelectedWorkspace is the one that `workspace select` last chose, or "".
func SelectedWorkspace(dataDir string) string {
	path := filepath.Join(dataDir, selectionFile)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 1024 {
		return ""
	}
	name, _ := os.ReadFile(path)
	return string(bytes.TrimSpace(name))
}

// WorkspaceFiles lists the state files of a local backend. That of the default workspace need not exist.
func WorkspaceFiles(defaultFile, workspaceDir string) map[string]string {
	files := map[string]string{DefaultWorkspace: defaultFile}
	entries, _ := os.ReadDir(workspaceDir) // Most roots have no further workspaces.
	for _, entry := range entries {
		if !entry.Type().IsRegular() && IsWorkspaceName(entry.Name()) && entry.Name() != DefaultWorkspace {
			files[entry.Name()] = filepath.Join(workspaceDir, entry.Name(), StateFile)
		}
	}
	return files
}

// DefaultFiles lists, by workspace, where an engine keeps state in a folder if nothing is configured.
func DefaultFiles(dir string) map[string]string {
	return WorkspaceFiles(filepath.Join(dir, StateFile), filepath.Join(dir, WorkspaceDir))
}

// createDataDir hides a new folder from git, so that a fresh clone stays clean.
func createDataDir(dir string) error {
	if paths.IsDir(dir) {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
