// Package engine runs the user's own tofu, terraform or terragrunt. It never applies, locks or writes state.
// Every error is a *finding.Reason, but for that of a cancelled context.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
)

const (
	defaultTimeout = 2 * time.Minute
	// Installing providers and refreshing every object take far longer than reading state.
	installTimeout = time.Hour
	// pipeDelay is how long the children of an engine that has ended may keep its output open.
	pipeDelay = 2 * time.Second
)

// Workdir is an engine in one root, for one environment.
type Workdir struct {
	// Binary is the path of tofu or terraform. With Terragrunt it may be empty, for terragrunt to choose.
	Binary string
	// Terragrunt is the path of terragrunt, if Dir is a unit. DownloadDir then stands in for its cache.
	Terragrunt, DownloadDir string
	Units                   *Units
	// ForcesWorkspace says that the unit selects Workspace for itself, and so not for its dependencies.
	ForcesWorkspace bool
	// PlanEnviron is what the unit adds to the environment of a plan, and so what leads to its state.
	PlanEnviron []string
	// RemoteState has the backend's settings as the unit renders them.
	RemoteState map[string]string
	// Copied gives the path of a unit in the copy that holds Dir. It is nil in the user's own tree.
	Copied func(dir string) string

	Dir, DataDir string
	Workspace    string // Empty means the default one.
	Environ      []string

	// Deployed names the workspaces that have been read, or that the user says are deployed.
	Deployed []string
	// SettingsInFiles names those of the backend configurations that the user's own init may be given.
	SettingsInFiles []string
	// ExpectsWorkspaces says that a named workspace is selected, or that the code asks for the name.
	ExpectsWorkspaces bool
	// AmongOthers says that the user has not pointed at this root alone.
	AmongOthers bool
	// InClone says that the files that git ignores may be missing, which can hold settings too.
	InClone bool

	// Variables holds -var and -var-file arguments. With EarlyVariables, the backend, a module's
	// source or the encryption reads variables, as OpenTofu allows, so every command gets them.
	Variables      []string
	EarlyVariables bool
	// Secrets are removed from error messages, as are those in Environ.
	Secrets []string
	Timeout time.Duration // For each command that only reads state or settings.

	// Scratch is the private folder that holds the copy in which a plan runs. There, State takes the place of the backend.
	Scratch string
	State   []byte

	noAutoInit bool
	// ownsDataDir says that DataDir is a scratch folder.
	ownsDataDir bool
	// inUnit says that terragrunt has computed the backend, perhaps from other variables, mocks or paths than for the user.
	inUnit bool
	// behindWrapper says that another stand-in has started this call, and stops it.
	behindWrapper bool
	// lacksKubeVariables says that the user's init may have had some that Environ has not.
	lacksKubeVariables bool
	selected           string // The user's workspace, if neither Environ nor DataDir is the user's.
	hasSwitched        bool   // The user's data folder, if that is not DataDir, records a selection.
	logLevel           string
	log                io.Writer // It gets the engine's standard error. It may be nil.
}

// Find returns the path of the first of the programs that is installed.
func Find(names ...string) (string, error) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			if absolute, err := filepath.Abs(path); err == nil {
				return absolute, nil
			}
		}
	}
	return "", &finding.Reason{Code: finding.CodeNoEngine, Cause: "cannot find " + strings.Join(names, " or "), Remedy: "put it on PATH, or export the state and pass it with --state"}
}

// Name is the program that the user would type.
func (w Workdir) Name() string {
	return strings.TrimSuffix(filepath.Base(cmp.Or(w.Terragrunt, w.Binary)), ".exe")
}

func (w Workdir) readTimeout() time.Duration { return cmp.Or(w.Timeout, defaultTimeout) }

func (w Workdir) longTimeout() time.Duration { return max(w.Timeout, installTimeout) }

func (w Workdir) early(args ...string) []string {
	if w.EarlyVariables {
		return append(args, w.Variables...)
	}
	return args
}

func (w Workdir) getenv(name string) string { return variables.Getenv(w.Environ, name) }

