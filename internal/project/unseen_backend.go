package project

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// spareBackendFiles lists the backend configurations that belong to no known environment. One that
// is named like a var file is left out: that file is either in use, or is evidence itself.
func (r *Root) spareBackendFiles(known []*Environment, varFiles []string) []string {
	if r.Tree.Module.Backend == nil {
		return nil
	}
	files := slices.DeleteFunc(slices.Clone(r.project.files.backendFiles), func(file string) bool {
		return !r.mayUse(file, r.isPartial) || len(r.project.backendSettings(file)) == 0
	})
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
		return r.isAbsentFile(file) || backendRead && recorded.agrees(r.project.backendSettings(file)) ||
			slices.ContainsFunc(varFiles, func(varFile string) bool { return namedFor(r.Dir, file, label(r.Dir, varFile)) }) ||
			slices.ContainsFunc(known, func(e *Environment) bool {
				return slices.Contains(e.BackendConfig, resolve("", file)) || namedFor(r.Dir, file, e.Name)
			})
	})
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

// backendSettings reads the strings in a backend configuration, which has the syntax of a var file.
func (p *Project) backendSettings(file string) map[string]string {
	values, _ := p.readVarFile(file) // A file that does not parse cannot configure a backend.
	settings := map[string]string{}
	for name, value := range values {
		if value.Type() == cty.String && !value.IsNull() {
			settings[name] = value.AsString()
		}
	}
	return settings
}

func (p pointer) agrees(settings map[string]string) bool {
	for name, value := range settings {
		if raw := p.Config[name]; jsonText(raw) != value && string(raw) != value {
			return false
		}
	}
	return true
}
