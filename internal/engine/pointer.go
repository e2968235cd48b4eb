package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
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
	var compact bytes.Buffer
	if json.Unmarshal(p.Config[name], &text) == nil || json.Compact(&compact, p.Config[name]) != nil || slices.Contains([]string{"[]", "{}"}, compact.String()) {
		return text
	}
	return compact.String()
}

// forReading gives the settings that keep a backend from writing when a workspace is opened, if it needs any.
// The engines take a pointer as it is while the block has its hash.
func (p Pointer) forReading(workspace string) (_ Pointer, changed bool) {
	var cloud struct{ Tags json.RawMessage }
	_ = json.Unmarshal(p.Config["workspaces"], &cloud) // Other backends have none.
	switch {
	case p.Type == "consul" && workspace != DefaultWorkspace: // It would take the lock.
		return p.set("lock", json.RawMessage("false")), true
	case p.Type == "cloud" && cloud.Tags != nil && string(cloud.Tags) != "null": // It would add tags and their bindings.
		return p.set("workspaces", fmt.Appendf(nil, `{"name": %q}`, workspace)), true
	}
	return p, false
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
	text, err := json.Marshal(pointerFile{Version: 3, Backend: p})
	if err = errors.Join(err, os.WriteFile(filepath.Join(dataDir, StateFile), text, 0o600)); err != nil {
		return FileError(dataDir, err)
	}
	return nil
}

// kubernetesVariables fill in the settings that say where a state is.
var kubernetesVariables = map[string]string{"KUBE_NAMESPACE": "namespace", "KUBE_HOST": "host", "KUBE_CTX": "config_context", "KUBE_CTX_CLUSTER": "config_context_cluster"}

// mayLeadElsewhere reports whether the cluster or the namespace comes from something that may have changed since init.
func (w Workdir) mayLeadElsewhere(p Pointer) bool {
	if p.Type != "kubernetes" {
		return false
	}
	env := w.environment()
	for variable, name := range kubernetesVariables {
		if env[variable] != "" && p.Text(name) == "" {
			return true
		}
	}
	if p.Text("host") != "" || p.Text("config_context") != "" || p.Text("in_cluster_config") == "true" {
		return false
	}
	files := []string{p.Text("config_path")}
	if files[0] == "" && (json.Unmarshal(p.Config["config_paths"], &files) != nil || len(files) == 0 || env["KUBE_CONFIG_PATH"] != "") {
		return true
	}
	return slices.ContainsFunc(files, func(file string) bool {
		if rest, found := strings.CutPrefix(file, "~"); found {
			file = cmp.Or(env["HOME"], env["USERPROFILE"]) + rest
		}
		info, err := os.Stat(paths.Resolve(w.Dir, file))
		return err == nil && info.ModTime().After(p.Written)
	})
}
