package transform

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// deployment is one environment of a root, evaluated as on an empty state.
type deployment struct {
	*project.Environment
	root   *root
	unseen *project.Unseen
	inputs eval.Options
	world  *eval.World
	// supplied is the root with samples for its missing inputs. It is nil until it is needed.
	supplied *eval.Scope
	keys     map[keysOf]map[addr.Key]addr.Key
	// numbers has the keys that the items of frozen families get instead of their names.
	numbers map[familyIn]map[addr.Key]addr.Key
	// stored has the resources in state by their address without keys. It is nil until it is needed.
	stored map[string][]*state.Resource
}

func (r *run) markConcerned() {
	asked := map[string]bool{}
	for _, m := range r.modules {
		if m.concerned = slices.ContainsFunc(m.callers, func(c caller) bool { return !c.root.Outside }) || edit.Within(r.project.Dir, m.Dir); m.concerned {
			for _, file := range m.Files {
				asked[file.Path] = true
			}
		}
	}
	// A linked file is rewritten for all the modules that have it, or for none.
	for _, m := range r.modules {
		m.concerned = m.concerned || slices.ContainsFunc(m.Files, func(file *config.File) bool { return asked[file.Path] })
	}
}

// deploy reads the environments of each root that may reach a positional block. The others cost no engine call.
func (r *run) deploy(ctx context.Context) error {
	suspects, reachesSuspect := map[*config.Module]bool{}, map[*root]bool{}
	for _, root := range r.roots {
		if root.Tree == nil {
			continue
		}
		for tree := range root.Tree.All() {
			if _, known := suspects[tree.Module]; !known {
				suspects[tree.Module] = shape.Suspect(tree.Module)
			}
			reachesSuspect[root] = reachesSuspect[root] || suspects[tree.Module]
		}
	}
	hasSuspect := func(c caller) bool { return reachesSuspect[c.root] }
	for _, m := range r.modules {
		if !m.concerned || !suspects[m.Module] && (!hasForEach(m.Module) || !slices.ContainsFunc(m.callers, hasSuspect)) {
			continue
		}
		for _, c := range m.callers {
			if c.root.deployments == nil {
				r.readEnvironments(ctx, c.root)
			}
		}
		m.instances = r.instances(m)
	}
	return ctx.Err()
}

func hasForEach(m *config.Module) bool {
	return slices.ContainsFunc(m.Ordered, func(b *config.Block) bool { return b.ForEach != nil })
}

func (r *run) readEnvironments(ctx context.Context, root *root) {
	environments, err := root.Environments(ctx)
	var unseen []project.Unseen
	if err == nil && !root.Undeployed && !r.scanning {
		unseen, err = root.Unseen(ctx)
	}
	if err != nil {
		reason := reasonOf(err)
		environments = []*project.Environment{{StateErr: reason}}
		// A scan does without the variables, but does not pass over a limit or a broken link in silence.
		if r.scanning && (reason.Code == finding.CodeLimit || reason.Code == finding.CodeUnreadable) {
			r.fail(reason)
			root.held = append(root.held, reason)
		}
	}
	for _, environment := range environments {
		root.add(ctx, environment, nil)
		if environment.StateErr != nil && !r.scanning {
			root.held = append(root.held, environment.StateErr)
		}
	}
	for i, u := range unseen {
		switch {
		case u.Sets == nil:
			root.held = append(root.held, &Reason{
				Code: finding.CodeUnseenEnvironment, At: Location{File: u.File}, Remedy: u.Remedy,
				Cause: u.What + " points to an environment whose state tfmod has not read, and these moves could destroy its objects",
			})
		case decidesInstances(root.Tree, u.Sets):
			root.add(ctx, u.Environment, &unseen[i])
		}
	}
}

func (root *root) add(ctx context.Context, environment *project.Environment, unseen *project.Unseen) {
	d := &deployment{Environment: environment, root: root, unseen: unseen, keys: map[keysOf]map[addr.Key]addr.Key{}, numbers: map[familyIn]map[addr.Key]addr.Key{}}
	d.inputs = eval.Options{Context: ctx, Variables: environment.Variables, Workspace: environment.Workspace, Calls: eval.Calls{}}
	// The data sources of an environment that is out of sight are best guessed from one in sight.
	if stored := environment.State; stored != nil {
		d.inputs.Objects = match.DataSources(stored)
	} else if unseen != nil && root.deployments[0].State != nil {
		d.inputs.Objects = match.DataSources(root.deployments[0].State)
	}
	d.world = eval.New(root.Tree, d.inputs)
	root.deployments = append(root.deployments, d)
}

