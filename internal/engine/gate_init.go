package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// workspaceToInit picks the workspace that init opens, which is never one that it would create.
// Init makes sure that a named one exists.
func (w Workdir) workspaceToInit(ctx context.Context, block backendBlock) (string, error) {
	if err := checkNoLocalState(block, w.Dir); err != nil && block.movesState() {
		return "", err
	}
	if block.kind == "cloud" {
		if err := w.checkCloudEngine(ctx); err != nil {
			return "", err
		}
	}
	yourself := fmt.Sprintf("run `%s init` yourself", w.Name())
	if cause := whyInitWrites(block); cause != "" {
		return "", w.wouldWrite(cause, yourself+", or "+exportState)
	}
	_, looksForName := block.remoteName()
	switch {
	case !InitMayCreate(block.kind) || looksForName:
		return DefaultWorkspace, nil
	case block.cloudWorkspace() != "": // The engines check that it exists, if TF_WORKSPACE names it.
		return block.cloudWorkspace(), nil
	case w.isNamed() && !traitsOf(block.kind).createsOnInit:
		return w.Workspace, nil
	case w.deployedName() != "":
		return w.deployedName(), nil
	case block.kind == "cloud":
		return "", w.wouldWrite("init would create the workspace of this cloud block if that is missing", yourself+", or name that workspace with --workspace")
	case w.inUnit && traitsOf(block.kind).createsDefault:
		return "", w.wouldWrite(fmt.Sprintf("init would create a state in the %q backend if these settings lead to none", block.kind), yourself+", or "+exportState)
	case w.isDeployed():
		if cause, remedy := w.doubtSettings(block); cause != "" {
			return "", w.wouldWrite(cause, remedy)
		}
		return DefaultWorkspace, nil
	}
	return "", w.wouldWrite(
		fmt.Sprintf("init would create a state in the %q backend if this root has none", block.kind),
		yourself+", or run tfmod on this root alone and name a workspace that is deployed, as in --workspace default")
}

// doubtSettings says why the user's word on the default workspace may be about another place than this init leads to.
func (w Workdir) doubtSettings(block backendBlock) (cause, remedy string) {
	yourself := fmt.Sprintf("run `%s init` yourself", w.Name())
	switch lacking := w.lackingSetting(block); {
	case block.computed:
		return fmt.Sprintf("expressions configure the %q backend, and with other values than yours init would create a state", block.kind), yourself
	case w.InClone:
		return fmt.Sprintf("a clone may lack settings of the %q backend, without which init would create another state", block.kind), yourself + ", or " + exportState
	case lacking != "":
		return fmt.Sprintf("the %q backend seems to take further settings, and without its %s init would create another state", block.kind, lacking), yourself + ", or " + giveSetting(lacking)
	case block.overridden != "":
		return fmt.Sprintf("this root is initialised with another %s than this environment gets, and with that init might create a state", block.overridden), giveSetting(block.overridden)
	}
	return "", ""
}

func giveSetting(name string) string {
	return fmt.Sprintf("give it in the environment's file, or as in --env NAME:backend-config=%s=VALUE", name)
}

// lackingSetting is one that names the state, which the user's own init probably gets and this one does not; or "".
func (w Workdir) lackingSetting(block backendBlock) string {
	for _, name := range stateSettings {
		_, given := block.given[name]
		s, set := block.settings[name]
		if !given && (slices.Contains(w.SettingsInFiles, name) || s.text == "" && (set || block.kind == "gcs" && name == "prefix")) {
			return name
		}
	}
	return ""
}

// checkOwnSettings refuses a state that the shell helps to name, since that may be set up for another root or environment.
func (w Workdir) checkOwnSettings(ctx context.Context, block backendBlock, backendConfig []string) error {
	own, err := w.readBackendBlock(ctx, backendConfig...)
	if err != nil {
		return err
	}
	for _, name := range append([]string{"workspaces"}, stateSettings...) {
		if own.settings[name] != block.settings[name] || name == "workspaces" && !maps.Equal(own.workspaces, block.workspaces) {
			return &finding.Reason{
				Code: finding.CodeEnvironment, Cause: fmt.Sprintf(nothingRead+"TF_CLI_ARGS_init or TF_CLI_ARGS sets the backend's %s, which may be meant for another root or environment", name),
				Remedy: "unset that variable, run init yourself, or " + giveSetting(name), At: finding.Location{File: w.Dir},
			}
		}
	}
	return nil
}

// whyInitWrites says how init may write even if its workspace exists, or is "".
func whyInitWrites(block backendBlock) string {
	_, tagged := block.workspaces["tags"]
	prefix, prefixed := block.workspaces["prefix"]
	creates := func(name string) bool { s, set := block.settings[name]; return set && s.text != "true" }
	switch {
	case InitMayCreate(block.kind) && hidesWorkspaces(block.kind, block.text):
		return "with this prefix the backend lists no named workspace, and init would create the default one if that is missing"
	case tagged:
		return "init may add tag bindings to a workspace that a cloud block finds by its tags"
	case block.recordedLabels() == nil:
		return "an expression gives the backend's labels, which tfmod replaces to keep init from writing"
	case prefixed && !prefix.known:
		return "an expression gives the backend's prefix, and init would create a workspace whose name starts with it"
	case block.kind == "pg" && slices.ContainsFunc(skipCreation, creates):
		return "the backend's settings tell init to create its table"
	}
	return ""
}

// checkNoLocalState refuses a first init beside local state: it would open the backend to copy that state there, and might erase it.
func checkNoLocalState(block backendBlock, dir string) error {
	files, _ := fs.Glob(os.DirFS(dir), WorkspaceDir+"/*/"+StateFile) // Also under a name that cannot be selected.
	for _, name := range append(files, StateFile) {
		file := filepath.Join(dir, name)
		info, err := os.Stat(file)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && (info.Size() == 0 || isEmptyState(file)) {
			continue
		}
		return &finding.Reason{
			Code: finding.CodeWouldWrite, Cause: fmt.Sprintf(nothingRead+"init would start to migrate this local state to the %q backend", block.kind),
			Remedy: "run init yourself, which asks what to do with it, or " + exportState, At: finding.Location{File: file},
		}
	}
	return nil
}

// isEmptyState is the engines' own test, in which an output counts too.
func isEmptyState(file string) bool {
	var s struct {
		Version            int
		Outputs            map[string]json.RawMessage
		Resources, Modules []json.RawMessage
	}
	src, err := config.ReadFile(file)
	return err == nil && json.Unmarshal(src, &s) == nil && s.Version > 0 && len(s.Outputs)+len(s.Resources)+len(s.Modules) == 0
}
