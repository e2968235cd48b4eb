package project

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/backend"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/state"
)

const exportRemedy = "export it with `tofu state pull` and pass it with --state, or use --no-state"

func (r *Root) usesEncryption() bool {
	return r.Tree.Module.IsEncrypted() || r.project.options.getenv("TF_ENCRYPTION") != ""
}

// engineNames puts first the engine that has left its traces in the root.
func (r *Root) engineNames() []string {
	if chosen := r.project.options.Engine; chosen != "" {
		return []string{chosen}
	}
	lock, _ := config.ReadFile(filepath.Join(r.Dir, ".terraform.lock.hcl")) // A root without providers has none.
	tofuFile := slices.ContainsFunc(r.Tree.Module.Files, func(f *config.File) bool { return filepath.Ext(f.Name) == ".tofu" && !f.Twin })
	switch {
	case r.usesEncryption() || r.Tree.Module.HasEarlyVariables() || tofuFile:
		return []string{"tofu"}
	case bytes.Contains(lock, []byte(`"registry.opentofu.org/`)):
	case bytes.Contains(lock, []byte(`"registry.terraform.io/`)), r.pointer().Type != "" && r.pointer().ByTerraform, paths.Exists(filepath.Join(r.Dir, ".terraform-version")):
		return []string{"terraform", "tofu"}
	}
	return []string{"tofu", "terraform"}
}

// anyEnvironment serves the commands that come before the environments are known.
func (r *Root) anyEnvironment() *Environment {
	env := &Environment{root: r, unit: r.unit, arguments: r.given}
	env.Workspace = r.project.selectedWorkspace(r.Dir)
	switch declared := r.deployedDeclarations(); {
	case len(declared) == 0 && (r.Tree.Module.HasEarlyVariables() || r.Tree.Module.HasConstVariable()):
		env.arguments = r.argumentsFor(append(slices.Clone(r.wantedWorkspaces()), env.Workspace)[0], nil, nil)
	case len(declared) > 0:
		env.Name, env.arguments = declared[0].Name, r.argumentsFor(declared[0].Name, declared[0].VarFiles, nil)
	}
	env.Variables, _, _ = env.resolveVariables() // Only to know the secrets; an error comes again later.
	return env
}

func (r *Root) remoteWorkspaces(ctx context.Context) ([]string, error) {
	noState := func(why, remedy string) error {
		where := at(r.Dir)
		if block := r.Tree.Module.Backend; block != nil {
			where = finding.At(block.TypeRange)
		}
		return &finding.Reason{Code: finding.CodeNoState, Cause: fmt.Sprintf("no state was read: it is in the %q backend, and %s", r.backendType(), why), Remedy: remedy, At: where}
	}
	switch options := r.project.options; {
	case !options.allowsEngine():
		return nil, noState("tfmod may not run an engine here", "allow one with --engine, or "+exportRemedy)
	case !r.isInitialised() && !options.Init && r.project.ignoresDataDir(r.Dir):
		return nil, noState("a TF_DATA_DIR outside a root counts only if the command names that root", "run tfmod on this root itself, or unset that variable and run init")
	case !r.isInitialised() && !options.Init:
		return nil, noState("this root is not initialised", "run `tofu init` or add --init, or "+exportRemedy)
	case !r.isInitialised():
		if err := r.initialise(ctx); err != nil {
			return nil, err
		}
		if !r.isInitialised() && r.Tree.Module.Backend != nil && len(r.pairs())+len(r.declared) > 0 {
			return nil, &finding.Reason{
				Code: finding.CodeEngine, At: at(r.Dir), Remedy: "declare each environment that is deployed, as in --env NAME:backend-config=FILE, or run init yourself",
				Cause: "no state was read: --init leaves this root's own backend alone, since its environments have their own",
			}
		}
	}
	w, err := r.anyEnvironment().Workdir()
	if err != nil {
		return nil, err
	}
	w.ExpectsWorkspaces = w.Workspace != engine.DefaultWorkspace || len(r.wantedWorkspaces()) == 0 && backend.ReadsWorkspace(r.Tree)
	listed, err := w.Workspaces(ctx)
	if w.ForcesWorkspace { // The backend's others belong to other units.
		listed = slices.DeleteFunc(listed, func(name string) bool { return name != w.Workspace })
		if err == nil && len(listed) == 0 {
			err = &finding.Reason{
				Code: finding.CodeNoState, Cause: fmt.Sprintf("the backend has no workspace %q, which the unit's extra_arguments select", w.Workspace), At: at(r.Dir),
				Remedy: "if the unit is never applied, use --undeployed",
			}
		}
	}
	return listed, err
}

// pullOwn reads the state from the backend that the root is initialised for.
func (e *Environment) pullOwn(ctx context.Context) error {
	if e.unit != nil {
		if name := engine.DifferingSetting(e.unit.BackendSettings(), e.root.unit.BackendSettings()); name != "" {
			return &finding.Reason{
				Code: finding.CodeEngine, At: at(e.root.Dir), Remedy: "declare each environment with its exported state, and name the other workspaces with --absent",
				Cause: fmt.Sprintf("no state was read: the unit's %s depends on the workspace, so the backend does not list them all", name),
			}
		}
	}
	w, err := e.Workdir()
	if err != nil {
		return err
	}
	return e.pull(ctx, w)
}

