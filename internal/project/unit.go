package project

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
)

// surveyUnits finds the units and stacks.
func (p *Project) surveyUnits() {
	repository := terragrunt.Repository{Top: p.Top, InGit: p.inGit, DownloadDir: cmp.Or(p.options.getenv("TG_DOWNLOAD_DIR"), p.options.getenv("TERRAGRUNT_DOWNLOAD")), Listing: p.files, Read: p.readConfined}
	p.terragrunt, p.units = repository.Survey(), sync.OnceValue(p.describeUnits)
}

// generateStacks is what --init does for a stack. It reports whether there was one to generate.
func (p *Project) generateStacks(ctx context.Context) (tried bool) {
	if !p.options.Init || !p.options.allowsEngine() {
		return false
	}
	var stacks []string
	for _, unit := range p.terragrunt.Ungenerated {
		if !unit.Leftover && terragrunt.MayGenerate(unit.Stack) {
			stacks = append(stacks, filepath.Dir(unit.Stack))
		}
	}
	for _, dir := range slices.Compact(stacks) {
		w, err := p.workdir(dir, true)
		if err == nil {
			err = p.withCache(func(cache string) error {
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
			if u.Err = d.withCache(func(cache string) error { return d.render(ctx, u, cache) }); u.Err == nil {
				u.SetSource(u.Rendered.Terraform.Source)
			}
		}
		if u.Remote != "" && paths.Within(d.Dir, dir) && !d.downloads {
			d.note(dir, "this Terragrunt unit has a remote source; migrate that module where it lives, then run `tfmod moved` here")
		}
	}
}

func (p *Project) render(ctx context.Context, u *terragrunt.Unit, cache string) error {
	w, err := p.unitWorkdir(u, cache)
	if err != nil || u.Rendered != nil {
		return err
	}
	// Only the rendering shows that the workspace is the unit's alone, and not that of its dependencies.
	if u.Rendered, err = w.Render(ctx); u.ForcedWorkspace() != "" && w.Workspace != engine.DefaultWorkspace {
		w.Workspace, w.ForcesWorkspace = u.ForcedWorkspace(), true
		u.Rendered, err = w.Render(ctx)
	}
	return err
}

// unitWorkdir is terragrunt in a unit.
func (p *Project) unitWorkdir(u *terragrunt.Unit, cache string) (engine.Workdir, error) {
	w, err := p.workdir(u.Dir, true)
	w.DownloadDir, w.Workspace, w.ForcesWorkspace = cache, p.selectedWorkspace(u.Dir), u.ForcedWorkspace() != ""
	if w.PlanEnviron = u.PlanEnviron(); u.Rendered != nil && w.Binary == "" && p.options.getenv("TG_TF_PATH") == "" {
		w.Binary = u.Rendered.Binary
	}
	return w, err
}

var (
	kubeVariable      = regexp.MustCompile(`KUBE_|\benv_vars\s*=\s*([^{\s]|\{\s*for\b)`)
	workspaceVariable = regexp.MustCompile(`(?m)^[^#\n]*\bTF_WORKSPACE"?\s*[=:]`)
)

// describeUnits lists what the user's own terragrunt has left in each unit, since any may turn out to be a dependency.
func (p *Project) describeUnits() *engine.Units {
	units, texts := &engine.Units{}, map[string][]byte{}
	names := func(u *terragrunt.Unit, word *regexp.Regexp) bool {
		return slices.ContainsFunc(u.Files(), func(file string) bool {
			if texts[file] == nil {
				texts[file], _ = p.readConfined(file) // Terragrunt says why it cannot be read.
			}
			return word.Match(texts[file])
		})
	}
	for _, dir := range slices.Sorted(maps.Keys(p.terragrunt.Units)) {
		u := p.terragrunt.Units[dir]
		units.Add(engine.UnitFolder{
			Dir: dir, Name: p.name(dir), Source: u.Copied, Binary: u.Binary, HasRemoteState: u.HasRemoteState, NamesKubeVariable: names(u, kubeVariable), SetsWorkspace: names(u, workspaceVariable),
			WorkingDirs: u.WorkingDirs(), DataDir: p.unitDataDir(), Selected: u.SelectedWorkspace(p.unitDataDir()),
		})
	}
	return units
}

// unitDataDir is where the user's engine keeps its files, within a unit's working folder.
func (p *Project) unitDataDir() string {
	if name := p.options.getenv("TF_DATA_DIR"); filepath.IsLocal(name) {
		return name
	}
	return ".terraform"
}

// withCache gives terragrunt a private cache.
func (p *Project) withCache(do func(cache string) error) error {
	return engine.InScratch(func(cache string) error { return p.inTurn(func() error { return do(cache) }) })
}

// inTurn runs one terragrunt at a time, because what it leaves in a unit and its dependencies has to be taken out again.
func (p *Project) inTurn(do func() error) error {
	p.terragruntMu.Lock()
	defer p.terragruntMu.Unlock()
	return p.keepUnits(do)
}

// KeepUnits is for a terragrunt that runs in a copy of the root, which links to the other units.
func (r *Root) KeepUnits(do func() error) error {
	if r.unit == nil {
		return do()
	}
	return r.project.inTurn(do)
}

// keepUnits runs do, and then takes back the lock files and the generated files that terragrunt has put into any unit.
func (p *Project) keepUnits(do func() error) error {
	var dirs, generated []string
	for _, f := range p.files.Folders {
		if f.Unit != "" {
			dirs = append(dirs, f.Dir)
		}
	}
	for _, u := range p.terragrunt.Units {
		generated = append(generated, u.GeneratedInPlace()...)
	}
	return engine.KeepLockFiles(dirs, func() error { return engine.KeepFiles(generated, do) })
}

// UnitSource is the folder that terragrunt copies as a unit's source, or "".
func (r *Root) UnitSource() string {
	if r.unit == nil {
		return ""
	}
	return r.unit.Copied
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

// unitIn is the unit as rendered for a workspace, in which its dependencies may have other outputs. It is nil for a plain root.
func (r *Root) unitIn(ctx context.Context, workspace string) (*terragrunt.Unit, error) {
	if r.unit == nil || r.unit.Rendered == nil || r.Undeployed || workspace == r.project.selectedWorkspace(r.Dir) {
		return r.unit, nil
	}
	w, err := r.project.unitWorkdir(r.unit, r.cache)
	if err != nil {
		return nil, err
	}
	unit := *r.unit
	w.Workspace = workspace
	unit.Rendered, err = w.Render(ctx)
	return &unit, err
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
	r.extraMoved = nil
	for _, overlay := range overlays {
		for _, file := range overlay.Files {
			onlyMoves := !slices.ContainsFunc(file.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type != "moved" })
			if err := cmp.Or(p.confine(file.Path), terragrunt.CheckOverlay(r.Tree.Module, file.Path, file.Name, string(file.Src), onlyMoves)); err != nil {
				return err
			}
		}
		r.extraMoved = append(r.extraMoved, overlay.Moved...)
	}
	return nil
}
