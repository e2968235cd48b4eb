package project

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/state"
)

// Environment is one deployment of a root: a state, with the variables that go with it.
type Environment struct {
	finding.Environment
	// Variables holds the values given to declared variables, without defaults or type conversion.
	Variables map[string]cty.Value
	// State is nil if StateErr says why, with Options.NoState, and in an undeployed root.
	State    *state.State
	StateErr *finding.Reason
	// Foreign is the state that StateErr refuses as that of another configuration.
	Foreign *state.State
	// BackendConfig is what init needs to reach this environment, if that is not the backend in use.
	BackendConfig []string

	root      *Root
	arguments []Variable // As on Terraform's command line.
	origin    origin
}

// survey is all that reading a root's environments has found.
type survey struct {
	environments []*Environment
	// idle holds the workspaces that have no state, and excluded those that the user left out.
	idle, excluded []*Environment
}

// Environments reads the variables and the state of each environment, once. There is at least one.
// A state that cannot be used is that environment's StateErr; the error is about anything else.
func (r *Root) Environments(ctx context.Context) ([]*Environment, error) {
	r.once.Do(func() {
		if r.loadErr = r.Err; r.Err == nil {
			r.loadErr = cmp.Or(r.takeSurvey(ctx), ctx.Err())
		}
	})
	if r.loadErr != nil {
		return nil, r.loadErr
	}
	return r.survey.environments, nil
}

func (r *Root) stateless() bool { return r.project.options.NoState || r.Undeployed }

func (r *Root) takeSurvey(ctx context.Context) error {
	if err := r.renderUnit(ctx); err != nil {
		return err
	}
	declared := slices.DeleteFunc(slices.Clone(r.declared), func(d declaration) bool { return d.Name != "" && r.isAbsent(d.Name) })
	store := r.openStore(ctx, declared)
	names := slices.Clone(store.workspaces)
	for _, d := range declared {
		names = append(names, d.Name)
	}
	s := &r.survey
	for _, d := range declared {
		if err := r.confineDeclaration(d); err != nil {
			return err
		}
		if d.Workspace == "" && slices.Contains(store.workspaces, d.Name) {
			d.Workspace = d.Name
		}
		env, err := r.readEnvironment(ctx, d, store, names)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(s.environments, env.sameSource); i >= 0 {
			return &finding.Reason{
				Code: "environment", Cause: fmt.Sprintf("the environments %q and %q have the same state", s.environments[i].Name, env.Name),
				Remedy: "give each its own workspace, state or backend configuration", At: d.at,
			}
		}
		s.environments = append(s.environments, env)
	}
	for _, workspace := range r.undeclaredWorkspaces(store, declared) {
		env, err := r.readEnvironment(ctx, declaration{EnvironmentOptions: EnvironmentOptions{Workspace: workspace}}, store, names)
		if err != nil {
			return err
		}
		r.admit(env, len(declared) > 0)
	}
	return r.settle(store)
}

// undeclaredWorkspaces lists those that no declaration has taken, and those asked for by name.
func (r *Root) undeclaredWorkspaces(store store, declared []declaration) []string {
	workspaces := slices.Concat(store.workspaces, r.wantedWorkspaces())
	if r.stateless() && len(declared) > 0 {
		workspaces = slices.DeleteFunc(workspaces, func(w string) bool { return w == engine.DefaultWorkspace })
	}
	slices.Sort(workspaces)
	return slices.DeleteFunc(slices.Compact(workspaces), func(workspace string) bool {
		return r.isAbsent(workspace) || slices.ContainsFunc(r.survey.environments, func(e *Environment) bool {
			// An export named for the default workspace may well be of another backend.
			elsewhere := e.Name != workspace && workspace == engine.DefaultWorkspace && e.origin.supplied
			return e.Name == workspace || e.Workspace == workspace && !elsewhere
		})
	})
}

func (r *Root) wantedWorkspaces() []string {
	if slices.Contains(r.project.addressed(), r) {
		return r.project.options.Workspaces
	}
	return nil
}

// admit sorts a workspace that the user has not declared.
func (r *Root) admit(env *Environment, besideDeclared bool) {
	s, wanted := &r.survey, r.wantedWorkspaces()
	switch named := slices.Contains(wanted, env.Workspace); {
	case slices.ContainsFunc(s.environments, env.sameState):
	case named:
		s.environments = append(s.environments, env)
	case env.StateErr != nil && (env.StateErr.Code == state.CodeMissing || env.StateErr.Code == state.CodeEmpty):
		s.idle = append(s.idle, env)
	case len(wanted) > 0:
		s.excluded = append(s.excluded, env)
	case besideDeclared && env.StateErr != nil && env.Workspace == engine.DefaultWorkspace && env.origin.file == "":
		r.project.note(r.Dir, "only the declared environments are checked, because the backend could not be read: %s", env.StateErr.Cause)
	default:
		s.environments = append(s.environments, env)
	}
}

