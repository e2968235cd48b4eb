package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Unit is the configuration of a Terragrunt unit, with its includes and dependencies resolved.
type Unit struct {
	Inputs    map[string]json.RawMessage `json:"inputs"`
	Terraform struct {
		Source         string                    `json:"source"`
		ExtraArguments map[string]ExtraArguments `json:"extra_arguments"`
	} `json:"terraform"`
	RemoteState *struct {
		Backend string                     `json:"backend"`
		Config  map[string]json.RawMessage `json:"config"`
	} `json:"remote_state"`
	Generate map[string]struct {
		Path     string `json:"path"`
		Contents string `json:"contents"`
	} `json:"generate"`
}

// ExtraArguments is what a unit adds to some commands.
type ExtraArguments struct {
	Commands         []string          `json:"commands"`
	Arguments        []string          `json:"arguments"`
	EnvVars          map[string]string `json:"env_vars"`
	RequiredVarFiles []string          `json:"required_var_files"`
	OptionalVarFiles []string          `json:"optional_var_files"`
}

// Render asks terragrunt for the unit's configuration.
func (w Workdir) Render(ctx context.Context) (*Unit, error) {
	output, err := w.exec(ctx, w.readTimeout(), "render --json", []string{"render", "--json"})
	if err != nil {
		return nil, err
	}
	unit := &Unit{}
	if json.Unmarshal(document(output), unit) != nil {
		return nil, w.badReply("render --json")
	}
	return unit, nil
}

// PlanArguments lists the blocks that apply to a plan, by name: the rendering does not keep their order.
func (u *Unit) PlanArguments() []ExtraArguments {
	var blocks []ExtraArguments
	for _, name := range slices.Sorted(maps.Keys(u.Terraform.ExtraArguments)) {
		if block := u.Terraform.ExtraArguments[name]; slices.Contains(block.Commands, "plan") || slices.Contains(block.Commands, "apply") {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// confineTerragrunt keeps terragrunt out of the user's cache, and from prompting or creating a backend.
func (w Workdir) confineTerragrunt(env map[string]string) {
	for name := range env {
		setting, ok := strings.CutPrefix(strings.Replace(name, "TERRAGRUNT_", "TG_", 1), "TG_")
		if ok && (strings.HasPrefix(setting, "RENDER_") || strings.HasPrefix(setting, "LOG_") ||
			slices.Contains([]string{"ALL", "WORKING_DIR", "DOWNLOAD", "BACKEND_BOOTSTRAP", "NO_AUTO_INIT", "INPUTS_DEBUG", "SOURCE", "SOURCE_UPDATE"}, setting)) {
			delete(env, name)
		}
	}
	delete(env, "TF_DATA_DIR")
	env["TG_DOWNLOAD_DIR"] = w.DownloadDir
	for _, name := range []string{"TG_NON_INTERACTIVE", "TG_NO_COLOR", "TG_DISABLE_BUCKET_UPDATE"} {
		env[name] = "true"
	}
	if w.Binary != "" {
		env["TG_TF_PATH"] = w.Binary
	}
}

// document drops what a hook or a wrapper has printed around a JSON object. Without one, the output stays.
func document(output []byte) []byte {
	for rest := output; len(rest) > 0; {
		var object json.RawMessage
		if rest[0] == '{' && json.NewDecoder(bytes.NewReader(rest)).Decode(&object) == nil {
			return object
		}
		_, rest, _ = bytes.Cut(rest, []byte("\n"))
	}
	return output
}
