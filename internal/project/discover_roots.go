package project

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/parallel"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
)

func (d *discovery) findRoots() {
	d.Roots = d.roots(d.candidates)
	d.dropUnrelated()
}

func (d *discovery) roots(candidates []string) []*Root {
	candidates = slices.DeleteFunc(candidates, func(dir string) bool {
		f, u := d.files.ByDir[dir], d.units[dir]
		return f == nil || u == nil && len(f.Files) == 0 || d.terragrunt.Copies[dir] ||
			u != nil && u.Remote != "" && (!d.downloads || !paths.Within(d.Dir, dir))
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
		roots[i] = &Root{Dir: dir, Outside: !paths.Within(d.Dir, dir), Terragrunt: d.units[dir] != nil, project: d.Project, unit: d.units[dir]}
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
	if u := d.units[dir]; u != nil && u.Source != dir {
		callees = u.Uses()
	}
	module, err := d.Loader.Module(dir)
	if err != nil {
		return append(callees, d.files.ByDir[dir].Calls...)
	}
	for _, block := range module.Ordered {
		if source := module.LocalSource(block); source != "" {
			callees = append(callees, d.files.Resolve(dir, source))
		}
	}
	return callees
}

func (d *discovery) isRoot(dir string, callers []string) bool {
	if d.units[dir] != nil || d.hasState(dir) || d.isDeclared(dir) {
		return true
	}
	if dir == d.Dir && d.options.State != "" && !slices.ContainsFunc(callers, func(c string) bool { return !paths.Within(dir, c) }) {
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
	for _, file := range d.files.ByDir[dir].Paths() {
		linked := slices.ContainsFunc(d.users[dir], func(user string) bool { return user != dir && slices.Contains(d.files.ByDir[user].Links, file) })
		if !linked {
			return false
		}
	}
	return len(variables.Automatic(dir)) == 0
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
		return r.Outside && !slices.ContainsFunc(r.footprint(), func(path string) bool { return ours[path] || paths.Within(p.Dir, path) })
	})
}

// footprint lists the folders that hold the root's files, but for installed modules.
func (r *Root) footprint() []string {
	if r.Tree == nil {
		return r.Touches
	}
	var dirs []string
	for t := range r.Tree.All() {
		if t.ReadOnly {
			continue
		}
		dirs = append(dirs, t.Module.Dir)
		for _, file := range t.Module.Files {
			dirs = append(dirs, filepath.Dir(file.Path))
		}
	}
	return dirs
}
