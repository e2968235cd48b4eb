package project

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/backend"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
)

// surveyUnits finds the units and stacks.
func (p *Project) surveyUnits() {
	repository := terragrunt.Repository{Top: p.Top, InGit: p.inGit, Listing: p.files, Read: p.readConfined}
	p.terragrunt = repository.Survey()
}

// generateStacks is what --init does for a stack. It reports whether there was one to generate.
func (p *Project) generateStacks(ctx context.Context) (tried bool) {
	if !p.options.Init || !p.options.allowsEngine() {
		return false
	}
	var stacks []string
	for _, unit := range p.terragrunt.Ungenerated {
		if !unit.Leftover {
			stacks = append(stacks, filepath.Dir(unit.Stack))
		}
	}
	for _, dir := range slices.Compact(stacks) {
		w, err := p.workdir(dir, true)
		if err == nil {
			err = p.withCache(nil, func(cache string) error {
				w.DownloadDir = cache
				return w.GenerateStack(ctx)
			})
		}
		if err != nil {
			p.note(dir, "this stack could not be generated: %s", reasonOf(err).Cause)
		}
	}
	return len(stacks) > 0
}

// resolveUnits asks terragrunt for the sources that could not be worked out, where they may matter.
func (d *discovery) resolveUnits(ctx context.Context, inside []string) {
	ours := closure(inside, d.uses)
	for _, dir := range slices.Sorted(maps.Keys(d.terragrunt.Units)) {
		u := d.terragrunt.Units[dir]
		// With no guess, the source is built from parts, and could be anything.
		if u.IsUnresolved() && u.Err == nil && (paths.Within(d.Dir, dir) || len(u.Guesses) == 0 ||
			slices.ContainsFunc(closure(u.Guesses, d.uses), func(used string) bool { return slices.Contains(ours, used) })) {
			if u.Err = d.withCache(u, func(cache string) error { return d.render(ctx, u, cache) }); u.Err == nil {
				u.SetSource(u.Rendered.Terraform.Source)
			}
		}
		if u.Remote != "" && paths.Within(d.Dir, dir) && !d.downloads {
			d.note(dir, "this Terragrunt unit has a remote source; migrate that module where it lives, then run `tfmod moved` here")
		}
	}
}

func (p *Project) render(ctx context.Context, u *terragrunt.Unit, cache string) error {
	for _, unit := range append(p.dependenciesOf(u), u) {
		p.readTrace(ctx, unit)
	}
	// To render a unit opens the states of its dependencies, and not its own. So the farthest come first.
	for _, dependency := range slices.Backward(p.dependenciesOf(u)) {
		if backend := p.anyTraceOf(dependency).recorded.Type; backend != "" && backend != "local" {
			_ = p.renderAlone(ctx, dependency, cache) // Then its trace counts for nothing.
		}
	}
	return p.renderAlone(ctx, u, cache)
}

func (p *Project) renderAlone(ctx context.Context, u *terragrunt.Unit, cache string) error {
	w, err := p.unitWorkdir(u, cache)
	if err == nil && u.Rendered == nil {
		u.Rendered, err = w.Render(ctx)
	}
	return err
}

// unitWorkdir is terragrunt in a unit, told what it needs in order to refuse a call that would create state.
func (p *Project) unitWorkdir(u *terragrunt.Unit, cache string) (engine.Workdir, error) {
	w, err := p.workdir(u.Dir, true)
	if err != nil {
		return w, err
	}
	own := p.traceOf(u)
	w.DownloadDir, w.SourceDir, w.Backend, w.Workspace = cache, u.Source, p.backendOf(u), p.selectedWorkspace(u.Dir)
	if engine.InitMayCreate(w.Backend) && own.exists(w.Workspace) {
		w.Initialised = w.Workspace
	}
	if u.Rendered != nil {
		w.ForcedWorkspace = u.Rendered.ForcedWorkspace()
	}
	for _, dependency := range p.dependenciesOf(u) {
		trace, declared := p.traceOf(dependency), p.backendOf(dependency)
		// A source that is not here may configure any backend. Beside a unit with local state, it is taken to configure none.
		if dependency.Source == "" && dependency.BackendType() == "" && cmp.Or(own.recorded.Type, w.Backend) != "local" {
			declared = terragrunt.UnknownBackend
		}
		w.Dependencies = append(w.Dependencies, engine.OtherState{
			Name: p.name(dependency.Dir), Backend: cmp.Or(trace.recorded.Type, declared), Exists: trace.exists, SetsWorkspace: dependency.SetsWorkspace,
			Dirs: []string{dependency.Dir, cmp.Or(dependency.Source, dependency.Dir)},
		})
	}
	// One that cannot be found is taken to have the backend of the unit that names it.
	for _, unit := range append(p.dependenciesOf(u), u) {
		if slices.ContainsFunc(unit.Dependencies, func(dir string) bool { return p.terragrunt.Units[dir] == nil }) {
			w.Dependencies = append(w.Dependencies, engine.OtherState{Name: "whose config_path tfmod cannot work out", Backend: p.backendOf(unit)})
		}
	}
	return w, nil
}

