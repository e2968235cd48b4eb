// Package engine runs the user's own tofu, terraform or terragrunt. It never applies, locks or writes state.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

// The codes of the *finding.Reason that every error of this package is, but for a cancelled context.
const (
	CodeMissing = "no-engine"
	CodeFailed  = "engine"
	CodeTimeout = "timeout"
)

const (
	defaultTimeout = 2 * time.Minute
	// Installing providers and refreshing every object take far longer than reading state.
	longTimeout = time.Hour
	gracePeriod = 2 * time.Second
)

// Workdir is an engine in one root, for one environment.
type Workdir struct {
	// Binary is the path of tofu or terraform. With Terragrunt it may be empty, for terragrunt to choose.
	Binary string
	// Terragrunt is the path of terragrunt, if Dir is a unit. DownloadDir then stands in for its cache.
	Terragrunt, DownloadDir string

	Dir, DataDir string
	Workspace    string // Empty means the selected one.
	Environ      []string
	// Variables holds -var and -var-file arguments. With EarlyVariables, the backend
	// or the encryption reads variables, as OpenTofu allows, so every command gets them.
	Variables      []string
	EarlyVariables bool
	// Secrets are removed from error messages, as are those in Environ.
	Secrets []string
	Timeout time.Duration // For each command that only reads state or settings.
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
	return "", &finding.Reason{Code: CodeMissing, Cause: "cannot find " + strings.Join(names, " or "), Remedy: "put it on PATH, or export the state and pass it with --state"}
}

// Name is the program that the user would type.
func (w Workdir) Name() string {
	return strings.TrimSuffix(filepath.Base(cmp.Or(w.Terragrunt, w.Binary)), ".exe")
}

func (w Workdir) readTimeout() time.Duration { return cmp.Or(w.Timeout, defaultTimeout) }

func (w Workdir) early(args ...string) []string {
	if w.EarlyVariables {
		return append(args, w.Variables...)
	}
	return args
}

// environment leaves out what would make a command log state to a file, or do more than it was asked.
func (w Workdir) environment() map[string]string {
	env := map[string]string{}
	for _, entry := range w.Environ {
		name, value, _ := strings.Cut(entry, "=")
		installs := name == "TF_CLI_ARGS_init" && !strings.Contains(value, "-migrate-state") && !strings.Contains(value, "-force-copy")
		if name != "" && !strings.HasPrefix(name, "TF_LOG") && (installs || !strings.HasPrefix(name, "TF_CLI_ARGS")) {
			env[name] = value
		}
	}
	env["TF_IN_AUTOMATION"], env["TF_INPUT"], env["CHECKPOINT_DISABLE"] = "1", "0", "1"
	if w.Workspace != "" {
		env["TF_WORKSPACE"] = w.Workspace
	}
	if w.Terragrunt != "" {
		w.confineTerragrunt(env)
	} else if w.DataDir != "" {
		env["TF_DATA_DIR"] = w.DataDir
	}
	return env
}

// run runs an engine command, through terragrunt in a unit, and returns its standard output.
func (w Workdir) run(ctx context.Context, limit time.Duration, args ...string) ([]byte, error) {
	what := commandName(args)
	if w.Terragrunt != "" {
		args = append([]string{"run", "--"}, args...)
	}
	return w.exec(ctx, limit, what, args)
}

func (w Workdir) exec(ctx context.Context, limit time.Duration, what string, args []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(ctx, cmp.Or(w.Terragrunt, w.Binary), args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = w.Dir, &stdout, &stderr, gracePeriod
	for name, value := range w.environment() {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if runtime.GOOS != "windows" {
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // So that it stops its providers.
	}
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, w.failure(ctx, limit, what, cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return stdout.Bytes(), nil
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
		return &finding.Reason{Code: CodeTimeout, Cause: fmt.Sprintf("%s did not finish within %s", command, limit), Remedy: "check that the backend can be reached, or raise --timeout", At: at}
	case ctx.Err() != nil:
		return ctx.Err()
	}
	// The details of a plan's errors quote the values of objects.
	return &finding.Reason{Code: CodeFailed, Cause: command + " failed: " + w.summarise(output, what != "plan"), Remedy: "make that command work in this folder", At: at}
}