// environment leaves out what would make a command log state to a file, or do more than it was asked.
func (w Workdir) environment() map[string]string {
	env := map[string]string{}
	for _, entry := range w.Environ {
		name, value, _ := strings.Cut(entry, "=")
		if name != "" && !strings.HasPrefix(name, "TF_LOG") && !strings.HasPrefix(name, "TF_CLI_ARGS") {
			env[name] = value
		}
	}
	env["TF_IN_AUTOMATION"], env["TF_INPUT"], env["CHECKPOINT_DISABLE"] = "1", "0", "1"
	env["TF_FORCE_LOCAL_BACKEND"] = "1" // Otherwise a plan uploads the folder and queues a run.
	for _, part := range []string{"SCHEMA", "TABLE", "INDEX"} {
		env["PG_SKIP_"+part+"_CREATION"] = "true" // Otherwise every command of the pg backend creates what is missing.
	}
	if w.Workspace != "" && w.Terragrunt == "" {
		env["TF_WORKSPACE"] = w.Workspace
	} else if env["TF_WORKSPACE"] == "" { // A cloud block would take that for a name.
		delete(env, "TF_WORKSPACE")
	}
	if w.logLevel != "" {
		env["TF_LOG"] = w.logLevel
	}
	if w.State != nil {
		env[passphraseVariable] = passphrase()
	}
	if env["TF_ENCRYPTION"] != "" && paths.Exists(filepath.Join(w.Dir, sealOverrideFile)) {
		env["TF_ENCRYPTION"] = withoutTargets(env["TF_ENCRYPTION"])
	}
	if env["PWD"] = w.Dir; w.DataDir != "" {
		env["TF_DATA_DIR"] = w.DataDir
	}
	return env
}

// run runs an engine command, through terragrunt in a unit, and returns its standard output.
func (w Workdir) run(ctx context.Context, limit time.Duration, args ...string) ([]byte, error) {
	if w.Terragrunt != "" {
		output, _, err := w.terragrunt(ctx, limit, commandName(args), append([]string{"run", "--"}, args...))
		return output, err
	}
	env := w.environment()
	if env[standInVariable] != "" {
		env[checkedVariable], env[checkedWorkspace] = fingerprint(args, w.Dir, env["TF_DATA_DIR"]), CacheName(w.Dir)+env["TF_WORKSPACE"]
	}
	guard(env, parseCommandLine(args).command())
	output, _, err := w.exec(ctx, limit, commandName(args), args, env)
	return output, err
}

func (w Workdir) exec(ctx context.Context, limit time.Duration, what string, args []string, env map[string]string) (output []byte, log string, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, cmp.Or(w.Terragrunt, w.Binary), args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.Dir, &stdout, &stderr, pipeDelay
	if w.log != nil {
		cmd.Stderr = io.MultiWriter(&stderr, w.log)
	}
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if what == "plan" && w.Terragrunt == "" && !w.behindWrapper {
		stopAbruptly(cmd)
	} else {
		stopGently(cmd)
	}
	switch err := runWithoutOrphans(ctx, cmd); {
	case stopped.Match(stderr.Bytes()): // Also if it has gone on, since an input may then be wrong.
		return nil, "", w.wouldWrite("a hook, a wrapper or a data source's program starts an engine where tfmod cannot keep it from writing",
			"let a hook call tofu or terraform from the PATH that it gets, with no shim before terragrunt, or keep it to apply; name the real engine with --engine; for a data source, leave out --verify")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, "", w.failure(ctx, limit, what, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return stdout.Bytes(), stderr.String(), nil
}

// commandName leaves out the flags, whose values may be secret.
func commandName(args []string) string {
	if i := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }); i >= 0 {
		args = args[:i]
	}
	return strings.Join(args, " ")
}

func (w Workdir) failure(ctx context.Context, limit time.Duration, what, output string) error {
	command, at := fmt.Sprintf("`%s %s`", w.Name(), what), finding.Location{File: w.Dir}
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return &finding.Reason{Code: finding.CodeTimeout, Cause: fmt.Sprintf("%s did not finish within %s", command, limit), Remedy: "check that the backend can be reached, or raise --timeout", At: at}
	case ctx.Err() != nil:
		return ctx.Err()
	}
	// The details of a plan's errors quote the values of objects, and those of an expression in a unit the values that it has read.
	details := what != "plan" && (!strings.HasPrefix(what, "render") || !strings.Contains(output, "Error:"))
	return &finding.Reason{Code: finding.CodeEngine, Cause: command + " failed: " + w.summarise(output, details), Remedy: "make that command work in this folder", At: at}
}
