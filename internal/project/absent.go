package project

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
	"github.com/tfmod/tfmod/internal/suggest"
)

// isAbsent reports whether the user has declared a workspace or environment not to be deployed.
func (r *Root) isAbsent(name string) bool {
	return slices.ContainsFunc(r.project.absent, func(a paths.Pattern) bool { return a.Text == name && a.SpeaksOf(r.Dir) })
}

func (r *Root) isAbsentFile(file string) bool {
	return slices.ContainsFunc(r.project.absent, func(a paths.Pattern) bool { return r.namesFile(a, file) })
}

// namesFile takes a file's path, its path from the root, its name, or the environment that it is named for.
func (r *Root) namesFile(a paths.Pattern, file string) bool {
	return a.Covers(file) || a.SpeaksOf(r.Dir) && (paths.Pattern{Base: r.Dir, Text: a.Text}.Covers(file) ||
		a.Text == filepath.Base(file) || a.Text == r.project.name(file) || !strings.ContainsAny(a.Text, "./") && variables.NamedFor(r.Dir, file, a.Text))
}

// absentees is what the roots that were read so far say about the values of --absent.
type absentees struct {
	used, known map[string]bool
	notes       []finding.Note
}

// noteUnusedAbsent keeps a note for each --absent that names nothing. A later root may have that name, and takes the note back.
func (r *Root) noteUnusedAbsent(workspaces []string) {
	p := r.project
	if len(p.options.Absent) == 0 || p.options.Confined { // One flag serves many repositories.
		return
	}
	names, files := slices.Clone(workspaces), r.spareVarFiles()
	for _, d := range r.declared {
		names = append(names, d.Name)
	}
	for _, e := range r.survey.environments {
		names = append(append(names, e.origin.workspaces...), e.Workspace)
	}
	if r.Tree.Module.Backend != nil {
		files = append(files, r.backendFiles()...)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	a := &p.absentees
	if a.used == nil {
		a.used, a.known = map[string]bool{}, map[string]bool{}
	}
	for _, name := range names {
		a.used[name], a.known[name] = true, true
	}
	for _, file := range files {
		a.known[variables.Label(r.Dir, file)], a.known[filepath.Base(file)] = true, true
	}
	p.Notes, a.notes = slices.DeleteFunc(p.Notes, func(n finding.Note) bool { return slices.Contains(a.notes, n) }), nil
	for _, text := range p.options.Absent {
		a.used[text] = a.used[text] || slices.ContainsFunc(files, func(file string) bool { return r.namesFile(paths.Pattern{Base: p.cwd, Text: text}, file) })
		if !a.used[text] {
			note := finding.Note{Text: fmt.Sprintf("--absent %q names no environment or file that was found%s", text, suggest.DidYouMean(text, slices.Sorted(maps.Keys(a.known))))}
			a.notes = append(a.notes, note)
			p.insert(note)
		}
	}
}