func (e *Environment) pull(ctx context.Context, w engine.Workdir) error {
	e.Environment.State = w.Name() + " state pull"
	src, err := w.Pull(ctx)
	if reason, ok := errors.AsType[*finding.Reason](err); ok && reason.Code == finding.CodeEngine && w.Workspace != engine.DefaultWorkspace {
		reason.Cause = fmt.Sprintf("in the workspace %q, %s", w.Workspace, reason.Cause)
	}
	if err != nil {
		return err
	}
	if e.origin.text = src; src != nil {
		e.State, err = state.Parse(e.Environment.State, src)
	}
	if src == nil || err != nil && reasonOf(err).Code == finding.CodeEmptyState {
		cause := fmt.Sprintf("the backend has no state for the workspace %q", e.Workspace)
		if e.deployed && w.MayHaveCreatedDefault() {
			cause += ", which was declared as deployed, so the engine may have left an empty one there"
		}
		return &finding.Reason{
			Code: finding.CodeNoState, Cause: cause, At: at(e.root.Dir),
			Remedy: "check the backend configuration and the credentials, or pass the state with --state; if it is never applied, use --undeployed",
		}
	}
	return err
}

// readOtherBackend initialises a private data folder, so that the root stays with the backend that it has.
func (e *Environment) readOtherBackend(ctx context.Context, d declaration) error {
	r := e.root
	if r.Terragrunt {
		return usage("remove it", "the environment %q has a backend configuration, but in a unit terragrunt configures the backend", e.Name)
	}
	settings, err := backend.ReadSettings(r.project.varFiles.Read, e.BackendConfig...)
	if files, local := r.localStates(settings); err == nil && local && !r.usesEncryption() {
		if err := e.chooseWorkspace(d, slices.Sorted(maps.Keys(files))); err != nil {
			return err
		}
		return e.readLocal(ctx, files[e.Workspace])
	}
	w, err := e.Workdir()
	if err != nil {
		return err
	}
	read := func() error {
		listed, err := w.Workspaces(ctx)
		if err != nil {
			return err
		}
		if err := e.chooseWorkspace(d, listed); err != nil {
			return err
		}
		e.origin.location, e.origin.workspaces = engine.ReadPointer(w.DataDir).Location(), slices.DeleteFunc(listed, func(name string) bool {
			return name == engine.DefaultWorkspace && (e.Workspace == name || !r.hasDefaultState(ctx, w))
		})
		w.Workspace = e.Workspace
		return e.pull(ctx, w)
	}
	if d.inferred && r.isInitialised() && settings.Within(backend.Recorded(r.pointer())) {
		return read()
	}
	return engine.InScratch(func(scratch string) error {
		options := engine.InitOptions{BackendConfig: e.BackendConfig, Reuse: engine.Installation{Dir: w.Dir, DataDir: w.DataDir}}
		if d.Workspace == "" && e.Name != e.Workspace {
			if options.Likely = e.Name; !engine.IsWorkspaceName(e.Name) { // Any name shows whether the backend has others than the default.
				options.Likely = "of-this-environment"
			}
			if r.isAbsent(e.Workspace) {
				w.Workspace, options.Likely = options.Likely, ""
			}
		}
		// What is deployed in the root's own backend says nothing of this one.
		if w.DataDir, w.Deployed = scratch, nil; e.deployed {
			w.Deployed = []string{w.Workspace}
		}
		return engine.KeepLockFiles([]string{w.Dir}, func() error {
			if err := w.Init(ctx, options); err != nil {
				return err
			}
			return read()
		})
	})
}

// hasDefaultState is false where asking might create it. The default workspace is listed with or without state.
func (r *Root) hasDefaultState(ctx context.Context, w engine.Workdir) bool {
	if engine.InitMayCreate(engine.ReadPointer(w.DataDir).Type) {
		return false
	}
	other := &Environment{root: r}
	w.Workspace = engine.DefaultWorkspace
	err := other.pull(ctx, w)
	return err == nil || reasonOf(err).Code != finding.CodeNoState
}

// chooseWorkspace checks the environment's workspace against those of its own backend.
func (e *Environment) chooseWorkspace(d declaration, listed []string) error {
	if d.Workspace == "" && slices.Contains(listed, e.Name) {
		e.Workspace = e.Name
	}
	other := slices.IndexFunc(listed, func(name string) bool { return name != e.Workspace && name != engine.DefaultWorkspace })
	switch {
	case !slices.Contains(listed, e.Workspace):
		return engine.NoSuchWorkspace(e.root.Dir, e.Workspace, listed)
	case d.inferred && other >= 0 && e.Workspace != e.Name:
		return &finding.Reason{Code: finding.CodeEnvironment, Cause: fmt.Sprintf("it has the workspace %q, which no file is named for", listed[other]), Remedy: "declare each environment"}
	}
	return nil
}
