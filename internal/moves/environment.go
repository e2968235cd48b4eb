package moves

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/statetree"
)

// environment is a deployment with its pairing.
type environment struct {
	Deployment
	result *match.Result
	state  *statetree.Node // Nil without a state.
	// keys holds the key that each instance of a re-keyed block is to end up with.
	keys  map[*statetree.Node]addr.Key
	moves []*move
	// relocations holds the objects that go to another block or item, from where those keys take them.
	relocations map[*statetree.Node]match.Relocation
	ambiguities []match.Ambiguity
	evicted     []*statetree.Node
	// replaced is the forecast for a configuration that has its keys already.
	replaced []match.Replacement
	fresh    *eval.World
}

// move is one change of address that an environment needs.
type move struct {
	layout.Statement
	block                   *config.Block
	environment             *environment
	relocates, fromDeclared bool
}

func (m *move) written() finding.Move { return finding.Move{From: m.From.String(), To: m.To.String()} }

func (p *planner) add(d Deployment) error {
	if d.Environment == nil && d.Unseen != nil {
		d.Environment = d.Unseen.Environment
	}
	if d.Environment == nil {
		for block := range d.Rekeys {
			p.object(block, finding.CodeUnseenEnvironment, d.Unseen.Remedy, "%s points to an environment whose state tfmod has not seen, and the moves could destroy its objects", d.Unseen.What)
		}
		return nil
	}
	env, err := p.pair(d, match.Pair)
	if err == nil {
		p.environments = append(p.environments, env)
	}
	return err
}

func (p *planner) pair(d Deployment, pair func(match.Input) (*match.Result, error)) (*environment, error) {
	env := &environment{Deployment: d, keys: map[*statetree.Node]addr.Key{}}
	if d.Environment.State != nil && d.Unseen == nil {
		env.state = statetree.Of(d.Environment.State)
		p.existingSet.Apply(env.state)
	}
	in := env.input(p.root.Tree)
	in.Rekeys, in.Keyed = d.Rekeys, p.keyed
	var err error
	if env.result, err = pair(in); err != nil {
		return nil, err
	}
	if d.Frozen != nil {
		env.freeze(p.options.AllowDestroy)
	}
	env.derive()
	return env, nil
}

func (env *environment) input(tree *config.Tree) match.Input {
	return match.Input{Tree: tree, Variables: env.Environment.Variables, Workspace: env.Environment.Workspace, State: env.state}
}

// world evaluates the root as on an empty state.
func (p *planner) world(env *environment) *eval.World {
	if env.fresh == nil {
		e := env.Environment
		env.fresh = eval.New(p.root.Tree, eval.Options{Variables: e.Variables, Workspace: e.Workspace, Objects: match.DataSources(e.State)})
	}
	return env.fresh
}

// destinations visits each resource instance in state, with the address that it is to end up at.
func (env *environment) destinations() iter.Seq2[addr.Path, *statetree.Node] {
	return func(yield func(addr.Path, *statetree.Node) bool) {
		for at, leaf := range env.state.Managed(env.keys) {
			if r, relocated := env.relocations[leaf]; relocated {
				at = r.To
			}
			if !yield(at, leaf) {
				return
			}
		}
	}
}

// derive lists the moves in the new/new form: one inside a module names the module by its new key on both sides.
func (env *environment) derive() {
	env.moves = nil
	clear(env.keys)
	for _, group := range env.result.Groups {
		for _, entry := range group.Entries {
			key := cmp.Or(entry.Key, entry.Stored)
			if entry.Node != nil {
				env.keys[entry.Node] = key
			}
			if key == entry.Stored {
				continue
			}
			env.moves = append(env.moves, &move{block: group.Block, environment: env, Statement: layout.Statement{
				From: group.NewScope.Child(group.Block.Addr, entry.Stored), To: group.NewScope.Child(group.Block.Addr, entry.Key),
			}})
		}
	}
}

// name is how a message calls the environment.
func (env *environment) name() string {
	if env.Unseen != nil {
		return env.Unseen.What
	}
	return fmt.Sprintf("the environment %q", env.Environment.Name)
}

// in is the clause that names an environment where there are several.
func (p *planner) in(env *environment) string {
	if len(p.environments) < 2 {
		return ""
	}
	return " in " + env.name()
}

