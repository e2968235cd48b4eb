package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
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
	unit     *unit
	given    []Variable // From the command line.
	declared []declaration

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
	name := cmp.Or(p.options.getenv("TF_DATA_DIR"), ".terraform")
	if filepath.IsAbs(name) {
		if dir == p.Dir {
			return name
		}
		name = ".terraform" // One folder cannot serve several roots.
	}
	return filepath.Join(dir, name)
}

func (r *Root) load() {
	p, source := r.project, r.Dir
	if r.unit != nil {
		if r.Err = r.unit.err; r.Err != nil {
			return
		}
		source = r.unit.source
	}
	if r.Tree, r.Err = p.Loader.Tree(source, p.dataDir(r.Dir)); r.Err != nil {
		r.Tree = nil
		return
	}
	r.Err = cmp.Or(r.checkSources(), r.keepToRepository(), r.loadUnitFiles())
	if r.Err != nil {
		r.Tree = nil
	}
}

// checkSources refuses a root that may reach a local module through a source that is an expression.
func (r *Root) checkSources() error {
	files := r.project.files
	for t := range r.Tree.All() {
		f := files.byDir[t.Module.Dir]
		if f == nil || len(f.guesses) == 0 {
			continue
		}
		for _, call := range t.Module.Ordered {
			if call.Addr.Mode == addr.Module && call.Source == "" && t.Child(call.Addr) == nil && !startsRemote(call.Body.Attributes["source"]) {
				return &finding.Reason{
					Code: "computed-source", Cause: fmt.Sprintf("the source of %s is an expression, which may name a module of this repository", call.Addr),
					Remedy: "write the source as a plain string for the migration", At: finding.At(call.Syntax.TypeRange),
				}
			}
		}
	}
	return nil
}

// startsRemote reports whether a source is a template such as "git::https://host/x?ref=${var.version}".
func startsRemote(source *hclsyntax.Attribute) bool {
	if source == nil {
		return false
	}
	template, ok := source.Expr.(*hclsyntax.TemplateExpr)
	if !ok || len(template.Parts) == 0 {
		return false
	}
	start, _ := syntax.String(template.Parts[0])
	return isRemote(start)
}

// keepToRepository makes the modules outside the repository read-only: their other callers cannot be found.
func (r *Root) keepToRepository() error {
	p := r.project
	if !p.inGit && !p.options.Confined {
		return nil
	}
	for t := range r.Tree.All() {
		if !t.ReadOnly && !within(p.Top, t.Module.Dir) {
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

// looksDeployed reports whether anything but its resources suggests that the root is applied.
func (r *Root) looksDeployed() bool {
	p, module := r.project, r.Tree.Module
	return r.Terragrunt || module.Backend != nil || module.HasProvider || len(r.declared) > 0 || p.hasState(r.Dir) ||
		slices.ContainsFunc(p.files.varFilesNear(r.Dir), func(file string) bool {
			owner := p.files.owner(file)
			return owner != nil && owner.dir == r.Dir && !isSample(r.Dir, file)
		})
}
