package engine

import (
	"encoding/json"
	"slices"
)

// Unit is the configuration of a Terragrunt unit, with its includes and dependencies resolved.
type Unit struct {
	Binary    string                     `json:"terraform_binary"`
	Inputs    map[string]json.RawMessage `json:"inputs"`
	Terraform struct {
		Source         string                    `json:"source"`
		ExtraArguments map[string]ExtraArguments `json:"extra_arguments"`
	} `json:"terraform"`
	RemoteState *struct {
		Backend  string                     `json:"backend"`
		Config   map[string]json.RawMessage `json:"config"`
		Generate struct{ Path string }      `json:"generate"`
	} `json:"remote_state"`
	Generate map[string]struct {
		Path     string `json:"path"`
		Contents string `json:"contents"`
	} `json:"generate"`
	Dependencies map[string]Dependency `json:"dependency"`

	// Mocked lists the configuration files of the dependencies for which terragrunt fell back on mock outputs.
	Mocked []string `json:"-"`
}

// ExtraArguments is what a unit adds to some commands.
type ExtraArguments struct {
	Commands         []string          `json:"commands"`
	Arguments        []string          `json:"arguments"`
	EnvVars          map[string]string `json:"env_vars"`
	RequiredVarFiles []string          `json:"required_var_files"`
	OptionalVarFiles []string          `json:"optional_var_files"`
}

// AppliesToPlan also holds for a block that names only apply, which plans too.
func (a ExtraArguments) AppliesToPlan() bool {
	return slices.Contains(a.Commands, "plan") || slices.Contains(a.Commands, "apply")
}

// Dependency is a dependency block.
type Dependency struct {
	ConfigPath    string                     `json:"config_path"`
	MockOutputs   map[string]json.RawMessage `json:"mock_outputs"`
	MergeStrategy string                     `json:"mock_outputs_merge_strategy_with_state"`
	Enabled       *bool                      `json:"enabled"`
	SkipOutputs   bool                       `json:"skip_outputs"`
	Merge         bool                       `json:"mock_outputs_merge_with_state"`
}
