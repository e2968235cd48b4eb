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
// So each command that opens one first passes a check in this file.

// traits say what a backend writes when it is only asked to read.
type traits struct {
	// createsDefault: it lists "default" with or without state, and creates that state when it is opened.
	// Every backend does so for a named workspace, but lists only those that exist.
	createsDefault bool
	// createsOnInit: init creates a workspace or a table that no listing could have shown to be missing.
	createsOnInit bool
	// locksNamed: opening a named workspace takes its lock, unless the setting "lock" is false.
	locksNamed bool
}

var backends = map[string]traits{
	"local": {}, "http": {}, "s3": {}, "cos": {}, "oss": {}, "oci": {},
	"consul": {locksNamed: true},
	"gcs":    {createsDefault: true}, "kubernetes": {createsDefault: true}, "azurerm": {createsDefault: true},
	"pg": {createsOnInit: true}, "cloud": {createsOnInit: true}, "remote": {createsOnInit: true},
}

// traitsOf expects the worst of a backend that it does not know.
func traitsOf(backend string) traits {
	if t, known := backends[cmp.Or(backend, "local")]; known {
		return t
	}
	return traits{createsDefault: true, createsOnInit: true}
}

// InitMayCreate reports whether initialising a backend of this type can create something in it.
func InitMayCreate(backend string) bool {
	t := traitsOf(backend)
	return t.createsDefault || t.createsOnInit
}

// backend is the type that a command will reach: once a root is initialised, the recorded one.
func (w Workdir) backend() string {
	if w.Terragrunt != "" {
		return cmp.Or(w.Backend, "local")
	}
	return cmp.Or(ReadPointer(w.DataDir).Type, w.Backend, "local")
}

func (w Workdir) workspace() string { return cmp.Or(w.Workspace, DefaultWorkspace) }

func (w Workdir) isNamed() bool { return w.workspace() != DefaultWorkspace }

func (w Workdir) isDeployed() bool { return w.hasState(w.workspace()) }

func (w Workdir) hasState(workspace string) bool {
	return slices.Contains(w.Deployed, workspace) || w.Initialised == workspace
}

// mayOpen refuses a workspace whose state is not known to exist.
func (w Workdir) mayOpen(ctx context.Context) error {
	listed, t := w.Listed, traitsOf(w.backend())
	if listed == nil {
		var err error
		if listed, err = w.Workspaces(ctx); err != nil {
			return err
		}
	}
	switch {
	case !slices.Contains(listed, w.workspace()):
		return NoSuchWorkspace(w.Dir, w.workspace(), listed)
	// Init has opened some workspace. If no other is listed, that was the default.
	case !w.isNamed() && t.createsDefault && len(listed) > 1 && !w.isDeployed():
		return w.wouldWrite(
			fmt.Sprintf("the %q backend does not tell whether the default workspace has state, and asking for that state would create it", w.backend()),
			"if it is not deployed, pass --absent default; if it is, pass --env default")
	case w.locks():
		return w.wouldWrite(fmt.Sprintf("the %q backend locks the workspace %q to read it", w.backend(), w.Workspace), exportState)
	}
	return w.mayOpenDependencies()
}

func (w Workdir) locks() bool {
	return w.isNamed() && traitsOf(w.backend()).locksNamed && ReadPointer(w.DataDir).Text("lock") != "false"
}

// OtherState is one that a command opens besides its own.
type OtherState struct {
	Name, Backend string
	// Exists reports whether a workspace is known to have state there. It may be nil.
	Exists func(workspace string) bool
	// SetsWorkspace is set for a unit that chooses its workspace itself.
	SetsWorkspace bool
	// Dirs are the folders that terragrunt copies before it initialises a unit.
	Dirs []string
}

func (o OtherState) mayBeCreated(workspace string) bool {
	if o.Backend == "local" || o.Backend == "http" {
		return false
	}
	return o.SetsWorkspace || (InitMayCreate(o.Backend) || workspace != DefaultWorkspace) && (o.Exists == nil || !o.Exists(workspace))
}