// settle makes sure that there is an environment, if only to say why there is no state.
func (r *Root) settle(store store) error {
	s := &r.survey
	if len(s.environments) > 0 {
		return nil
	}
	if len(s.idle) == 0 {
		return &finding.Reason{
			Code: "environment", Cause: "every workspace is declared absent: " + strings.Join(store.workspaces, ", "),
			Remedy: "if this root is never deployed, say so with --undeployed", At: at(r.Dir),
		}
	}
	selected := max(0, slices.IndexFunc(s.idle, func(e *Environment) bool { return e.Workspace == r.selectedWorkspace() }))
	s.environments = []*Environment{s.idle[selected]}
	return nil
}

// sameSource reports whether two environments have read their state from one place.
func (e *Environment) sameSource(other *Environment) bool {
	return e.State != nil && e.Environment.State == other.Environment.State && e.Workspace == other.Workspace && slices.Equal(e.BackendConfig, other.BackendConfig)
}

// sameState also recognises an export. A state that was copied to start
// another environment keeps its lineage, so the serial must agree too.
func (e *Environment) sameState(other *Environment) bool {
	a, b := e.State, other.State
	return e.sameSource(other) || a != nil && b != nil && e.Workspace == other.Workspace && a.Lineage != "" && a.Lineage == b.Lineage && a.Serial == b.Serial
}

func (r *Root) confineDeclaration(d declaration) error {
	if d.at.File == "" {
		return nil
	}
	for _, path := range slices.Concat(d.VarFiles, d.BackendConfig, []string{d.State}) {
		if err := r.project.confine(path); err != nil {
			return err
		}
	}
	return nil
}

// readEnvironment reads one environment; names are those of all the root's environments.
func (r *Root) readEnvironment(ctx context.Context, d declaration, store store, names []string) (*Environment, error) {
	env := &Environment{root: r, BackendConfig: d.BackendConfig}
	env.Workspace = cmp.Or(d.Workspace, engine.DefaultWorkspace)
	env.Name = cmp.Or(d.Name, env.Workspace)
	env.arguments = r.argumentsFor(env.Name, d.VarFiles, names)
	var err error
	if env.Variables, env.VarFiles, err = r.variables(env.arguments); err != nil {
		return nil, err
	}
	if !r.stateless() {
		env.readState(ctx, d, store)
	}
	return env, nil
}

// argumentsFor adds an environment's own var files to those of the command line,
// and takes out the ones that are named for another environment.
func (r *Root) argumentsFor(name string, own, names []string) []Variable {
	arguments := slices.DeleteFunc(slices.Clone(r.given), func(v Variable) bool {
		return v.File != "" && !namedFor(r.Dir, v.File, name) && slices.ContainsFunc(names, func(other string) bool { return namedFor(r.Dir, v.File, other) })
	})
	afterFiles := 0
	for i, v := range arguments {
		if v.File != "" {
			afterFiles = i + 1
		}
	}
	if len(own) == 0 && !slices.ContainsFunc(arguments, func(v Variable) bool { return v.File != "" && namedFor(r.Dir, v.File, name) }) {
		own = r.pairedVarFile(name)
	}
	for i, file := range own {
		arguments = slices.Insert(arguments, afterFiles+i, Variable{File: file})
	}
	return arguments
}

// pairedVarFile is the one var file that is named for an environment, if there is exactly one.
func (r *Root) pairedVarFile(name string) []string {
	files := slices.DeleteFunc(r.spareVarFiles(), func(file string) bool { return !namedFor(r.Dir, file, name) || r.isAbsentFile(file) })
	if len(files) != 1 || r.Terragrunt {
		return nil
	}
	r.project.note(files[0], "this var file is used for %q, by its name; if that is wrong, declare the environment in %s", name, settingsFile)
	return files
}

func (r *Root) selectedWorkspace() string {
	if name := cmp.Or(r.project.options.getenv("TF_WORKSPACE"), engine.SelectedWorkspace(r.project.dataDir(r.Dir))); isWorkspaceName(name) {
		return name
	}
	return engine.DefaultWorkspace
}

// isWorkspaceName is Terraform's own rule, which also keeps a name from being a path.
func isWorkspaceName(name string) bool {
	return name == url.PathEscape(name) && strings.Trim(name, ".") != ""
}
