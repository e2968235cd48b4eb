package project

import (
	"context"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
)

// pairs lists the environments that the files alone declare: a backend configuration and a var file of one name.
func (r *Root) pairs() []declaration {
	if r.stateless() || r.Terragrunt || r.Tree.Module.Backend == nil || len(r.wantedWorkspaces()) > 0 || len(r.project.exportedStates(r.Dir)) > 0 ||
		slices.ContainsFunc(r.declared, func(d declaration) bool { return d.Name == "" }) {
		return nil
	}
	byName := map[string][]string{}
	for _, file := range r.backendFiles() {
		if name := variables.Label(r.Dir, file); !r.isAbsentFile(file) {
			byName[name] = append(byName[name], paths.Resolve("", file))
		}
	}
	var pairs []declaration
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		files := byName[name]
		declared := slices.ContainsFunc(r.declared, func(d declaration) bool {
			return slices.Contains(d.BackendConfig, files[0]) || variables.NamedFor(r.Dir, files[0], d.Name)
		})
		if len(files) == 1 && paths.Exists(files[0]) && !declared && r.varFileFor(name) != nil {
			pairs = append(pairs, declaration{EnvironmentOptions: EnvironmentOptions{Name: name, BackendConfig: files}, inferred: true})
		}
	}
	return pairs
}

// readPairs keeps those whose state can be read. The var file of any other remains a sign of an unseen environment.
func (r *Root) readPairs(ctx context.Context, pairs []declaration, names []string) (read []declaration) {
	for _, d := range pairs {
		d.VarFiles = slices.DeleteFunc(r.varFileFor(d.Name), func(file string) bool { return slices.Contains(r.given, Variable{File: file}) })
		env, err := r.readEnvironment(ctx, d, store{}, names)
		if err == nil && env.StateErr != nil {
			err = env.StateErr
		}
		if err != nil {
			r.project.note(d.BackendConfig[0], "the environment %q was not read from this backend: %s", d.Name, reasonOf(err).Cause)
			continue
		}
		// Two files that lead to one state leave a part of the configuration to the command line.
		if slices.ContainsFunc(r.survey.environments, env.sameState) {
			r.survey.environments = nil
			return nil
		}
		r.survey.environments, read = append(r.survey.environments, env), append(read, d)
	}
	return read
}
