package engine

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/paths"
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
	if raw := p.Config[name]; json.Unmarshal(raw, &text) != nil && !slices.Contains([]string{"[]", "{}"}, string(raw)) {
		return string(raw)
	}
	return text
}

// write gives a private data folder this backend, with the settings that keep it from writing.
func (p Pointer) write(dataDir string) error {
	if p.Type == "" {
		return nil
	}
	if p.Config = maps.Clone(p.Config); p.Config != nil {
		maps.Copy(p.Config, traitsOf(p.Type).readOnly)
	}
	text, err := json.Marshal(pointerFile{Version: 3, Backend: p})
	if err = errors.Join(err, os.WriteFile(filepath.Join(dataDir, StateFile), text, 0o600)); err != nil {
		return FileError(dataDir, err)
	}
	return nil
}

// mayLeadElsewhere reports whether the backend takes its cluster from a kubeconfig that has changed since init.
func (w Workdir) mayLeadElsewhere(p Pointer) bool {
	if p.Type != "kubernetes" || p.Text("host") != "" || p.Text("config_context") != "" {
		return false
	}
	env := w.environment()
	var files []string
	_ = json.Unmarshal(p.Config["config_paths"], &files) // It is seldom set.
	files = append(files, filepath.SplitList(cmp.Or(p.Text("config_path"), env["KUBE_CONFIG_PATH"], env["KUBE_CONFIG_PATHS"]))...)
	return slices.ContainsFunc(files, func(file string) bool {
		if rest, found := strings.CutPrefix(file, "~"); found {
			file = cmp.Or(env["HOME"], env["USERPROFILE"]) + rest
		}
		info, err := os.Stat(paths.Resolve(w.Dir, file))
		return err == nil && info.ModTime().After(p.Written)
	})
}
