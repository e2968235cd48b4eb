package project

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/state"
)

const exportRemedy = "export it with `tofu state pull` and pass it with --state, or use --no-state"

// engineNames puts first the engine that has left its traces in the root.
func (r *Root) engineNames() []string {
	if chosen := r.project.options.Engine; chosen != "" {
		return []string{chosen}
	}
	lock, _ := config.ReadFile(filepath.Join(r.Dir, ".terraform.lock.hcl")) // A root without providers has none.
	tofuFile := slices.ContainsFunc(r.Tree.Module.Files, func(f *config.File) bool { return filepath.Ext(f.Name) == ".tofu" && !f.Twin })
	switch {
	case r.isEncrypted() || r.hasEarlyVariables() || tofuFile:
		return []string{"tofu"}
	case bytes.Contains(lock, []byte(`"registry.opentofu.org/`)):
	case bytes.Contains(lock, []byte(`"registry.terraform.io/`)), r.pointer().Type != "" && r.pointer().byTerraform, exists(filepath.Join(r.Dir, ".terraform-version")):
		return []string{"terraform", "tofu"}
	}
	return []string{"tofu", "terraform"}
}

// anyEnvironment serves the commands that come before the environments are known.
func (r *Root) anyEnvironment() *Environment {
	env := &Environment{root: r, arguments: r.given}
	if len(r.declared) > 0 {
		env.arguments = r.argumentsFor(r.declared[0].Name, r.declared[0].VarFiles, nil)
	}
	env.Variables, _, _ = r.variables(env.arguments) // Only to know the secrets; an error comes again later.
	return env
}

// initialise runs init in the root, once. Its lock file stays as it is.
func (r *Root) initialise(ctx context.Context) error {
	r.initOnce.Do(func() {
		var w engine.Workdir
		if w, r.initErr = r.anyEnvironment().Workdir(); r.initErr != nil {
			return
		}
		if r.initErr = r.project.confine(w.DataDir); r.initErr != nil {
			return
		}
		ownBackends := slices.ContainsFunc(r.declared, func(d declaration) bool { return d.State != "" || len(d.BackendConfig) > 0 })
		options := engine.InitOptions{NoBackend: r.stateless() || ownBackends || r.isInitialised() || len(r.project.exportedStates(r.Dir)) > 0}
		r.initErr = engine.KeepLockFiles([]string{r.Dir}, func() error { return w.Init(ctx, options) })
	})
	return r.initErr
}

// installModules loads the root again after init, if that is allowed and a remote module is missing.
func (r *Root) installModules(ctx context.Context) {
	if !r.project.options.Init || !r.project.options.allowsEngine() || r.Err != nil || r.Terragrunt {
		return
	}
	for t := range r.Tree.All() {
		if slices.ContainsFunc(t.Module.Ordered, func(b *config.Block) bool { return b.Addr.Mode == addr.Module && t.Child(b.Addr) == nil }) {
			touches := r.footprint()
			if r.Err = r.initialise(ctx); r.Err == nil {
				r.load()
			}
			if r.Err != nil {
				r.Tree, r.Touches = nil, touches
			}
			return
		}
	}
}

func (r *Root) remoteWorkspaces(ctx context.Context) (workspaces []string, err error) {
	noState := func(why, remedy string) error {
		where := at(r.Dir)
		if block := r.Tree.Module.Backend; block != nil {
			where = finding.At(block.TypeRange)
		}
		return &finding.Reason{Code: state.CodeMissing, Cause: fmt.Sprintf("no state was read: it is in the %q backend, and %s", r.backendType(), why), Remedy: remedy, At: where}
	}
	switch options := r.project.options; {
	case !options.allowsEngine():
		return nil, noState("tfmod may not run an engine here", "allow one with --engine, or "+exportRemedy)
	case !r.isInitialised() && !options.Init:
		return nil, noState("this root is not initialised", "run `tofu init` or add --init, or "+exportRemedy)
	case !r.isInitialised():
		if err := r.initialise(ctx); err != nil {
			return nil, err
		}
	}
	err = r.anyEnvironment().withEngine(func(w engine.Workdir) error {
		workspaces, err = w.Workspaces(ctx)
		return err
	})
	return workspaces, err
}

// withEngine runs do with the engine of the environment. Terragrunt gets a private cache.
func (e *Environment) withEngine(do func(engine.Workdir) error) error {
	w, err := e.Workdir()
	if err != nil {
		return err
	}
	if w.Terragrunt != "" {
		return e.root.project.withTerragrunt(w, do)
	}
	return do(w)
}

// pull reads the state through the engine, from the backend in dataDir if that is set.
func (e *Environment) pull(ctx context.Context, dataDir string) error {
	return e.withEngine(func(w engine.Workdir) error {
		if dataDir != "" {
			w.DataDir = dataDir
		}
		e.Environment.State = w.Name() + " state pull"
		src, err := w.Pull(ctx)
		if err != nil {
			return err
		}
		if src != nil {
			e.State, err = state.Parse(e.Environment.State, src)
		}
		if src == nil || err != nil && reasonOf(err).Code == state.CodeEmpty {
			return &finding.Reason{
				Code: state.CodeMissing, Cause: fmt.Sprintf("the backend has no state for the workspace %q", e.Workspace), At: at(e.root.Dir),
				Remedy: "check the backend configuration and the credentials, or pass the state with --state; if it is never applied, use --undeployed",
			}
		}
		return err
	})
}

// pullFromOtherBackend initialises a private data folder, so that the root stays with the backend that it has.
func (e *Environment) pullFromOtherBackend(ctx context.Context) error {
	if e.root.Terragrunt {
		return usage("remove it", "the environment %q has a backend configuration, but in a unit terragrunt configures the backend", e.Name)
	}
	w, err := e.Workdir()
	if err != nil {
		return err
	}
	return engine.InScratch(func(scratch string) error {
		options := engine.InitOptions{BackendConfig: e.BackendConfig, Reuse: w.DataDir}
		w.DataDir, w.Workspace = scratch, engine.DefaultWorkspace
		return engine.KeepLockFiles([]string{w.Dir}, func() error {
			if err := w.Init(ctx, options); err != nil {
				return err
			}
			workspaces, err := w.Workspaces(ctx)
			if err != nil {
				return err
			}
			if !slices.Contains(workspaces, e.Workspace) {
				return noSuchWorkspace(w.Dir, e.Workspace, workspaces)
			}
			return e.pull(ctx, scratch)
		})
	})
}
