package project

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
)

// resolveVariables applies Terraform's precedence. It returns the values of declared variables, and the files read.
func (e *Environment) resolveVariables() (map[string]cty.Value, []string, error) {
	r := e.root
	p, dirs := r.project, []string{r.Dir}
	sources := variables.Sources(variables.FromEnvironment(p.options.environ()))
	var extra []Variable
	if u := e.unit; u != nil {
		var err error
		if extra, err = u.Arguments(); err != nil {
			return nil, nil, err
		}
		dirs, sources = []string{u.Source, r.Dir}, slices.Concat(u.Inputs(), sources, variables.Sources(u.Environment()))
	}
	var automatic []Variable
	for _, file := range variables.Automatic(dirs...) {
		if err := p.confine(file); err != nil && (r.unit == nil || r.unit.Remote == "" || !paths.Within(r.unit.Source, file)) {
			return nil, nil, err
		}
		automatic = append(automatic, Variable{File: paths.Resolve("", file)})
	}
	sources = append(sources, variables.Sources(automatic, variables.FromCLIArgs(r.Dir, e.getenv), extra, e.arguments)...)
	return p.varFiles.Resolve(r.Tree.Module.Variables, sources)
}

// getenv is the environment of a plan, in which a unit's env_vars win.
func (e *Environment) getenv(name string) string {
	environ := e.root.project.options.environ()
	if e.unit != nil {
		environ = slices.Concat(environ, e.unit.PlanEnviron())
	}
	return variables.Getenv(environ, name)
}

// mocked says, for each variable that is unknown because terragrunt gave it a mock output, where that comes from.
func (e *Environment) mocked() map[string]*finding.Reason {
	if e.unit == nil {
		return nil
	}
	reasons := map[string]*finding.Reason{}
	for name, dependency := range e.unit.MockedInputs() {
		if value, set := e.Variables[name]; set && !value.IsKnown() {
			reasons[name] = &finding.Reason{
				Code: finding.CodeMockOutputs, Cause: fmt.Sprintf("terragrunt fills var.%s from the mock_outputs of the dependency %q, so its real value is not known", name, dependency),
				Remedy: "apply that dependency, or give the real value with --var", At: at(e.root.unit.File),
			}
			if declared, known := e.unit.Rendered.Dependencies[dependency]; known && len(declared.MockOutputs) == 0 {
				reasons[name].Cause = fmt.Sprintf("terragrunt gets no outputs from the dependency %q, so the value of var.%s is not known", dependency, name)
			}
		}
	}
	return reasons
}

// argumentsFor adds an environment's own var files to those of the command line,
// and takes out the ones that are named for another environment.
func (r *Root) argumentsFor(name string, own, names []string) []Variable {
	arguments := slices.DeleteFunc(slices.Clone(r.given), func(v Variable) bool {
		return v.File != "" && !variables.NamedFor(r.Dir, v.File, name) && slices.ContainsFunc(names, func(other string) bool { return variables.NamedFor(r.Dir, v.File, other) })
	})
	afterFiles := 0
	for i, v := range arguments {
		if v.File != "" {
			afterFiles = i + 1
		}
	}
	if len(own) == 0 && !slices.ContainsFunc(arguments, func(v Variable) bool { return v.File != "" && variables.NamedFor(r.Dir, v.File, name) }) {
		if own = r.varFileFor(name); own != nil {
			r.project.note(own[0], "this var file is used for %q, by its name; if that is wrong, declare the environment in %s", name, settingsFile)
		}
	}
	for i, file := range own {
		arguments = slices.Insert(arguments, afterFiles+i, Variable{File: file})
	}
	return arguments
}

// varFileFor is the var file that is named for an environment, if there is exactly one.
func (r *Root) varFileFor(name string) []string {
	files := slices.DeleteFunc(r.spareVarFiles(), func(file string) bool { return !variables.NamedFor(r.Dir, file, name) || r.isAbsentFile(file) })
	if len(files) != 1 || r.Terragrunt {
		return nil
	}
	return files
}
