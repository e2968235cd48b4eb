package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// The names that the engines use when nothing else is configured.
const (
	DefaultWorkspace = "default"
	StateFile        = "terraform.tfstate"
	WorkspaceDir     = "terraform.tfstate.d"

	selectionFile = "environment"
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

// Pointer is what init has recorded of the backend; Type is "" if it has recorded none.
type Pointer struct {
	Type   string                     `json:"type"`
	Config map[string]json.RawMessage `json:"config"`
	Hash   json.RawMessage            `json:"hash,omitempty"`
	// ByTerraform is set by a form that OpenTofu does not write.
	ByTerraform bool `json:"-"`
}

type pointerFile struct {
	Version int     `json:"version"`
	Lineage string  `json:"lineage,omitempty"`
	Backend Pointer `json:"backend"`
}

// ReadPointer reads the record in a data folder.
func ReadPointer(dataDir string) Pointer {
	var file pointerFile
	src, err := config.ReadFile(filepath.Join(dataDir, StateFile))
	if err != nil || json.Unmarshal(src, &file) != nil {
		return Pointer{}
	}
	file.Backend.ByTerraform = file.Lineage == ""
	return file.Backend
}

// Text is a setting as a backend configuration would give it, or "" if it is not set.
func (p Pointer) Text(name string) (text string) {
	if raw := p.Config[name]; json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return text
}

// copyPointer gives a private data folder the backend of another, without its locks.
func copyPointer(from, to string) error {
	pointer := ReadPointer(from)
	if pointer.Type == "" {
		return nil
	}
	if traitsOf(pointer.Type).locksNamed && pointer.Config != nil {
		pointer.Config["lock"] = json.RawMessage("false")
	}
	text, err := json.Marshal(pointerFile{Version: 3, Backend: pointer})
	return errors.Join(err, os.WriteFile(filepath.Join(to, StateFile), text, 0o600))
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
