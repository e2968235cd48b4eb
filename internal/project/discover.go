package project

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/parallel"
)

// discovery tells roots from modules. It skims every folder, and parses only those that may matter.
type discovery struct {
	*Project
	settings *Settings
	units    map[string]*unit
	users    map[string][]string // By folder: those that seem to call it or link to a file in it.
	// candidates are the folders that a change below Dir may concern.
	candidates []string
}

// discover finds the folders that may matter. It parses no module yet.
func discover(ctx context.Context, options Options) (*discovery, error) {
	p := &Project{options: options, varFiles: map[string]*varFile{}}
	if err := p.locate(); err != nil {
		return nil, err
	}
	settings := &Settings{confined: options.Confined, top: p.Top}
	if err := settings.readDownTo(p.Dir); err != nil {
		return nil, err
	}
	p.files = p.listScope()
	p.Loader = &config.Loader{Read: p.files.read}
	for _, reason := range p.files.unreadable {
		if reason.At.File == p.Dir {
			return nil, reason
		}
		p.note(reason.At.File, "%s; a root in it would not be seen", reason.Cause)
	}
	parallel.Each(p.files.folders, func(f *folder) {
		if f.computed {
			f.guesses = p.files.mentioned(f.paths())
		}
	})
	d := &discovery{Project: p, settings: settings, units: p.findUnits(), users: map[string][]string{}}
	var inside []string
	for _, f := range p.files.folders {
		if within(p.Dir, f.dir) {
			inside = append(inside, f.dir)
		}
	}
	if len(inside) == 0 {
		return nil, &finding.Reason{Code: "no-configuration", Cause: "there is no Terraform configuration in or below it", Remedy: "name a folder that holds .tf files", At: at(p.Dir)}
	}
	d.resolveUnits(ctx, inside)
	for _, f := range p.files.folders {
		for _, used := range d.uses(f.dir) {
			d.users[used] = append(d.users[used], f.dir)
		}
	}
	d.candidates = closure(closure(inside, d.uses), func(dir string) []string { return d.users[dir] })
	return d, ctx.Err()
}

// listScope lists and skims the folders in which callers are looked for.
func (p *Project) listScope() *listing {
	if p.inGit || p.options.Confined {
		return list(p.Top, p.Dir).skimmed()
	}
	below := list(p.Dir).skimmed()
	if scope := p.searchScope(below); scope != p.Dir {
		return list(scope, p.Dir).skimmed()
	}
	return below
}

// searchScope is where callers are looked for outside git: the folder
// that holds both Top and the modules in use, unless it is too large to be one project.
func (p *Project) searchScope(below *listing) string {
	home, _ := os.UserHomeDir()
	tooLarge := func(dir string) bool { return dir == filepath.Dir(dir) || dir == resolve(p.cwd, home) && home != "" }
	scope := p.Top
	if tooLarge(scope) {
		scope = p.Dir
	}
	for _, f := range below.folders {
		for _, used := range slices.Concat(f.calls, f.links) {
			wider := scope
			for !within(wider, used) && !tooLarge(wider) {
				wider = filepath.Dir(wider)
			}
			if within(scope, used) || !exists(used) {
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
	f := d.files.byDir[dir]
	if f == nil {
		return nil
	}
	used := slices.Clone(f.calls)
	for _, link := range f.links {
		used = append(used, filepath.Dir(link))
	}
	used = append(used, f.guesses...)
	if u := d.units[dir]; u != nil {
		used = append(used, u.uses()...)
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
