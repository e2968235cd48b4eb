package project

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/backend"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// install gets the code that a root lacks, as far as that is allowed, and loads the root again.
func (r *Root) install(ctx context.Context) {
	p := r.project
	switch {
	case r.Outside || r.Undeployed:
	case r.unit != nil && r.unit.Remote != "":
		r.Err = r.download(ctx)
	case r.Err != nil || len(uninstalled(r.Tree)) == 0 || !p.options.allowsEngine():
	case r.unit != nil && p.downloads:
		if err := r.download(ctx); err != nil {
			p.note(r.Dir, "the modules of this unit could not be installed: %s", reasonOf(err).Cause)
		}
	case r.unit == nil && p.options.Init:
		touches := r.footprint()
		if r.Err = r.initialise(ctx); r.Err == nil {
			r.load()
		}
		if r.Err != nil {
			r.Tree, r.Touches = nil, touches
		}
	}
}

// moduleCall is a module call within a root.
type moduleCall struct {
	tree  *config.Tree
	block *config.Block
}

func uninstalled(root *config.Tree) []moduleCall {
	var calls []moduleCall
	for t := range root.All() {
		for _, block := range t.Module.Ordered {
			if block.Addr.Mode == addr.Module && t.Child(block.Addr) == nil {
				calls = append(calls, moduleCall{t, block})
			}
		}
	}
	return calls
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
		elsewhere := func(d declaration) bool { return d.State != "" || len(d.BackendConfig) > 0 }
		ownBackends := (len(r.pairs()) > 0 || slices.ContainsFunc(r.declared, elsewhere)) &&
			!slices.ContainsFunc(r.deployedDeclarations(), func(d declaration) bool { return d.Name != "" && !elsewhere(d) })
		_, readsFiles := r.localStates(nil)
		readsFiles = readsFiles && !r.usesEncryption()
		options := engine.InitOptions{NoBackend: r.stateless() || readsFiles || ownBackends || r.isInitialised() || len(r.project.exportedStates(r.Dir)) > 0}
		r.initErr = w.SavingLock(func() error { return w.Init(ctx, options) })
	})
	return r.initErr
}

// download has terragrunt fetch a unit's source and modules into a folder that lasts until the project is closed.
func (r *Root) download(ctx context.Context) error {
	p, u := r.project, r.unit
	w, err := p.unitWorkdir(u, "")
	if err != nil {
		return err
	}
	cache, remove, err := engine.NewScratch()
	if err != nil {
		return err
	}
	p.closers = append(p.closers, remove)
	return p.inTurn(func() error {
		w.DownloadDir = cache
		dir, err := w.Download(ctx)
		if err != nil {
			return err
		}
		if u.Remote != "" {
			u.Source, u.Copied = dir, dir
			if own := p.files.ByDir[u.Dir]; own != nil {
				for _, name := range own.Files {
					p.Loader.Copied(filepath.Join(dir, name), paths.Resolve(cmp.Or(u.Template, u.Dir), name))
				}
			}
			if r.load(); r.Err != nil || len(uninstalled(r.Tree)) == 0 {
				return r.Err
			}
		}
		if err := w.Get(ctx); err != nil {
			return err
		}
		r.installed = config.InstalledModules(dir, filepath.Join(dir, ".terraform"))
		r.load()
		return r.Err
	})
}

// Unchecked names the module calls that have objects in one of the states, and whose code was not read.
func (r *Root) Unchecked(environments []*Environment) []*finding.Reason {
	var reasons []*finding.Reason
	for _, c := range uninstalled(r.Tree) {
		path := c.tree.Path.Child(c.block.Addr, addr.Key{})
		if !slices.ContainsFunc(environments, func(e *Environment) bool {
			return e.State != nil && backend.HoldsObjects(e.State, r.Tree, r.extraMoved, path)
		}) {
			continue
		}
		code, problem, remedy := finding.CodeModuleNotInstalled, "is not installed", "run `tofu init`, or add --init"
		if slices.Contains(c.tree.Outdated, c.block.Addr.Name) {
			code, problem = finding.CodeModuleOutdated, "is installed from another source or version than it names"
		}
		if r.Terragrunt {
			remedy = "make `terragrunt init` work here, and allow tfmod an engine"
		}
		reasons = append(reasons, &finding.Reason{
			Code: code, Cause: fmt.Sprintf("%s %s, so its objects were not checked", path, problem), Remedy: remedy, At: finding.At(c.block.Syntax.TypeRange),
		})
	}
	return reasons
}
