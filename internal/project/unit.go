package project

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
)

// unit is a folder with a Terragrunt configuration.
type unit struct {
	dir             string
	files, included []string // All the configuration that was read, and what it includes.

	// source is the folder of its root module, and copied the part before "//". Both are "" while they are not known.
	source, copied string
	remote         bool
	guesses        []string // What the source may be, while it is not known.
	err            error

	rendered *engine.Unit
	own      *config.Module // The configuration in its own folder, which terragrunt lays over the source.
}

var remoteSource = regexp.MustCompile(`^(?:\w+::|[a-z][\w+]+://|[\w-]+@|[\w-]+(?:\.[\w-]+)+/)`)

func (p *Project) findUnits() map[string]*unit {
	units, parsed := map[string]*unit{}, map[string]*hclsyntax.Body{}
	for _, f := range p.files.folders {
		if f.unit == "" {
			continue
		}
		u := &unit{dir: f.dir}
		units[f.dir] = u
		if strings.HasSuffix(f.unit, ".json") {
			u.files = []string{f.unit}
		} else if file, err := (&unitReader{project: p, unit: u, parsed: parsed}).open(f.unit, 0); err != nil {
			u.files, u.err = []string{f.unit}, err
		} else if source, known := file.source(); known || isRemote(source) {
			u.setSource(source)
			continue
		}
		u.guesses = p.files.mentioned(u.files)
	}
	// A terragrunt.hcl that others include, or that has nothing to run, only holds their shared settings.
	for _, u := range slices.Collect(maps.Values(units)) {
		for _, path := range u.included {
			if f := p.files.byDir[filepath.Dir(path)]; f != nil && f.unit == path && len(f.files) == 0 {
				delete(units, f.dir)
			}
		}
	}
	maps.DeleteFunc(units, func(dir string, u *unit) bool { return u.source == dir && len(p.files.byDir[dir].files) == 0 })
	return units
}

func isRemote(source string) bool {
	return remoteSource.MatchString(source) && !strings.HasPrefix(source, "file:")
}

func (u *unit) setSource(source string) {
	if u.guesses, u.remote = nil, isRemote(source); u.remote {
		return
	}
	source, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(source, "file::"), "file://"), "?")
	copied, sub, _ := strings.Cut(source, "//")
	u.copied = resolve(u.dir, copied)
	u.source = resolve(u.copied, strings.TrimLeft(sub, "/"))
}

func (u *unit) uses() []string {
	if u.source != "" {
		return []string{u.source}
	}
	return u.guesses
}

// resolveUnits asks terragrunt for the sources that could not be worked out, where they may matter.
func (d *discovery) resolveUnits(ctx context.Context, inside []string) {
	ours := closure(inside, d.uses)
	for _, dir := range slices.Sorted(maps.Keys(d.units)) {
		u := d.units[dir]
		// With no guess, the source is built from parts, and could be anything.
		matters := within(d.Dir, dir) || len(u.guesses) == 0 || slices.ContainsFunc(closure(u.guesses, d.uses), func(used string) bool { return slices.Contains(ours, used) })
		if u.source == "" && !u.remote && u.err == nil && matters {
			if u.err = d.render(ctx, u); u.err == nil {
				u.setSource(u.rendered.Terraform.Source)
			}
		}
		switch {
		case u.err != nil && len(u.guesses) == 0 && !within(d.Dir, dir):
			d.note(dir, "it is not known whether this Terragrunt unit uses a module that is migrated: %s", reasonOf(u.err).Cause)
		case u.remote && within(d.Dir, dir):
			d.note(dir, "this Terragrunt unit has a remote source, so it is left out; migrate that module where it lives")
		}
	}
}

func (p *Project) render(ctx context.Context, u *unit) error {
	w, err := p.workdir(u.dir, true)
	if err != nil || u.rendered != nil {
		return err
	}
	return p.withTerragrunt(w, func(w engine.Workdir) (err error) {
		u.rendered, err = w.Render(ctx)
		return err
	})
}

// withTerragrunt runs one terragrunt at a time, because it copies lock files into
// the unit and its dependencies, and those have to be taken out again.
func (p *Project) withTerragrunt(w engine.Workdir, do func(engine.Workdir) error) error {
	p.terragruntMu.Lock()
	defer p.terragruntMu.Unlock()
	return engine.InScratch(func(scratch string) error {
		w.DownloadDir = scratch
		return engine.KeepLockFiles(p.unitDirs(), func() error { return do(w) })
	})
}

func (p *Project) unitDirs() []string {
	var dirs []string
	for _, f := range p.files.folders {
		if f.unit != "" {
			dirs = append(dirs, f.dir)
		}
	}
	return dirs
}

// UnitFolders lists, for a Terragrunt unit, the folder that terragrunt copies as its source, and those of all the project's units.
func (r *Root) UnitFolders() (copied string, units []string) {
	if r.unit == nil {
		return "", nil
	}
	return r.unit.copied, r.project.unitDirs()
}

// ExtraMoved lists the moved blocks that stand in a Terragrunt unit's folder, and so are not in Tree.
func (r *Root) ExtraMoved() []config.Moved {
	if r.unit == nil || r.unit.own == nil {
		return nil
	}
	return r.unit.own.Moved
}

// loadUnitFiles reads what terragrunt lays over the source.
func (r *Root) loadUnitFiles() (err error) {
	u := r.unit
	if u != nil && strings.Contains(filepath.ToSlash(u.dir), "/.terragrunt-stack/") {
		return &finding.Reason{
			Code: "terragrunt", Cause: "this unit is generated from a stack, so moved blocks written into it would be lost",
			Remedy: "write its moves by hand, in the unit that the stack copies", At: at(u.dir),
		}
	}
	if u == nil || u.source == u.dir {
		return nil
	}
	if u.own, err = r.project.Loader.Module(u.dir); err != nil {
		return err
	}
	for _, file := range u.own.Files {
		onlyMoves := !slices.ContainsFunc(file.Body.Blocks, func(b *hclsyntax.Block) bool { return b.Type != "moved" })
		if err := r.project.confine(file.Path); err != nil {
			return err
		}
		if err := r.checkOverlay(file.Path, file.Name, string(file.Src), onlyMoves); err != nil {
			return err
		}
	}
	return nil
}

// checkOverlay refuses a file of the unit that changes what the source's repeated blocks mean, since it is not rewritten with them.
func (r *Root) checkOverlay(where, name, text string, onlyMoves bool) error {
	for _, block := range r.Tree.Module.Ordered {
		if block.Repeat() == nil {
			continue
		}
		mention := regexp.MustCompile(`\b` + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimPrefix(block.Addr.String(), "data.")), `\.`, `(?:\.|"?\s+")`) + `(?:[^\w-]|$)`)
		if block.File.Name == name || !onlyMoves && mention.MatchString(text) {
			return &finding.Reason{
				Code: "terragrunt", Cause: fmt.Sprintf("the unit's own file %s replaces or refers to %s of its source, and would not be rewritten with it", name, block.Addr),
				Remedy: "move that code into the source module", At: at(where),
			}
		}
	}
	return nil
}
