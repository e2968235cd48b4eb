package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// What is called as the engine may be a wrapper or a version manager's shim. It may be either engine whatever its name,
// and may pick the workspace, the data folder or the working folder itself. No check would then be about the state that is opened.

const probeWorkspace = "tfmod-probe"

var (
	assignment      = regexp.MustCompile(`\b(TF_WORKSPACE|TF_DATA_DIR)=|(\bunset\b[^\n;&|]*|-u *|\bexport +-n\b[^\n;&|]*)(TF_WORKSPACE|TF_DATA_DIR)\b`)
	comment         = regexp.MustCompile(`(?m)(^|\s)#.*`)
	passedOn        = regexp.MustCompile(`TF_WORKSPACE="?\$\{?TF_WORKSPACE(:?-?\}|["\s])|TF_DATA_DIR="?\$\{?TF_DATA_DIR(:?-?\}|["\s])`)
	backendFlag     = regexp.MustCompile(`-(backend-config|force-copy|migrate-state)\b`)
	loggedArguments = regexp.MustCompile(`CLI command args: .*`)
	errByCommand    = errors.New("the wrapper treats commands differently")
	// heeding holds each program and folder that has passed checkWrapper or checkTerragrunt.
	heeding sync.Map
)

func (w Workdir) isDirect(ctx context.Context) bool {
	engine, _ := w.release(ctx) // The next command says why it fails.
	return engine.direct
}

func (w Workdir) printsNames(ctx context.Context) bool {
	engine, _ := w.release(ctx) // Likewise.
	return engine.printsNames
}

// checkWrapper makes sure that the engine finds the selections that only tfmod's folders and variables lead to.
func (w Workdir) checkWrapper(ctx context.Context) error {
	if _, passed := heeding.Load([2]string{w.Binary, w.Dir}); passed {
		return nil
	}
	err := w.withProbeDir(ctx, func(w Workdir, dataDir string) error {
		w.Workspace, w.Environ = "", slices.Concat(w.Environ, []string{"TF_WORKSPACE="})
		if err := os.WriteFile(filepath.Join(dataDir, selectionFile), []byte(probeWorkspace), 0o600); err != nil {
			return FileError(dataDir, err)
		}
		if err := w.checkIsIn(ctx, probeWorkspace); err != nil {
			return err
		}
		w.Workspace = probeWorkspace + "-by-variable"
		return w.checkIsIn(ctx, w.Workspace)
	})
	if err == nil && scriptMatches(w.Binary, assignment) { // It does so for other commands than the one that was tried.
		return errors.Join(w.wrapperInterferes(), errByCommand)
	}
	if err == nil {
		heeding.Store([2]string{w.Binary, w.Dir}, true)
	}
	return err
}

// checkWrapperToOpen also admits a wrapper that picks the same workspace, if it leaves the data folder to tfmod.
// A cloud block looks for its workspace only if TF_WORKSPACE arrives, and creates it otherwise.
func (w Workdir) checkWrapperToOpen(ctx context.Context) error {
	refusal := w.checkWrapper(ctx)
	if refusal == nil || errors.Is(refusal, errByCommand) || w.backend() == "cloud" {
		return refusal
	}
	if err := w.checkIsIn(ctx, w.Workspace); err != nil {
		return err
	}
	return w.withProbeDir(ctx, func(w Workdir, dataDir string) error {
		if err := (Pointer{Type: probeWorkspace}).write(dataDir); err != nil {
			return err
		}
		if _, err := w.list(ctx); err != nil && strings.Contains(err.Error(), strconv.Quote(probeWorkspace)) { // It has found that backend.
			return nil
		}
		return refusal
	})
}

// withProbeDir gives the engine a data folder that it finds only while it runs in the root.
func (w Workdir) withProbeDir(ctx context.Context, probe func(w Workdir, dataDir string) error) error {
	return InScratch(func(dataDir string) error {
		if w.DataDir, w.log = paths.Relative(w.Dir, dataDir), nil; w.isDirect(ctx) {
			return probe(w, dataDir)
		}
		// That path leads there from the root's siblings too, but must do in a read-only root.
		link := filepath.Join(w.Dir, "."+filepath.Base(dataDir))
		if remove, err := onAbort(func() error { return os.Remove(link) }, func() error { return os.Symlink(dataDir, link) }); err == nil {
			defer func() { _ = remove() }() // It was just made there.
			w.DataDir = filepath.Base(link)
		}
		return probe(w, dataDir)
	})
}

// checkIsIn looks for the workspace among the lines that the engine and its wrapper print.
func (w Workdir) checkIsIn(ctx context.Context, workspace string) error {
	w.log = nil
	output, err := w.run(ctx, w.readTimeout(), "workspace", "show")
	if err != nil {
		return err
	}
	for line := range strings.Lines(colour.ReplaceAllString(string(output), "")) {
		if strings.TrimSpace(line) == workspace {
			return nil
		}
	}
	return w.wrapperInterferes()
}

func (w Workdir) wrapperInterferes() error {
	return w.wouldWrite("a wrapper of the engine sets TF_WORKSPACE or TF_DATA_DIR, drops them or changes the folder, so no check would be about the state that is opened",
		"name the real engine with --engine, and export those variables")
}

// checkTellsFailures tries a command that must fail.
func (w Workdir) checkTellsFailures(ctx context.Context) error {
	var failure error
	switch w.log = nil; {
	case w.Terragrunt == "" && !w.isDirect(ctx):
		_, failure = w.run(ctx, w.readTimeout(), probeWorkspace)
	case isScript(w.Terragrunt):
		_, _, failure = w.terragrunt(ctx, w.readTimeout(), "render", []string{"render", "--" + probeWorkspace})
	default:
		return nil
	}
	if failure != nil {
		return ctx.Err()
	}
	return &finding.Reason{
		Code: finding.CodeEnvironment, At: finding.Location{File: w.Dir}, Remedy: "have it pass on the exit status, as `set -o pipefail` does, or call the real program",
		Cause: nothingRead + "the reply is empty, and " + w.Name() + " is a wrapper that hides whether the command has failed",
	}
}

// checkInitArguments goes by a script's text, and by the arguments that the engine logs.
func (w Workdir) checkInitArguments(ctx context.Context, backend string) error {
	if scriptMatches(w.Binary, backendFlag) {
		return w.wrapperAddsFlags()
	}
	var log bytes.Buffer
	w.log, w.logLevel = &log, "INFO"
	output, _ := w.run(ctx, w.readTimeout(), "init", "-help") // If it fails, so will init.
	switch logged := loggedArguments.Find(append(log.Bytes(), output...)); {
	case backendFlag.Match(logged):
		return w.wrapperAddsFlags()
	case logged == nil && InitMayCreate(backend):
		return cmp.Or(ctx.Err(), w.wouldWrite("a wrapper of the engine hides its log, so it is not known which arguments init would get", nameEngineOrInit))
	}
	return nil
}

const nameEngineOrInit = "name the real engine with --engine, or run init yourself"

func (w Workdir) wrapperAddsFlags() error {
	return w.wouldWrite("a wrapper of the engine adds arguments to init, which might then open another state", nameEngineOrInit)
}

func scriptMatches(program string, pattern *regexp.Regexp) bool {
	if !isScript(program) {
		return false
	}
	text, _ := config.ReadFile(program) // No wrapper is too large for that.
	return pattern.Match(passedOn.ReplaceAll(comment.ReplaceAll(text, []byte("\n")), nil))
}

func isScript(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // It was only read.
	start, _ := io.ReadAll(io.LimitReader(file, 2))
	return string(start) == "#!"
}
