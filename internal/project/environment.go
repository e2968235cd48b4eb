package project

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/terragrunt"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/suggest"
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
	// Mocked says, by variable, why one is unknown although terragrunt gives it a value.
	Mocked map[string]*finding.Reason
	// BackendConfig is what init needs to reach this environment, if that is not the backend in use.
	BackendConfig []string

	unit      *terragrunt.Unit // As rendered for this workspace.
	root      *Root
	arguments []Variable // As on Terraform's command line.
	origin    origin
	deployed  bool // The user says so.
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
		switch {
		case r.Err != nil:
			r.loadErr = r.Err
		case r.unit == nil:
			r.loadErr = r.takeSurvey(ctx)
		case !r.project.options.allowsEngine():
			r.loadErr = r.surveyUnit(ctx)
		default:
			r.loadErr = r.project.withCache(func(cache string) error {
				r.cache = cache
				return r.surveyUnit(ctx)
			})
		}
		r.loadErr = cmp.Or(ctx.Err(), r.loadErr)
	})
	if r.loadErr != nil {
		return nil, r.loadErr
	}
	return r.survey.environments, nil
}

func (r *Root) stateless() bool { return r.project.options.NoState || r.Undeployed }

func (r *Root) surveyUnit(ctx context.Context) error {
	if err := r.renderUnit(ctx); err != nil {
		return err
	}
	return engine.KeepFiles(r.unit.GeneratedInPlace(), func() error { return r.takeSurvey(ctx) })
}

// deployedDeclarations leaves out those that the user says are absent.
func (r *Root) deployedDeclarations() []declaration {
	return slices.DeleteFunc(slices.Clone(r.declared), func(d declaration) bool { return d.Name != "" && r.isAbsent(d.Name) })
}

func (r *Root) takeSurvey(ctx context.Context) error {
	declared := r.deployedDeclarations()
	pairs := r.pairs()
	var names []string
	for _, d := range slices.Concat(declared, pairs) {
		names = append(names, d.Name)
	}
	pairs = r.readPairs(ctx, pairs, names)
	store := r.openStore(ctx, slices.Concat(declared, pairs))
	names = append(names, store.workspaces...)
	s := &r.survey
	defer r.noteUnusedAbsent(store.workspaces)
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
		if err := mistyped(d, env, store); err != nil {
			return err
		}
		if i := slices.IndexFunc(s.environments, env.sameSource); i >= 0 {
			return &finding.Reason{
				Code: finding.CodeEnvironment, Cause: fmt.Sprintf("the environments %q and %q have the same state", s.environments[i].Name, env.Name),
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
		r.admit(env, len(declared)+len(pairs) > 0)
	}
	return r.ensureEnvironment(store)
}

// mistyped refuses a declaration that has no state because it misses the workspace that was meant.
func mistyped(d declaration, env *Environment, store store) error {
	if env.StateErr == nil || d.Name == "" || d.State != "" || len(d.BackendConfig) > 0 {
		return nil
	}
	if hint := suggest.DidYouMean(d.Name, store.workspaces); hint != "" && d.Workspace == "" {
		return &finding.Reason{
			Code: finding.CodeEnvironment, Cause: fmt.Sprintf("the environment %q has no state, and no workspace has its name%s", d.Name, hint),
			Remedy: "correct the name, or give it a workspace or a state", At: d.at,
		}
	}
	// A settings file may name a workspace that is yet to be made. A flag is held to the rule of --workspace.
	if d.Workspace != "" && d.at.File == "" && !d.inferred && store.err == nil && !slices.Contains(store.workspaces, d.Workspace) {
		return env.StateErr
	}
	return nil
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
	case env.StateErr != nil && (env.StateErr.Code == finding.CodeNoState || env.StateErr.Code == finding.CodeEmptyState):
		s.idle = append(s.idle, env)
	case len(wanted) > 0:
		s.excluded = append(s.excluded, env)
	case besideDeclared && env.StateErr != nil && env.Workspace == engine.DefaultWorkspace && env.origin.file == "" && env.StateErr.Code != finding.CodeWouldWrite:
		r.project.note(r.Dir, "only the declared environments are checked, because the backend could not be read: %s", env.StateErr.Cause)
	default:
		s.environments = append(s.environments, env)
	}
}

// ensureEnvironment makes sure that there is an environment, if only to say why there is no state.
func (r *Root) ensureEnvironment(store store) error {
	s := &r.survey
	if len(s.environments) > 0 {
		return nil
	}
	if len(s.idle) == 0 && store.err != nil {
		return store.err
	}
	if len(s.idle) == 0 {
		return &finding.Reason{
			Code: finding.CodeEnvironment, Cause: "every workspace is declared absent: " + strings.Join(store.workspaces, ", "),
			Remedy: "if this root is never deployed, say so with --undeployed", At: at(r.Dir),
		}
	}
	selected := max(0, slices.IndexFunc(s.idle, func(e *Environment) bool { return e.Workspace == r.project.selectedWorkspace(r.Dir) }))
	s.environments = []*Environment{s.idle[selected]}
	return nil
}

// sameSource reports whether two environments have read their state from one file or backend.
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
	// A name that is no workspace's falls back on the default one, and so says nothing of that.
	named := d.Workspace != "" || d.Name == engine.DefaultWorkspace || len(d.BackendConfig) > 0
	env := &Environment{root: r, BackendConfig: d.BackendConfig, deployed: d.Name != "" && !d.inferred && named}
	env.Workspace = cmp.Or(d.Workspace, engine.DefaultWorkspace)
	env.Name = cmp.Or(d.Name, env.Workspace)
	env.arguments = r.argumentsFor(env.Name, d.VarFiles, names)
	var err error
	if env.unit, err = r.unitIn(ctx, env.Workspace); err != nil {
		env.unit, env.StateErr = r.unit, reasonOf(err)
	}
	if env.Variables, env.VarFiles, err = env.resolveVariables(); err != nil {
		if !r.Undeployed || reasonOf(err).Code == finding.CodeLimit {
			return nil, err
		}
		r.project.note(reasonOf(err).At.File, "the variables of the undeployed root %s are taken as unknown: %s", r.project.name(r.Dir), reasonOf(err).Cause)
	}
	env.Mocked = env.mocked()
	for _, reason := range env.Mocked {
		r.project.note(reason.At.File, "%s", reason.Cause)
	}
	if !r.stateless() && env.StateErr == nil {
		env.readState(ctx, d, store)
	}
	return env, nil
}

// selectedWorkspace is the one in which an engine first runs.
func (p *Project) selectedWorkspace(dir string) string {
	name := cmp.Or(p.terragrunt.Units[dir].ForcedWorkspace(), p.options.getenv("TF_WORKSPACE"), engine.SelectedWorkspace(p.dataDir(dir)))
	if u, wanted := p.terragrunt.Units[dir], p.options.Workspaces; u != nil && name == "" {
		if name = u.SelectedWorkspace(p.unitDataDir()); len(wanted) > 0 && dir == p.Dir {
			name = wanted[0] // The unit's dependencies may have no other.
		}
	}
	if engine.IsWorkspaceName(name) {
		return name
	}
	return engine.DefaultWorkspace
}