// resourcesAt lists what state has for a block, in all instances of its module.
func (d *deployment) resourcesAt(module addr.Path, block addr.Block) []*state.Resource {
	if d.stored == nil && d.State != nil {
		d.stored = map[string][]*state.Resource{}
		for _, resource := range d.State.Resources {
			address := resource.Module.WithoutKeys().Child(resource.Block, addr.Key{}).String()
			d.stored[address] = append(d.stored[address], resource)
		}
	}
	return d.stored[module.Child(block, addr.Key{}).String()]
}

// decidesInstances reports whether one of a root's variables has a say in which instances a repeated block has.
func decidesInstances(root *config.Tree, variables []string) bool {
	var nodes []config.Node
	for tree := range root.All() {
		for _, block := range tree.Module.Ordered {
			if block.Repeat() != nil {
				nodes = append(nodes, shape.Deciding(tree, block)...)
			}
		}
	}
	return len(neededVariables(nodes, variables)) > 0
}

// neededVariables lists, sorted, those among some variables of a root that the nodes are computed from.
func neededVariables(nodes []config.Node, among []string) []string {
	var needed []string
	for node := range new(config.Graph).Closure(nodes...) {
		if node.Tree.Parent == nil && node.Ref.Kind == config.ToVariable && slices.Contains(among, node.Ref.Name) {
			needed = append(needed, node.Ref.Name)
		}
	}
	slices.Sort(needed)
	return needed
}

// guesses reports whether samples may stand in for a root's missing inputs, since no object depends on them.
func (r *run) guesses(root *root, d *deployment) bool {
	return r.scanning || root.Undeployed || root.Library && d.State == nil || d.StateErr != nil
}

// withSamples makes inputs up at the root, so that a module gets what its callers would make of them, such as ids.
func (d *deployment) withSamples() *eval.Scope {
	if d.supplied == nil {
		d.supplied = trial.Supplied(d.world.Root)
	}
	return d.supplied
}

// deployments visits each way to a module in each environment of its root.
func (m *module) deployments(yield func(*config.Tree, *deployment) bool) {
	for _, c := range m.callers {
		for _, d := range c.root.deployments {
			if !yield(c.tree, d) {
				return
			}
		}
	}
}

func (r *run) instances(m *module) trial.ModuleInstances {
	var instances trial.ModuleInstances
	for tree, d := range m.deployments {
		top, guessed := d.world.Root, r.guesses(d.root, d)
		if guessed {
			top = d.withSamples()
		}
		scopes, unknown := top.Scopes(tree)
		for _, scope := range scopes {
			instances = append(instances, trial.ModuleInstance{Scope: scope, Name: r.instanceName(d, scope), Guessed: guessed})
		}
		if unknown != nil && !guessed {
			instances = append(instances, trial.ModuleInstance{Scope: d.world.Phantom(tree), Name: r.instanceName(d, d.world.Root), Unknown: unknown})
		}
	}
	if len(instances) == 0 {
		c := m.callers[0]
		return trial.ModuleInstances{{Scope: trial.Supplied(c.root.deployments[0].world.Phantom(c.tree)), Guessed: true}}
	}
	return instances
}

// dormant is a module as the calls that have no instances today would have it.
func (r *run) dormant(m *module) trial.ModuleInstances {
	var instances trial.ModuleInstances
	for tree, d := range m.deployments {
		if scopes, _ := d.world.Scopes(tree); len(scopes) == 0 {
			phantom := d.world.Phantom(tree)
			instances = append(instances, trial.ModuleInstance{Scope: trial.Supplied(phantom), Name: r.instanceName(d, phantom)})
		}
	}
	return instances
}

func (r *run) instanceName(d *deployment, scope *eval.Scope) string {
	var parts []string
	if len(r.roots) > 1 && d.root.Dir != r.project.Top {
		parts = append(parts, r.name(d.root.Dir))
	}
	switch {
	case d.unseen != nil:
		parts = append(parts, "the environment of "+d.unseen.What)
	case len(d.root.deployments) > 1 && d.root.deployments[1].unseen == nil:
		parts = append(parts, fmt.Sprintf("the environment %q", d.Name))
	}
	if len(scope.Path) > 0 {
		parts = append(parts, scope.Path.WithoutKeys().String())
	}
	return strings.Join(parts, ", ")
}

// checkLimits fails the roots whose evaluation was cut off, since nothing computed for them can be trusted.
func (r *run) checkLimits() (left bool) {
	for _, root := range r.roots {
		for _, d := range root.deployments {
			if reason := d.world.Err(); reason != nil {
				r.fail(reason)
				for _, b := range root.reached() {
					if left = r.leave(b.Block, reason) || left; b.status == Left {
						b.reason = reason
					}
				}
			}
		}
	}
	return left
}
