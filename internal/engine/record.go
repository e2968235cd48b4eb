package engine

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/secret"
)

// record is evidence that some init has opened a backend, with the workspaces that were then read from it.
type record struct {
	Unit         string // Its name, or "" for a temporary folder.
	Pointer      Pointer
	Deployed     []string
	Selected     string // By the user, in the folder of that init.
	Installation        // It is zero, unless it was the user's own init.
	// These say that the unit may set such variables. Terragrunt leaves them out when it reads a dependency.
	KubeVariables, SetsWorkspace bool
}

// speaksFor reports whether the record counts for a unit, in which equal settings may lead elsewhere than in another.
// For terragrunt's temporary folder, whose unit is not known, only settings that mean the same anywhere do.
func (r record) speaksFor(unit string) bool {
	if unit != "" || r.Pointer.Type != "kubernetes" {
		return unit == "" || unit == r.Unit
	}
	kubeconfig := r.Pointer.Text("config_path")
	return r.Pointer.Text("host") != "" || filepath.IsAbs(kubeconfig) || strings.HasPrefix(kubeconfig, "~")
}

// knownOf sums up the records of a backend.
func knownOf(records []record, p Pointer) (known record) {
	for _, r := range records {
		if r.Pointer.Type == p.Type && maps.Equal(r.Pointer.identity(), p.identity()) {
			known.Deployed, known.Selected = append(known.Deployed, r.Deployed...), cmp.Or(known.Selected, r.Selected)
			known.KubeVariables, known.Dir = known.KubeVariables || r.KubeVariables, cmp.Or(known.Dir, r.Dir)
			known.SetsWorkspace = known.SetsWorkspace || r.SetsWorkspace
		}
	}
	return known
}

// identity has the settings that are set, but for credentials, which change while the state stays.
func (p Pointer) identity() map[string]string {
	settings := map[string]string{}
	for name := range p.Config {
		if text := p.Text(name); text != "" && !secret.Named(name) {
			settings[name] = text
		}
	}
	return settings
}

// adopt gives a private data folder the pointer of an earlier init with today's settings, if there was one,
// so that no init has to open the backend.
func (w Workdir) adopt(ctx context.Context, records []record, block backendBlock) (_ record, adopted bool) {
	if slices.Contains(slices.Collect(maps.Values(block.given)), setting{}) {
		return record{}, false
	}
	w.log = nil
	for _, r := range records {
		if r.Pointer.Type != block.kind || !r.Pointer.agrees(block.settings) || r.Pointer.with(block.settings).write(w.DataDir) != nil {
			continue
		}
		// What only the engine can compute, it compares itself: it lists nothing if the block has changed since.
		if _, err := w.Workspaces(ctx); err == nil {
			return r, true
		}
		_ = os.Remove(filepath.Join(w.DataDir, StateFile)) // If it stays, init fails.
	}
	return record{}, false
}

// agrees reports whether the pointer has these settings and no others, as far as they are known.
func (p Pointer) agrees(settings map[string]setting) bool {
	for name, s := range settings {
		if s.known && !secret.Named(name) && s.text != p.Text(name) {
			return false
		}
	}
	for name := range p.identity() {
		if _, set := settings[name]; !set {
			return false
		}
	}
	return true
}

// stateSettings say which state it is.
var stateSettings = []string{
	"bucket", "prefix", "key", "workspace_key_prefix", "storage_account_name", "container_name", "secret_suffix", "namespace", "schema_name", "table_name", "address", "path", "organization",
	"host", "config_context", "config_context_cluster",
}

// DifferingSetting gives one by which two renderings of a backend name different states, or "".
func DifferingSetting(a, b map[string]string) string {
	if i := slices.IndexFunc(stateSettings, func(name string) bool { return a[name] != b[name] }); i >= 0 {
		return stateSettings[i]
	}
	return ""
}

// Location is equal for two pointers to the same workspaces.
func (p Pointer) Location() string {
	parts := []string{p.Type, p.Text("workspaces")}
	for _, name := range stateSettings {
		parts = append(parts, p.Text(name))
	}
	return strings.Join(parts, "\x00")
}

// namesOtherState gives a setting by which the pointer leads to another state than the block does, or "".
func (p Pointer) namesOtherState(block backendBlock) string {
	for _, name := range stateSettings {
		if s, set := block.settings[name]; p.Type == block.kind && (s.known || !set) && s.text != p.Text(name) {
			return name
		}
	}
	return ""
}

// overridesBeyond gives such a setting that the block's backend configuration leaves open.
func (p Pointer) overridesBeyond(block backendBlock) string {
	for name, s := range block.given {
		p = p.setText(name, s.text)
	}
	return p.namesOtherState(block)
}

// with renews the credentials.
func (p Pointer) with(settings map[string]setting) Pointer {
	for name, s := range settings {
		if s.known && secret.Named(name) {
			p = p.setText(name, s.text)
		}
	}
	return p
}