// mayOpenDependencies guards every call of terragrunt, which opens the same workspace in each dependency of the unit.
func (w Workdir) mayOpenDependencies() error {
	for _, dependency := range w.Dependencies {
		if err := checkNoLocalState(dependency.Backend, dependency.Dirs...); err != nil {
			return err
		}
		switch {
		case w.isNamed() && traitsOf(dependency.Backend).locksNamed:
			return w.wouldWrite(fmt.Sprintf("the %q backend locks the workspace %q of the dependency %s to read it", dependency.Backend, w.Workspace, dependency.Name), "migrate this unit by hand")
		case !dependency.mayBeCreated(w.workspace()):
		case dependency.SetsWorkspace:
			return w.wouldWrite(
				fmt.Sprintf("the extra_arguments of the dependency %s set TF_WORKSPACE, which the %q backend would create if it is missing", dependency.Name, dependency.Backend),
				"select the workspace outside the unit")
		default:
			return w.wouldWrite(
				fmt.Sprintf("terragrunt opens the workspace %q of the dependency %s, and the %q backend would create it if it is missing", w.workspace(), dependency.Name, dependency.Backend),
				"deploy that dependency in this workspace; if it is deployed, run `terragrunt init` there")
		}
	}
	return nil
}

// mayRunEngine refuses a unit that sets the workspace itself, since no check would be about the one that is opened.
func (w Workdir) mayRunEngine() error {
	if w.ForcedWorkspace == "" || w.ForcedWorkspace == DefaultWorkspace || w.backend() == "local" || w.noAutoInit {
		return nil
	}
	return w.wouldWrite(fmt.Sprintf("the unit's extra_arguments set TF_WORKSPACE to %q, which the %q backend would create if it is missing", w.ForcedWorkspace, w.backend()), exportState)
}

// MayRead guards a plan, whose terraform_remote_state data sources open a state as init does, whatever -lock says.
func (o OtherState) MayRead(workspace string, at finding.Location) error {
	reason := &finding.Reason{Code: finding.CodeWouldWrite, At: at, Remedy: "leave out --verify, and plan the rewrite yourself"}
	switch {
	case workspace != DefaultWorkspace && traitsOf(o.Backend).locksNamed:
		reason.Cause = fmt.Sprintf("no plan was made: %s would lock a state in the %q backend", o.Name, o.Backend)
	case o.mayBeCreated(workspace):
		reason.Cause = fmt.Sprintf("no plan was made: no apply has read %s with these settings, and the %q backend would create its state if that is missing", o.Name, o.Backend)
	default:
		return nil
	}
	return reason
}

// workspaceToInit picks the workspace that init opens, which is never one that it would create.
func (w Workdir) workspaceToInit() (string, error) {
	if err := checkNoLocalState(w.Backend, w.Dir, cmp.Or(w.SourceDir, w.Dir)); err != nil {
		return "", err
	}
	named := slices.IndexFunc(w.Deployed, func(name string) bool { return name != DefaultWorkspace })
	// Init makes sure that a named workspace exists. Terragrunt runs an init of its own, which does not.
	checked := w.Terragrunt == ""
	switch {
	case !checked && w.isDeployed():
		return w.workspace(), nil
	case !InitMayCreate(w.Backend):
		return DefaultWorkspace, nil
	case w.isDeployed(), checked && w.isNamed() && !traitsOf(w.Backend).createsOnInit:
		return w.workspace(), nil
	case checked && named >= 0:
		return w.Deployed[named], nil
	case w.hasState(DefaultWorkspace):
		return DefaultWorkspace, nil
	}
	return "", w.wouldWrite(
		fmt.Sprintf("init would create a state in the %q backend if this root has none", w.Backend),
		fmt.Sprintf("run `%s init` yourself, or run tfmod on this root alone and name a workspace that is deployed, as in --workspace default", w.Name()))
}

const exportState = "export the state with `state pull`, and pass it with --state or --state-dir"

func (w Workdir) wouldWrite(cause, remedy string) error {
	return &finding.Reason{Code: finding.CodeWouldWrite, Cause: "no state was read: " + cause, Remedy: remedy, At: finding.Location{File: w.Dir}}
}

// NoSuchWorkspace is the error for a workspace that the backend does not list.
func NoSuchWorkspace(dir, workspace string, known []string) error {
	return &finding.Reason{
		Code: finding.CodeNoState, Cause: fmt.Sprintf("there is no state for the workspace %q", workspace) + suggest.DidYouMean(workspace, known), At: finding.Location{File: dir},
		Remedy: fmt.Sprintf("name one that exists (%s), or pass its state with --state", strings.Join(known, ", ")),
	}
}
