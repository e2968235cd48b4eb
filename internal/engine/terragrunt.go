package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// The rendering does not tell a mock from an output. Only these warnings do.
var mockWarning = regexp.MustCompile(`Config (.+) is a dependency of .+ that has no outputs|Failed to read outputs from (.+) referenced in `)

// Render asks terragrunt for the unit's configuration.
func (w Workdir) Render(ctx context.Context) (*Unit, error) {
	w.Deployed = nil // Only dependencies are read.
	output, log, err := w.terragrunt(ctx, w.readTimeout(), "render --json", []string{"render", "--json"})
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
	output, log, err := w.terragrunt(ctx, w.longTimeout(), "info print", []string{"info", "print"})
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

// GenerateStack writes the units of the stack in Dir. It takes a new folder back if a template has brought a state into it.
func (w Workdir) GenerateStack(ctx context.Context) error {
	units := filepath.Join(w.Dir, ".terragrunt-stack")
	isNew := !paths.Exists(units)
	if err := createDataDir(units); err != nil {
		return FileError(w.Dir, err)
	}
	_, _, err := w.terragrunt(ctx, w.longTimeout(), "stack generate", []string{"stack", "generate"})
	if !isNew {
		return err
	}
	if states, _ := doublestar.Glob(os.DirFS(units), "**/"+StateFile, doublestar.WithNoFollow()); len(states) > 0 { // The pattern is valid.
		if err := os.RemoveAll(units); err != nil {
			return FileError(units, err)
		}
		return w.wouldWrite("generating this stack would copy a template's state to "+states[0], "take that state out of the template, or run `terragrunt stack generate` yourself")
	}
	return err
}

// Terragrunt's settings that would make it do more than it was asked, or something else.
var droppedSettings = []string{
	"ALL", "GRAPH", "FILTER", "FILTER_AFFECTED", "FILTERS_FILE", "WORKING_DIR", "DOWNLOAD", "BACKEND_BOOTSTRAP", "AUTO_INIT", "NO_AUTO_INIT", "SOURCE", "SOURCE_UPDATE", "TFPATH",
	"JSON_LOG", "TF_JSON_LOG", "DISABLE_LOG_FORMATTING", "DEBUG", "INPUTS_DEBUG", "OUT_DIR", "JSON_OUT", "JSON_OUT_DIR", "WRITE", "REPORT_FILE", "REPORT_SCHEMA_FILE",
}

// terragrunt runs it out of the user's cache, with the stand-in as its engine, and keeps it from prompting or creating a backend.
func (w Workdir) terragrunt(ctx context.Context, limit time.Duration, what string, args []string) (output []byte, log string, err error) {
	env := w.environment()
	w.Binary = cmp.Or(w.Binary, env["TG_TF_PATH"], env["TERRAGRUNT_TFPATH"])
	for name := range env {
		setting, ok := strings.CutPrefix(strings.Replace(name, "TERRAGRUNT_", "TG_", 1), "TG_")
		if ok && (strings.HasPrefix(setting, "RENDER_") || strings.HasPrefix(setting, "LOG_") || strings.HasPrefix(setting, "CTX_") || slices.Contains(droppedSettings, setting)) {
			delete(env, name)
		}
	}
	delete(env, "TF_DATA_DIR")
	// A unit may read the variable, so for the default workspace it is not made up.
	switch {
	case w.ForcesWorkspace:
	case w.isNamed():
		env["TF_WORKSPACE"] = w.Workspace
	case env["TF_WORKSPACE"] != DefaultWorkspace:
		delete(env, "TF_WORKSPACE")
	}
	env["TF_CLI_ARGS_init"] = w.getenv("TF_CLI_ARGS_init") // The stand-in picks the harmless flags.
	env["TG_DOWNLOAD_DIR"] = w.DownloadDir
	for _, name := range []string{"NON_INTERACTIVE", "NO_COLOR", "NO_ENGINE", "NO_FILTERS_FILE", "DISABLE_BUCKET_UPDATE", "BACKEND_REQUIRE_BOOTSTRAP", "TF_FORWARD_STDOUT", "LOG_SHOW_ABS_PATHS"} {
		env["TG_"+name] = "true"
	}
	// For a terragrunt that a hook starts: a stack would be generated over its local states.
	env["TG_NO_STACK_GENERATE"] = strconv.FormatBool(args[0] != "stack")
	// Its backend commands read this name alone, and fail on the value.
	env["TG_TG_BACKEND_BOOTSTRAP"] = uncheckedFlag
	if w.noAutoInit {
		env["TG_NO_AUTO_INIT"] = "true"
	}
	if err := w.checkTerragrunt(ctx, env); err != nil {
		return nil, "", err
	}
	w.linkVersionFiles()
	if err := w.requireInit(); err != nil {
		return nil, "", err
	}
	err = w.withStandIn(ctx, env, func() (err error) {
		output, log, err = w.exec(ctx, limit, what, w.withFlags(args, env["TG_TF_PATH"]), env)
		return err
	})
	return output, log, err
}

var renderCommand = regexp.MustCompile(`(?m)^\s+render\s`)

// checkTerragrunt refuses an old one, which takes its commands for the engine's and first creates the backend.
// Some builds do not know their version, and a version manager picks one for each folder.
func (w Workdir) checkTerragrunt(ctx context.Context, env map[string]string) error {
	if _, passed := heeding.Load([2]string{w.Terragrunt, w.Dir}); passed {
		return nil
	}
	help, _, err := w.exec(ctx, w.readTimeout(), "--help", []string{"--help"}, env)
	if err != nil {
		return err
	}
	if err = w.checkHelp(help); err == nil {
		heeding.Store([2]string{w.Terragrunt, w.Dir}, true)
	}
	return err
}

func (w Workdir) checkHelp(help []byte) error {
	if renderCommand.Match(colour.ReplaceAll(help, nil)) {
		return nil
	}
	return w.wouldWrite("this terragrunt has no render command, and one so old creates a missing bucket or lock table unasked", "use terragrunt 0.79 or later, also where a hook runs it")
}

// readOnlyFlags repeat the settings that matter most, since a shim such as mise's sets the repository's variables over tfmod's.
// It is --disable-bucket-update that stops the versions that bootstrap unasked.
func readOnlyFlags(standIn, downloadDir string) []string {
	return []string{"--backend-bootstrap=false", "--disable-bucket-update=true", "--source-update=false", "--tf-path=" + standIn, "--download-dir=" + downloadDir}
}

func (w Workdir) withFlags(args []string, standIn string) []string {
	return withOwnFlags(args, append(readOnlyFlags(standIn, w.DownloadDir), "--working-dir="+w.Dir, "--inputs-debug=false", "--log-level=info")...)
}

// withOwnFlags puts terragrunt's flags before those of the engine.
func withOwnFlags(args []string, flags ...string) []string {
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	return slices.Concat(args[:end], flags, args[end:])
}

var versionFiles = []string{".tool-versions", ".terraform-version", ".opentofu-version", ".terragrunt-version", "mise.toml", ".mise.toml", "mise.local.toml", ".mise.local.toml"}

// linkVersionFiles lets a version manager, which looks upwards from the cache, pick the programs that it picks in the unit.
func (w Workdir) linkVersionFiles() {
	_ = os.MkdirAll(w.DownloadDir, 0o700) // Terragrunt says why it cannot be made.
	for dir := w.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, name := range versionFiles {
			if file := filepath.Join(dir, name); paths.Exists(file) {
				_ = os.Symlink(file, filepath.Join(w.DownloadDir, name)) // It fails if a nearer one is linked.
			}
		}
	}
}
