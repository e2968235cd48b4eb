package project

import (
	"cmp"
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

func (d *discovery) findRoots() {
	d.Roots = d.roots(d.candidates)
	d.dropUnrelated()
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

func (d *discovery) roots(candidates []string) []*Root {
	candidates = slices.DeleteFunc(candidates, func(dir string) bool {
		f, u := d.files.byDir[dir], d.units[dir]
		return f == nil || u == nil && len(f.files) == 0 || u != nil && u.remote
	})
	parallel.Each(candidates, func(dir string) { _, _ = d.Loader.ModuleAt(dir) }) // The loader keeps the outcome.
	callers := map[string][]string{}
	for _, dir := range candidates {
		for _, callee := range d.callees(dir) {
			callers[callee] = append(callers[callee], dir)
		}
	}
	dirs := slices.DeleteFunc(slices.Clone(candidates), func(dir string) bool { return !d.isRoot(dir, callers[dir]) })
	// Modules that only call each other would otherwise vanish without a word.
	reached := closure(dirs, d.uses)
	for _, dir := range candidates {
		if _, found := slices.BinarySearch(reached, dir); !found {
			dirs = append(dirs, dir)
			reached = closure(dirs, d.uses)
		}
	}
	roots := make([]*Root, len(dirs))
	for i, dir := range dirs {
		roots[i] = &Root{Dir: dir, Outside: !within(d.Dir, dir), Terragrunt: d.units[dir] != nil, project: d.Project, unit: d.units[dir]}
	}
	parallel.Each(roots, func(r *Root) {
		if r.load(); r.Err != nil {
			r.Touches = closure([]string{r.Dir}, d.uses)
		}
	})
	slices.SortFunc(roots, func(a, b *Root) int {
		switch {
		case a.Outside == b.Outside:
			return cmp.Compare(a.Dir, b.Dir)
		case a.Outside:
			return 1
		}
		return -1
	})
	return roots
}

// callees lists the modules that a folder calls: exactly if it parses, and else as it seems.
func (d *discovery) callees(dir string) []string {
	var callees []string
	if u := d.units[dir]; u != nil && u.source != dir {
		callees = u.uses()
	}
	module, err := d.Loader.Module(dir)
	if err != nil {
		return append(callees, d.files.byDir[dir].calls...)
	}
	for _, block := range module.Ordered {
		if source := module.LocalSource(block); source != "" {
			callees = append(callees, d.files.resolve(dir, source))
		}
	}
	return callees
}

func (d *discovery) isRoot(dir string, callers []string) bool {
	if d.units[dir] != nil || d.hasState(dir) || d.isDeclared(dir) {
		return true
	}
	if dir == d.Dir && d.options.State != "" && !slices.ContainsFunc(callers, func(c string) bool { return !within(dir, c) }) {
		return true // Only its own examples call it, and the state is given for it.
	}
	// The source of a Terragrunt unit often has an empty backend block, for the unit to fill in.
	module, err := d.Loader.Module(dir)
	if err == nil && module.Backend != nil && !slices.ContainsFunc(callers, func(c string) bool { return d.units[c] != nil }) {
		return true
	}
	return len(callers) == 0 && !d.onlyLinked(dir)
}

func (d *discovery) isDeclared(dir string) bool {
	return slices.ContainsFunc(d.declarations(d.settings), func(e declaration) bool { return e.Root == dir })
}

// onlyLinked reports whether a folder is a store of files that other folders link to.
func (d *discovery) onlyLinked(dir string) bool {
	for _, file := range d.files.byDir[dir].paths() {
		linked := slices.ContainsFunc(d.users[dir], func(user string) bool { return user != dir && slices.Contains(d.files.byDir[user].links, file) })
		if !linked {
			return false
		}
	}
	return len(automaticVarFiles(dir)) == 0
}

// dropUnrelated keeps the outside roots that share a file with what lies below Dir or is used from there.
func (p *Project) dropUnrelated() {
	ours := map[string]bool{}
	for _, root := range p.Roots {
		if !root.Outside {
			for _, path := range root.footprint() {
				ours[path] = true
			}
		}
	}
	p.Roots = slices.DeleteFunc(p.Roots, func(r *Root) bool {
		return r.Outside && !slices.ContainsFunc(r.footprint(), func(path string) bool { return ours[path] || within(p.Dir, path) })
	})
}

// footprint lists the folders that hold the root's files, but for installed modules.
func (r *Root) footprint() []string {
	if r.Tree == nil {
		return r.Touches
	}
	var paths []string
	for t := range r.Tree.All() {
		if t.ReadOnly {
			continue
		}
		paths = append(paths, t.Module.Dir)
		for _, file := range t.Module.Files {
			paths = append(paths, filepath.Dir(file.Path))
		}
	}
	return paths
}