func (p *Project) backendOf(u *terragrunt.Unit) string {
	if name := u.BackendType(); name != "" {
		return name
	}
	for _, dir := range []string{u.Dir, u.Source} {
		if dir == "" {
			continue
		}
		if module, err := p.Loader.Module(dir); err == nil && module.Backend != nil {
			return backend.Type(module, engine.Pointer{})
		}
	}
	return "local"
}

// dependenciesOf lists the units whose outputs terragrunt may read on behalf of u.
func (p *Project) dependenciesOf(u *terragrunt.Unit) []*terragrunt.Unit {
	var units []*terragrunt.Unit
	closure(u.Dependencies, func(dir string) []string {
		if dependency := p.terragrunt.Units[dir]; dependency != nil {
			units = append(units, dependency)
			return dependency.Dependencies
		}
		return nil
	})
	return units
}

// withCache gives terragrunt a private cache for a unit, which may be nil.
func (p *Project) withCache(u *terragrunt.Unit, do func(cache string) error) error {
	return engine.InScratch(func(cache string) error { return p.inCache(u, cache, do) })
}

// inCache runs one terragrunt at a time, because it copies lock files into
// the unit and its dependencies, and those have to be taken out again.
func (p *Project) inCache(u *terragrunt.Unit, cache string, do func(cache string) error) error {
	p.terragruntMu.Lock()
	defer p.terragruntMu.Unlock()
	if u != nil {
		for _, dependency := range p.dependenciesOf(u) {
			if p.backendOf(dependency) != "local" {
				continue // Init would offer to migrate a local state.
			}
			if err := dependency.LendState(cache, p.readConfined); err != nil {
				return err
			}
		}
	}
	return engine.KeepLockFiles(p.unitDirs(), func() error { return do(cache) })
}

func (p *Project) unitDirs() []string {
	var dirs []string
	for _, f := range p.files.Folders {
		if f.Unit != "" {
			dirs = append(dirs, f.Dir)
		}
	}
	return dirs
}

// UnitFolders lists, for a Terragrunt unit, the folder that terragrunt copies as its source, and those of all the project's units.
func (r *Root) UnitFolders() (copied string, units []string) {
	if r.unit == nil {
		return "", nil
	}
	return r.unit.Copied, r.project.unitDirs()
}

// GeneratedInPlace lists the files that terragrunt writes outside its cache when it runs in the root.
func (r *Root) GeneratedInPlace() []string {
	if r.unit == nil || r.unit.Rendered == nil {
		return nil
	}
	return r.unit.Rendered.GeneratedInPlace()
}

// Generated lists the contents of the files that terragrunt adds to the root, the unit's own included.
func (r *Root) Generated() []string {
	contents := slices.Clone(r.overlaid)
	if r.unit != nil && r.unit.Rendered != nil {
		for _, file := range r.unit.Rendered.Generate {
			contents = append(contents, file.Contents)
		}
	}
	return contents
}

// renderUnit gets the unit's inputs, and checks the files that it generates.
func (r *Root) renderUnit(ctx context.Context) error {
	if err := r.project.render(ctx, r.unit, r.cache); err != nil {
		if r.Undeployed { // Its dependencies have no outputs either.
			r.project.note(r.Dir, "the inputs of this undeployed unit are taken as unknown: %s", reasonOf(err).Cause)
			return nil
		}
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(r.unit.Rendered.Generate)) {
		generated := r.unit.Rendered.Generate[name]
		if err := terragrunt.CheckOverlay(r.Tree.Module, r.unit.File, generated.Path, generated.Contents, name == terragrunt.HookName); err != nil {
			return err
		}
	}
	return nil
}

// loadUnitFiles reads what terragrunt lays over the source.
func (r *Root) loadUnitFiles() error {
	u, p := r.unit, r.project
	if u == nil {
		return nil
	}
	var overlays []*config.Module
	if dir := cmp.Or(u.Template, u.Dir); u.Source != dir && u.Remote == "" { // A download has them already.
		own, err := p.Loader.Module(dir)
		if err != nil {
			return err
		}
		overlays = append(overlays, own)
	}
	if u.Generated && paths.Exists(u.MovesFile()) {
		// Moves that the unit does not load are as good as missing.
		if hook, err := u.Hook(p.readConfined); hook == nil && err == nil {
			moves, err := p.Loader.Alone(u.MovesFile())
			if err != nil {
				return err
			}
			overlays = append(overlays, moves)
		}
	}
	r.extraMoved, r.overlaid = nil, nil
	for _, overlay := range overlays {
		for _, file := range overlay.Files {
			r.overlaid = append(r.overlaid, string(file.Src))
			onlyMoves := !slices.ContainsFunc(file.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type != "moved" })
			if err := cmp.Or(p.confine(file.Path), terragrunt.CheckOverlay(r.Tree.Module, file.Path, file.Name, string(file.Src), onlyMoves)); err != nil {
				return err
			}
		}
		r.extraMoved = append(r.extraMoved, overlay.Moved...)
	}
	return nil
}
