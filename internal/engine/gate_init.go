package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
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
	yourself := fmt.Sprintf("run `%s init` yourself", w.Name())
	if cause := w.whyInitWrites(ctx, block); cause != "" {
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
	case w.isDeployed() && block.computed:
		return "", w.wouldWrite(fmt.Sprintf("expressions configure the %q backend, and with other values than yours init would create a state", block.kind), yourself)
	case w.isDeployed() && (w.InClone || w.lacksSetting(block)):
		return "", w.wouldWrite(fmt.Sprintf("the %q backend seems to take further settings, without which init would create another state", block.kind),
			yourself+", or give them as in --env default:backend-config=FILE")
	case w.isDeployed() && block.overridden != "":
		return "", w.wouldWrite(fmt.Sprintf("this root is initialised with another %s than this environment gets, and with that init might create a state", block.overridden),
			fmt.Sprintf("give it, as in --env NAME:backend-config=FILE,backend-config=%s=VALUE", block.overridden))
	case w.isDeployed():
		return DefaultWorkspace, nil
	}
	return "", w.wouldWrite(
		fmt.Sprintf("init would create a state in the %q backend if this root has none", block.kind),
		yourself+", or run tfmod on this root alone and name a workspace that is deployed, as in --workspace default")
}

// lacksSetting reports whether the user's own init probably gets a setting that names the state, and this one does not.
func (w Workdir) lacksSetting(block backendBlock) bool {
	return slices.ContainsFunc(stateSettings, func(name string) bool {
		_, given := block.given[name]
		s, set := block.settings[name]
		return !given && (slices.Contains(w.SettingsInFiles, name) || s.text == "" && (set || block.kind == "gcs" && name == "prefix"))
	})
}

// whyInitWrites says how init may write even if its workspace exists, or is "".
func (w Workdir) whyInitWrites(ctx context.Context, block backendBlock) string {
	_, tagged := block.workspaces["tags"]
	prefix, prefixed := block.workspaces["prefix"]
	creates := func(name string) bool { s, set := block.settings[name]; return set && s.text != "true" }
	_, labelled := block.settings["labels"]
	isTofu := func() bool { is, _, _ := w.version(ctx); return is }
	switch {
	case InitMayCreate(block.kind) && hidesWorkspaces(block.kind, func(name string) string { return block.settings[name].text }):
		return "with this prefix the backend lists no named workspace, and init would create the default one if that is missing"
	case tagged:
		return "init may add tag bindings to a workspace that a cloud block finds by its tags"
	case block.kind == "kubernetes" && labelled && !isTofu():
		return "Terraform's init overwrites a state in the kubernetes backend if that lacks one of today's labels"
	case prefixed && !prefix.known:
		return "an expression gives the backend's prefix, and init would create a workspace whose name starts with it"
	case block.kind == "pg" && slices.ContainsFunc(skipCreation, creates):
		return "the backend's settings tell init to create its table"
	}
	return ""
}

// checkNoLocalState refuses a first init beside local state: it would open the backend to copy that state there, and might erase it.
func checkNoLocalState(block backendBlock, dir string) error {
	for _, file := range DefaultFiles(dir) {
		info, err := os.Stat(file)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular() && (info.Size() == 0 || isEmptyState(file)) {
			continue
		}
		return &finding.Reason{
			Code: finding.CodeWouldWrite, Cause: fmt.Sprintf(nothingRead+"init would start to migrate this local state to the %q backend", block.kind),
			Remedy: "migrate it, or remove it if it is a leftover, or " + exportState, At: finding.Location{File: file},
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