// requireKeys objects to the blocks that would leave an object behind at its old address.
func (p *planner) requireKeys(env *environment) {
	for _, group := range env.result.Groups {
		if group.Unknown != "" && (len(group.Entries) > 0 || env.state == nil && !p.root.Undeployed) {
			p.objectToUnknown(env, group)
			continue
		}
		lost := slices.DeleteFunc(slices.Clone(group.Entries), func(e match.Entry) bool { return !e.Key.IsZero() && !e.Doubtful })
		if len(lost) == 0 || p.options.AllowDestroy {
			continue
		}
		what := group.Scope.Child(group.Block.Addr, lost[0].Stored).String()
		if len(lost) > 1 {
			what += fmt.Sprintf(" and %d more", len(lost)-1)
		}
		remedy := "pass the variables that the real plan gets; if its item was removed, pass --allow-destroy, which destroys no other object"
		if slices.ContainsFunc(group.Entries, match.Entry.Shifted) {
			remedy += ". Do not apply that edit as the block stands: it shifts the other items, which may replace their objects"
		}
		if lost[0].Doubtful {
			remedy += ". If the object has drifted or the item was edited, apply that change first"
			p.object(group.Block, finding.CodeUnmatchedObject, remedy, "no item matches %s%s, yet it may be the object of the item %s at its position, and to move it elsewhere would destroy it",
				what, p.in(env), lost[0].Successor.Literal())
		} else {
			p.object(group.Block, finding.CodeUnmatchedObject, remedy, "no item matches %s%s, and no key can be recovered from state, so the next plan would destroy it", what, p.in(env))
		}
	}
}

// describe reports what the next plan would destroy and create.
func (p *planner) describe(env *environment) {
	if env.state == nil {
		return
	}
	if missing := env.result.Missing; len(missing) > 0 {
		p.outcome.Missing[env.Environment.Name] = missing
	}
	for _, group := range env.result.Groups {
		if group.Reshaped {
			p.outcome.Notes = append(p.outcome.Notes, finding.Note{At: group.Block.At(), Text: fmt.Sprintf(
				"the objects of %s%s were matched by their keys alone, since state has other text around them; check that the variables are those of the real plan",
				group.Scope.Child(group.Block.Addr, addr.Key{}), p.in(env))})
		}
	}
	if doomed := env.doomed(); len(doomed) > 0 {
		p.listDestroys(env, doomed)
	}
}

// doomed holds the objects that no instance claims, each with the address of its successor, if it has one.
func (env *environment) doomed() map[*statetree.Node]string {
	doomed := map[*statetree.Node]string{}
	condemn := func(node *statetree.Node, successor string) {
		for _, leaf := range node.Managed(nil) {
			_, listed := doomed[leaf]
			if _, relocated := env.relocations[leaf]; !listed && !relocated {
				doomed[leaf] = successor
			}
		}
	}
	for _, group := range env.result.Groups {
		for _, entry := range group.Entries {
			switch {
			case entry.Paired || group.Unknown != "":
			case entry.Successor.IsZero():
				condemn(entry.Node, "")
			default:
				condemn(entry.Node, group.NewScope.Child(group.Block.Addr, entry.Successor).String())
			}
		}
	}
	for _, stray := range env.result.Strays {
		condemn(stray.Node, "")
	}
	for _, leaf := range env.evicted {
		doomed[leaf] = ""
	}
	return doomed
}

func (p *planner) listDestroys(env *environment, doomed map[*statetree.Node]string) {
	forgotten := match.Forgotten(p.root.Tree)
	for at, leaf := range env.destinations() {
		successor, listed := doomed[leaf]
		if !listed || slices.ContainsFunc(forgotten, at.WithoutKeys().HasPrefix) {
			continue
		}
		destroy := finding.Destroy{Root: p.root.Dir, Environment: env.Environment.Name, Address: leaf.Origin().String(), Successor: successor}
		if !slices.Equal(at, leaf.Origin()) {
			destroy.MovedTo = at.String()
		}
		p.outcome.Destroys = append(p.outcome.Destroys, destroy)
	}
}

// history answers Outcome.Was without keeping the whole pairing alive.
type history map[historyKey]map[addr.Key]addr.Key

type historyKey struct {
	environment, scope string
	block              *config.Block
}

func (h history) record(env *environment) {
	for _, group := range env.result.Groups {
		if group.Orphaned {
			continue
		}
		keys := make(map[addr.Key]addr.Key, len(group.Entries))
		for _, entry := range group.Entries {
			if entry.Paired {
				keys[entry.Instance] = entry.Stored
			}
		}
		if at := (historyKey{env.Environment.Name, group.Scope.String(), group.Block}); h[at] == nil || env.Unseen == nil {
			h[at] = keys
		}
	}
}

func (h history) lookup(environment string, scope addr.Path, block *config.Block) map[addr.Key]addr.Key {
	return h[historyKey{environment, scope.String(), block}]
}
