package project

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/listing"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/project/variables"
	"github.com/tfmod/tfmod/internal/suggest"
)

// Unseen is evidence of an environment whose state tfmod has not read.
type Unseen struct {
	File string
	// What names it, as in "the var file prod.tfvars". Remedy says how to supply or dismiss it.
	What, Remedy string
	// Sets lists the variables that may differ in it. If it is nil, as for a backend configuration, anything may.
	Sets []string
	// Environment has the variables as they would be in it, and no state. It is nil if Sets is.
	Environment *Environment
}

// Unseen lists the evidence of further environments, but for those declared absent.
func (r *Root) Unseen(ctx context.Context) ([]Unseen, error) {
	environments, err := r.Environments(ctx)
	if err != nil || r.Undeployed {
		return nil, err
	}
	var unseen []Unseen
	for _, env := range r.survey.excluded {
		remedy := fmt.Sprintf("add --workspace %s, or --absent %[1]s if it is no longer deployed", env.Workspace)
		if env.StateErr != nil && env.StateErr.Code == finding.CodeWouldWrite { // It may never have had state, and that flag would create one.
			remedy = env.StateErr.Cause + "; " + env.StateErr.Remedy
		}
		unseen = append(unseen, Unseen{File: cmp.Or(env.origin.file, r.Dir), What: fmt.Sprintf("the workspace %q", env.Workspace), Remedy: remedy})
	}
	if r.Terragrunt { // A unit is one environment, and its configuration names its files.
		return unseen, nil
	}
	known := slices.Concat(environments, r.survey.idle, r.survey.excluded)
	unseen = append(unseen, r.unreadWorkspaces(known)...)
	var used []string
	for _, env := range known {
		used = append(used, env.VarFiles...)
	}
	spare := r.spareVarFiles()
	for _, file := range spare {
		if slices.Contains(used, paths.Resolve("", file)) || r.isAbsentFile(file) {
			continue
		}
		if evidence, ok := r.unseenVarFile(file, environments[0]); ok {
			unseen = append(unseen, evidence)
		}
	}
	for _, file := range r.spareBackendFiles(known, slices.Concat(used, spare)) {
		unseen = append(unseen, Unseen{File: file, What: "the backend configuration " + r.project.name(file), Remedy: r.remedyFor(file)})
	}
	return unseen, nil
}

func (r *Root) remedyFor(file string) string {
	for _, typed := range r.project.options.Absent {
		if hint := suggest.DidYouMean(typed, []string{variables.Label(r.Dir, file)}); hint != "" {
			return fmt.Sprintf("--absent %s does not name it%s", typed, hint)
		}
	}
	return fmt.Sprintf("declare that environment with its state, by --env or in %s, or pass --absent %s if it is not deployed", settingsFile, r.project.name(file))
}

func (r *Root) unseenVarFile(file string, known *Environment) (Unseen, bool) {
	evidence := Unseen{File: file, What: "the var file " + r.project.name(file), Remedy: r.remedyFor(file)}
	values, err := r.project.varFiles.Values(file)
	if err != nil {
		evidence.What += ", which cannot be read"
		return evidence, true
	}
	sets, arguments := maps.Clone(values), slices.Clone(known.arguments)
	if i := r.counterpart(file, values, arguments); i >= 0 {
		replaced, _ := r.project.varFiles.Values(arguments[i].File) // The known environment has read it.
		maps.Copy(sets, replaced)
		arguments[i].File = file
	} else {
		arguments = append(arguments, Variable{File: file})
	}
	maps.DeleteFunc(sets, func(name string, _ cty.Value) bool { return r.Tree.Module.Variables[name] == nil })
	env := &Environment{root: r, unit: known.unit, arguments: arguments}
	env.Name, env.Workspace = cmp.Or(variables.Label(r.Dir, file), filepath.Base(file)), known.Workspace
	if known.Workspace != engine.DefaultWorkspace && engine.IsWorkspaceName(env.Name) {
		env.Workspace = env.Name
	}
	if env.Variables, env.VarFiles, err = env.resolveVariables(); err == nil {
		evidence.Sets, evidence.Environment = slices.Sorted(maps.Keys(sets)), env
	}
	return evidence, len(sets) > 0
}

// counterpart finds the var file that this one would replace in another environment, or -1:
// one that is named for a stage as this is, or else the one that sets most of the same variables.
func (r *Root) counterpart(file string, values map[string]cty.Value, arguments []Variable) int {
	best, bestScore := -1, 0
	for i, v := range arguments {
		if v.File == "" {
			continue
		}
		score := 0
		other, _ := r.project.varFiles.Values(v.File)
		for name := range other {
			if _, ok := values[name]; ok {
				score++
			}
		}
		if variables.IsStageName(variables.Label(r.Dir, file)) && variables.IsStageName(variables.Label(r.Dir, v.File)) {
			score += len(values) + 1
		}
		if score > 0 && score >= bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// spareVarFiles lists the var files that may be meant for this root, but for those that it loads unasked.
func (r *Root) spareVarFiles() []string {
	r.spareOnce.Do(func() {
		for _, file := range slices.Concat(r.project.files.VarFilesNear(r.Dir), r.besideGiven()) {
			automatic := filepath.Dir(file) == r.Dir && config.IsAutomaticVarFile(filepath.Base(file))
			if !automatic && !slices.Contains(r.spare, file) && r.mayUse(file, r.fitsVariables) {
				r.spare = append(r.spare, file)
			}
		}
	})
	return slices.Clone(r.spare)
}

// besideGiven lists the var files next to those given from outside the repository, if these are named for a stage.
func (r *Root) besideGiven() []string {
	var files []string
	for _, v := range r.given {
		if v.File != "" && !paths.Within(r.project.Top, v.File) && variables.IsStageName(filepath.Base(v.File)) {
			files = append(files, listing.VarFilesIn(filepath.Dir(v.File))...)
		}
	}
	return files
}

// mayUse reports whether a file lies in this root, or lies in no root and fits.
func (r *Root) mayUse(file string, fits func(file string) bool) bool {
	p := r.project
	if variables.IsSample(r.Dir, file) || p.confine(file) != nil {
		return false
	}
	switch owner := p.files.Owner(file); {
	case owner == nil:
	case owner.Dir == r.Dir:
		return true
	case owner.Dir == filepath.Dir(file) || !paths.Within(owner.Dir, r.Dir):
		return false
	}
	return fits(file)
}

// fitsVariables reports whether the root declares at least half of what a file sets.
func (r *Root) fitsVariables(file string) bool {
	values, _ := r.project.varFiles.Values(file) // One that cannot be read shows no link to this root.
	declared := 0
	for name := range values {
		if r.Tree.Module.Variables[name] != nil {
			declared++
		}
	}
	return declared > 0 && 2*declared >= len(values)
}
