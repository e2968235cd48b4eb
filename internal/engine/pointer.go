package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfmod/tfmod/internal/config"
)

// Pointer is what init has recorded of the backend; Type is "" if it has recorded none.
type Pointer struct {
	Type   string                     `json:"type"`
	Config map[string]json.RawMessage `json:"config"`
	Hash   json.RawMessage            `json:"hash,omitempty"`
	// ByTerraform is set by a form that OpenTofu does not write.
	ByTerraform bool      `json:"-"`
	Written     time.Time `json:"written,omitzero"`
}

type pointerFile struct {
	Version    int             `json:"version"`
	Lineage    string          `json:"lineage,omitempty"`
	Backend    Pointer         `json:"backend"`
	StateStore json.RawMessage `json:"state_store,omitempty"`
}

// ReadPointer reads the record in a data folder.
func ReadPointer(dataDir string) Pointer {
	var file pointerFile
	path := filepath.Join(dataDir, StateFile)
	src, err := config.ReadFile(path)
	if err != nil || json.Unmarshal(src, &file) != nil {
		return Pointer{}
	}
	if file.StateStore != nil {
		return Pointer{Type: "state_store", ByTerraform: true}
	}
	if info, err := os.Stat(path); err == nil && file.Backend.Written.IsZero() {
		file.Backend.Written = info.ModTime()
	}
	file.Backend.ByTerraform = file.Lineage == ""
	return file.Backend
}

// Text is a setting as a backend configuration would give it, or "" if it is not set.
func (p Pointer) Text(name string) (text string) {
	var compact bytes.Buffer
	if json.Unmarshal(p.Config[name], &text) == nil || json.Compact(&compact, p.Config[name]) != nil || slices.Contains([]string{"[]", "{}"}, compact.String()) {
		return text
	}
	return compact.String()
}

// workspacesBlock is that of a remote backend or a cloud block.
type workspacesBlock struct {
	Name, Prefix string
	Tags         json.RawMessage
}

func (p Pointer) workspaces() (block workspacesBlock) {
	_ = json.Unmarshal(p.Config["workspaces"], &block) // Other backends have none.
	return block
}

// RemoteWorkspaces gives the settings by which a remote backend or a cloud block finds its workspaces.
func (p Pointer) RemoteWorkspaces() (name, prefix string) {
	block := p.workspaces()
	return block.Name, block.Prefix
}

// hasCloudTags reports whether a cloud block finds its workspaces by tags.
func (p Pointer) hasCloudTags() bool {
	tags := p.workspaces().Tags
	return p.Type == "cloud" && tags != nil && string(tags) != "null"
}

func (p Pointer) set(name string, value json.RawMessage) Pointer {
	config := map[string]json.RawMessage{}
	maps.Copy(config, p.Config)
	p.Config, config[name] = config, value
	return p
}

func (p Pointer) setText(name, value string) Pointer {
	text, _ := json.Marshal(value) // A string cannot fail.
	return p.set(name, text)
}

// write gives a private data folder this backend.
func (p Pointer) write(dataDir string) error {
	if p.Type == "" {
		return nil
	}
	file := pointerFile{Version: 3, Backend: p}
	if !p.ByTerraform {
		file.Lineage = "tfmod"
	}
	text, err := json.Marshal(file)
	if err = errors.Join(err, os.WriteFile(filepath.Join(dataDir, StateFile), text, 0o600)); err != nil {
		return FileError(dataDir, err)
	}
	return nil
}
