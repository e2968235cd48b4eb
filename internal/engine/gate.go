package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/suggest"
)

// The engines have no read-only mode: a command that opens a missing state may lock and create it.
// So each command that opens one first passes a check in this file. Those of terragrunt do so in the stand-in.

// backend is the type that a command other than init will reach.
func (w Workdir) backend() string { return cmp.Or(ReadPointer(w.DataDir).Type, "local") }

func (w Workdir) workspace() string { return cmp.Or(w.Workspace, DefaultWorkspace) }

func (w Workdir) isNamed() bool { return w.workspace() != DefaultWorkspace }

func (w Workdir) isDeployed() bool { return slices.Contains(w.Deployed, w.workspace()) }

// mayOpen refuses a workspace whose state is not known to exist.
func (w Workdir) mayOpen(ctx context.Context) (err error) {
	if !w.isNamed() && !InitMayCreate(w.backend()) {
		return nil
	}
	listed := w.Listed
	if listed == nil {
		if listed, err = w.Workspaces(ctx); err != nil {
			return err
		}
	}
	switch unvouched := !w.isNamed() && traitsOf(w.backend()).createsDefault && !w.isDeployed(); {
	case !slices.Contains(listed, w.workspace()):
		return NoSuchWorkspace(w.Dir, w.workspace(), listed)
	// Init has opened some workspace. If no other is listed, that was the default.
	case unvouched && len(listed) > 1:
		return w.wouldWrite(
			fmt.Sprintf("the %q backend does not tell whether the default workspace has state, and asking for that state would create it", w.backend()),
			"if it is not deployed, pass --absent default; if it is, pass --env default")
	case unvouched && w.mayLeadElsewhere(ReadPointer(w.DataDir)):
		return w.wouldWrite("the kubeconfig has changed since init, and in another cluster asking for the state would create it",
			"check the current context, and pass --env default; or set config_context in the backend")
	case w.locks():
		return w.wouldWrite(fmt.Sprintf("the %q backend locks the workspace %q to read it", w.backend(), w.Workspace), exportState)
	}
	return nil
}

func (w Workdir) locks() bool {
	pointer := ReadPointer(w.DataDir)
	for name, value := range traitsOf(pointer.Type).readOnly {
		if w.isNamed() && pointer.Text(name) != string(value) {
			return true
		}
	}
	return false
}

// MayReadRemoteState guards a plan, whose terraform_remote_state data sources open a state as init does, whatever -lock says.
func MayReadRemoteState(name, backend, workspace string, exists bool, at finding.Location) error {
	reason := &finding.Reason{Code: finding.CodeWouldWrite, At: at, Remedy: "leave out --verify, and plan the rewrite yourself"}
	switch named := workspace != DefaultWorkspace; {
	case named && traitsOf(backend).readOnly != nil:
		reason.Cause = fmt.Sprintf("no plan was made: %s would lock a state in the %q backend", name, backend)
	case !exists && (named || InitMayCreate(backend)):
		reason.Cause = fmt.Sprintf("no plan was made: no apply has read %s with these settings, as far as they are known before a plan, and the %q backend would create its state if that is missing", name, backend)
	default:
		return nil
	}
	return reason
}

// workspaceToInit picks the workspace that init opens, which is never one that it would create.
// Init makes sure that a named one exists.
func (w Workdir) workspaceToInit(block backendBlock) (string, error) {
	if err := checkNoLocalState(block.kind, w.Dir); err != nil {
		return "", err
	}
	named := slices.IndexFunc(w.Deployed, func(name string) bool { return name != DefaultWorkspace })
	switch {
	case !InitMayCreate(block.kind):
		return DefaultWorkspace, nil
	case block.cloudWorkspace() != "":
		return block.cloudWorkspace(), nil
	case w.isNamed() && (w.isDeployed() || !traitsOf(block.kind).createsOnInit):
		return w.Workspace, nil
	case named >= 0:
		return w.Deployed[named], nil
	case slices.Contains(w.Deployed, DefaultWorkspace):
		return DefaultWorkspace, nil
	}
	return "", w.wouldWrite(
		fmt.Sprintf("init would create a state in the %q backend if this root has none", block.kind),
		fmt.Sprintf("run `%s init` yourself, or run tfmod on this root alone and name a workspace that is deployed, as in --workspace default", w.Name()))
}

const (
	exportState = "export the state with `state pull`, and pass it with --state or --state-dir"
	nothingRead = "no state was read: "
)

func (w Workdir) wouldWrite(cause, remedy string) error {
	return &finding.Reason{Code: finding.CodeWouldWrite, Cause: nothingRead + cause, Remedy: remedy, At: finding.Location{File: w.Dir}}
}

// NoSuchWorkspace is the error for a workspace that the backend does not list.
func NoSuchWorkspace(dir, workspace string, known []string) error {
	return &finding.Reason{
		Code: finding.CodeNoState, Cause: fmt.Sprintf("there is no state for the workspace %q", workspace) + suggest.DidYouMean(workspace, known), At: finding.Location{File: dir},
		Remedy: fmt.Sprintf("name one that exists (%s), or pass its state with --state", strings.Join(known, ", ")),
	}
}
