package engine

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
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
	Dependencies map[string]Dependency `json:"dependency"`

	// Mocked lists the configuration files of the dependencies for which terragrunt fell back on mock outputs.
	Mocked []string `json:"-"`
}

// ForcedWorkspace is the TF_WORKSPACE that the unit sets for some command, or "".
func (u *Unit) ForcedWorkspace() (name string) {
	for _, block := range u.Terraform.ExtraArguments {
		if forced := block.EnvVars["TF_WORKSPACE"]; name == "" || forced != "" && forced != DefaultWorkspace {
			name = forced
		}
	}
	return name
}

// GeneratedInPlace lists the files that terragrunt writes outside its cache.
func (u *Unit) GeneratedInPlace() (paths []string) {
	for _, block := range u.Generate {
		if filepath.IsAbs(block.Path) {
			paths = append(paths, block.Path)
		}
	}
	return paths
}

// ExtraArguments is what a unit adds to some commands.
type ExtraArguments struct {
	Commands         []string          `json:"commands"`
	Arguments        []string          `json:"arguments"`
	EnvVars          map[string]string `json:"env_vars"`
	RequiredVarFiles []string          `json:"required_var_files"`
	OptionalVarFiles []string          `json:"optional_var_files"`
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

// The rendering does not tell a mock from an output. Only these warnings do.
var mockWarning = regexp.MustCompile(`Config (.+) is a dependency of .+ that has no outputs|Failed to read outputs from (.+) referenced in `)

// Render asks terragrunt for the unit's configuration.
func (w Workdir) Render(ctx context.Context) (*Unit, error) {
	output, log, err := w.exec(ctx, w.readTimeout(), "render --json", []string{"render", "--json"})
	if err != nil {
		return nil, err
	}
	unit := &Unit{}
	if json.Unmarshal(document(output), unit) != nil {
		return nil, w.badReply("render --json")
	}
	for _, match := range mockWarning.FindAllStringSubmatch(log, -1) {
		unit.Mocked = append(unit.Mocked, match[1]+match[2])
	}
	return unit, nil
}

// Download fetches the unit's source into DownloadDir, and returns the folder in which terragrunt runs the engine.
func (w Workdir) Download(ctx context.Context) (string, error) {
	output, log, err := w.exec(ctx, w.longTimeout(), "info print", []string{"info", "print"})
	if err != nil {
		return "", err
	}
	var info struct {
		WorkingDir string `json:"working_dir"`
	}
	if json.Unmarshal(document(output), &info) != nil {
		return "", w.badReply("info print")
	}
	if info.WorkingDir == w.Dir { // It hides a failure, which a real command then names.
		if err := w.Get(ctx); err != nil {
			return "", err
		}
		return "", w.failure(ctx, w.longTimeout(), "info print", log)
	}
	return info.WorkingDir, nil
}

// GenerateStack writes the units of the stack in Dir.
func (w Workdir) GenerateStack(ctx context.Context) error {
	if err := createDataDir(filepath.Join(w.Dir, ".terragrunt-stack")); err != nil {
		return FileError(w.Dir, err)
	}
	_, _, err := w.exec(ctx, w.longTimeout(), "stack generate", []string{"stack", "generate"})
	return err
}

// Terragrunt's settings that would make it do more than it was asked, or something else.
var droppedSettings = []string{
	"ALL", "GRAPH", "FILTER", "WORKING_DIR", "DOWNLOAD", "BACKEND_BOOTSTRAP", "NO_AUTO_INIT", "INPUTS_DEBUG", "SOURCE", "SOURCE_UPDATE", "OUT_DIR", "JSON_OUT_DIR", "REPORT_FILE",
}

// confineTerragrunt keeps terragrunt out of the user's cache, and from prompting or creating a backend.
func (w Workdir) confineTerragrunt(env map[string]string) {
	for name := range env {
		setting, ok := strings.CutPrefix(strings.Replace(name, "TERRAGRUNT_", "TG_", 1), "TG_")
		if ok && (strings.HasPrefix(setting, "RENDER_") || strings.HasPrefix(setting, "LOG_") || slices.Contains(droppedSettings, setting)) {
			delete(env, name)
		}
	}
	delete(env, "TF_DATA_DIR")
	env["TG_DOWNLOAD_DIR"] = w.DownloadDir
	for _, name := range []string{"TG_NON_INTERACTIVE", "TG_NO_COLOR", "TG_DISABLE_BUCKET_UPDATE", "TG_BACKEND_REQUIRE_BOOTSTRAP", "TG_TF_FORWARD_STDOUT", "TG_LOG_SHOW_ABS_PATHS"} {
		env[name] = "true"
	}
	if w.noAutoInit {
		env["TG_NO_AUTO_INIT"] = "true"
	}
	if w.Binary != "" {
		env["TG_TF_PATH"] = w.Binary
	}
}
