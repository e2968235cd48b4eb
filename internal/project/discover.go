package project

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/project/listing"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
)

// discovery tells roots from modules. It skims every folder, and parses only those that may matter.
type discovery struct {
	*Project
	settings *Settings
	units    map[string]*terragrunt.Unit
	users    map[string][]string // By folder: those that seem to call it or link to a file in it.
	// candidates are the folders that a change below Dir may concern.
	candidates []string
}

// discover finds the folders that may matter. It parses no module yet.
func discover(ctx context.Context, r *repository) (*discovery, error) {
	p := &Project{repository: r}
	if err := p.locate(); err != nil {
		return nil, err
	}
	if p.list(); p.generateStacks(ctx) {
		p.list()
	}
	var err error
	if p.lacking, err = p.checkout().Absent(ctx, p.files); err != nil {
		return nil, err
	}
	p.files.AddVarFiles(slices.Sorted(maps.Keys(p.lacking.VarFiles)))
	settings := &Settings{top: p.Top, read: p.readConfined, confined: p.options.Confined}
	if err := settings.readDownTo(p.Dir); err != nil {
		return nil, err
	}
	p.prepare(settings)
	if i := slices.IndexFunc(p.files.Unreadable, func(reason *finding.Reason) bool { return reason.At.File == p.Dir }); i >= 0 {
		return nil, p.files.Unreadable[i]
	}
	d := &discovery{Project: p, settings: settings, units: p.terragrunt.Units, users: map[string][]string{}}
	var inside []string
	for _, f := range p.files.Folders {
		if paths.Within(p.Dir, f.Dir) {
			inside = append(inside, f.Dir)
		}
	}
	isInside := func(file string) bool { return paths.Within(p.Dir, file) }
	if len(inside) == 0 && !slices.ContainsFunc(p.files.Stacks, isInside) {
		return nil, &finding.Reason{Code: finding.CodeNoConfiguration, Cause: "there is no Terraform configuration in or below it", Remedy: "name a folder that holds .tf files", At: at(p.Dir)}
	}
	d.resolveUnits(ctx, inside)
	for _, f := range p.files.Folders {
		for _, used := range d.uses(f.Dir) {
			d.users[used] = append(d.users[used], f.Dir)
		}
	}
	d.candidates = closure(closure(inside, d.uses), func(dir string) []string { return d.users[dir] })
	return d, ctx.Err()
}

// list lists and skims the folders in which callers are looked for.
func (p *Project) list() {
	p.seen = &inventory.Files{}
	if p.inGit || p.options.Confined {
		p.files = listing.Walk(p.seen, p.Top, p.Dir)
	} else {
		p.files = listing.Walk(p.seen, p.Dir)
		if scope := p.searchScope(p.files); scope != p.Dir {
			p.files = listing.Walk(p.seen, scope, p.Dir)
		}
	}
	p.surveyUnits()
}

// searchScope is where callers are looked for outside git: the folder
// that holds both Top and the modules in use, unless it is too large to be one project.
func (p *Project) searchScope(below *listing.Listing) string {
	home, _ := os.UserHomeDir()
	tooLarge := func(dir string) bool {
		return dir == filepath.Dir(dir) || dir == paths.Resolve(p.cwd, home) && home != ""
	}
	scope := p.Top
	if tooLarge(scope) {
		scope = p.Dir
	}
	for _, f := range below.Folders {
		for _, used := range slices.Concat(f.Calls, f.Links) {
			wider := scope
			for !paths.Within(wider, used) && !tooLarge(wider) {
				wider = filepath.Dir(wider)
			}
			if paths.Within(scope, used) || !paths.Exists(used) {
				continue
			}
			if tooLarge(wider) {
				p.note(used, "this is not in a git repository, so other roots that use it may not have been found")
				continue
			}
			scope = wider
		}
	}
	return scope
}

// uses lists the folders whose files the folder seems to depend on directly.
func (d *discovery) uses(dir string) []string {
	f := d.files.ByDir[dir]
	if f == nil {
		return nil
	}
	used := f.Uses()
	if u := d.units[dir]; u != nil {
		used = append(used, u.Uses()...)
	}
	return used
}

// closure is start with all that next leads to, sorted.
func closure(start []string, next func(string) []string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(start); len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, next(queue[0])...)
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
