package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
	"github.com/tfmod/tfmod/internal/project/variables"
)

// Root is a root module or a Terragrunt unit. Its methods are safe for concurrent use.
type Root struct {
	Dir string
	// Tree is nil if Err is set. For a Terragrunt unit it is that of the unit's source.
	Tree *config.Tree
	// Err says why it does not load; Touches then lists the folders of the modules that it seems to use, its own included.
	Err     error
	Touches []string

	Outside    bool // Not below Project.Dir.
	Undeployed bool // Declared never to be deployed. Its environments have no state.
	Terragrunt bool
	// Library means that it looks like a published module: no backend, provider, state or var files.
	Library bool

	project  *Project
	unit     *terragrunt.Unit
	given    []Variable // From the command line.
	declared []declaration

	// These serve a unit. Cache is terragrunt's private one, while the environments are read.
	cache      string
	installed  map[string]config.Installed
	extraMoved []config.Moved

	once    sync.Once
	survey  survey
	loadErr error

	initOnce sync.Once
	initErr  error

	spareOnce sync.Once
	spare     []string
}

// dataDir is where init keeps its files for the root in dir.
func (p *Project) dataDir(dir string) string {
	name := p.options.getenv("TF_DATA_DIR")
	switch {
	case name == "" || p.ignoresDataDir(dir):
		name = ".terraform"
	case filepath.IsAbs(name):
		return name
	}
	return filepath.Join(dir, name)
}

// ignoresDataDir holds for a TF_DATA_DIR outside the root, unless that root is named: one folder cannot serve several.
func (p *Project) ignoresDataDir(dir string) bool {
	return !filepath.IsLocal(cmp.Or(p.options.getenv("TF_DATA_DIR"), ".")) && dir != p.Dir
}

func (r *Root) load() {
	p, source, installed := r.project, r.Dir, r.installed
	if r.unit != nil {
		if r.Err, source = r.unit.Err, r.unit.Source; r.Err != nil || source == "" { // A remote source comes later.
			return
		}
	}
	if installed == nil {
		installed = config.InstalledModules(r.Dir, p.dataDir(r.Dir))
	}
	if r.Tree, r.Err = p.Loader.TreeWith(source, installed); r.Err == nil {
		r.Err = cmp.Or(r.keepToRepository(), r.loadUnitFiles())
	}
	if r.Err != nil {
		r.Tree = nil
	}
}

// keepToRepository makes the modules outside the repository read-only: their other callers cannot be found.
func (r *Root) keepToRepository() error {
	p := r.project
	if !p.inGit && !p.options.Confined {
		return nil
	}
	for t := range r.Tree.All() {
		if t.ReadOnly = t.ReadOnly || r.unit != nil && r.unit.Remote != ""; !t.ReadOnly && !paths.Within(p.Top, t.Module.Dir) {
			t.ReadOnly = true
			p.note(t.Module.Dir, "this module lies outside the repository, so it is not changed; migrate it where it lives, then run `tfmod moved` here")
		}
		for _, file := range t.Module.Files {
			if err := p.confine(filepath.Join(t.Module.Dir, file.Name)); err != nil && !t.ReadOnly {
				return err
			}
		}
	}
	return nil
}

// ManagesNothing reports whether all the root's code was read and declares no resource, so that no object could move.
func (r *Root) ManagesNothing() bool {
	if r.Tree == nil || len(uninstalled(r.Tree)) > 0 {
		return false
	}
	for t := range r.Tree.All() {
		if slices.ContainsFunc(t.Module.Ordered, func(b *config.Block) bool { return b.Addr.Mode == addr.Managed }) {
			return false
		}
	}
	return true
}

// looksDeployed reports whether anything but its resources suggests that the root is applied.
func (r *Root) looksDeployed() bool {
	if r.Terragrunt {
		return true
	}
	p, module := r.project, r.Tree.Module
	return module.Backend != nil || module.HasProvider || len(r.declared) > 0 || p.hasState(r.Dir) ||
		slices.ContainsFunc(p.files.VarFilesNear(r.Dir), func(file string) bool {
			owner := p.files.Owner(file)
			return owner != nil && owner.Dir == r.Dir && !variables.IsSample(r.Dir, file)
		})
}
