package project

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/project/backend"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
	"github.com/tfmod/tfmod/internal/syntax"
)

// spareBackendFiles lists the backend configurations that belong to no known environment. One that
// is named like a var file is left out: that file is either in use, or is evidence itself.
func (r *Root) spareBackendFiles(known []*Environment, varFiles []string) []string {
	if r.Tree.Module.Backend == nil {
		return nil
	}
	files := r.backendFiles()
	recorded := r.pointer()
	if recorded.Type == "" {
		// Nothing tells which one was used, so it takes more files than states to show a further environment.
		files = slices.DeleteFunc(files, r.isAbsentFile)
		if len(files) == 1 && !slices.ContainsFunc(known, func(e *Environment) bool { return len(e.BackendConfig) > 0 }) {
			return nil
		}
	}
	backendRead := slices.ContainsFunc(known, func(e *Environment) bool { return !e.origin.supplied || e.Name == e.Workspace })
	return slices.DeleteFunc(files, func(file string) bool {
		return r.isAbsentFile(file) || backendRead && r.project.backendSettings(file).Within(backend.Recorded(recorded)) ||
			slices.ContainsFunc(varFiles, func(varFile string) bool { return variables.NamedFor(r.Dir, file, variables.Label(r.Dir, varFile)) }) ||
			slices.ContainsFunc(known, func(e *Environment) bool {
				return slices.Contains(e.BackendConfig, paths.Resolve("", file)) || variables.NamedFor(r.Dir, file, e.Name)
			})
	})
}

// unreadWorkspaces lists those that the backend of some environment has, and that none has taken.
func (r *Root) unreadWorkspaces(known []*Environment) (unseen []Unseen) {
	own, seen := r.pointer().Location(), map[[2]string]bool{}
	for _, e := range known {
		for _, name := range e.origin.workspaces {
			takes := func(other *Environment) bool {
				if len(other.BackendConfig) == 0 && other.origin.supplied { // A file may be an export of any.
					return other.Name == name || other.Workspace == name
				}
				return other.Workspace == name && cmp.Or(other.origin.location, own) == e.origin.location
			}
			if key := [2]string{e.origin.location, name}; !seen[key] && !r.isAbsent(name) && !slices.ContainsFunc(known, takes) {
				seen[key], unseen = true, append(unseen, Unseen{
					File: r.Dir, What: fmt.Sprintf("the workspace %q in the backend of %q", name, e.Name),
					Remedy: fmt.Sprintf("declare it with that backend, as in --env NAME:backend-config=FILE,workspace=%s, or pass --absent %[1]s if it is not deployed", name),
				})
			}
		}
	}
	return unseen
}

// isPartial reports whether a file sets something that the backend block leaves open.
func (r *Root) isPartial(file string) bool {
	for name := range r.project.backendSettings(file) {
		if r.Tree.Module.Backend.Body.Attributes[name] == nil {
			return true
		}
	}
	return false
}

// backendFiles lists the backend configurations that may be meant for this root.
func (r *Root) backendFiles() []string {
	return slices.DeleteFunc(slices.Clone(r.project.files.BackendFiles), func(file string) bool {
		return !r.mayUse(file, r.isPartial) || len(r.project.backendSettings(file)) == 0
	})
}

// overrides reports whether a file sets something that the backend block lacks, or sets otherwise.
func (r *Root) overrides(file string) bool {
	for name, value := range r.project.backendSettings(file) {
		attribute := r.Tree.Module.Backend.Body.Attributes[name]
		if attribute == nil {
			return true
		}
		if text, _ := syntax.String(attribute.Expr); text != value {
			return true
		}
	}
	return false
}

// settingsInFiles also counts a shared file that only overrides the block. That is no sign of an environment, but may lead init elsewhere.
func (r *Root) settingsInFiles() (names []string) {
	if r.Tree.Module.Backend == nil {
		return nil
	}
	for _, file := range r.project.files.BackendFiles {
		if r.mayUse(file, r.overrides) && !r.isAbsentFile(file) {
			names = slices.AppendSeq(names, maps.Keys(r.project.backendSettings(file)))
		}
	}
	return names
}

func (p *Project) backendSettings(file string) backend.Settings {
	if known, found := p.backendConfigs.Load(file); found {
		return known.(backend.Settings)
	}
	settings, _ := backend.ReadSettings(p.varFiles.Read, file) // A file that does not parse cannot configure a backend.
	p.backendConfigs.Store(file, settings)
	return settings
}
