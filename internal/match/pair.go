package match

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Input is one environment of a root.
type Input struct {
	Tree      *config.Tree
	Variables map[string]cty.Value
	Workspace string
	// State is laid out as the existing moved blocks leave it. If it is nil,
	// each declared instance is taken to have the object at its own address.
	State  *statetree.Node
	Rekeys map[*config.Block]*Rekey
	// Keyed says that the configuration already has its new keys, and that Rekeys is to be worked out from it.
	Keyed bool
}

// matcher pairs in rounds. What one round decides, the next can read from state, but an
// evaluation remembers what it found missing, so each round may need a new one.
type matcher struct {
	Input
	root  *moduleInstance
	world *eval.World
	steps []step
	stage stage
	round int
	// progress is set by each decision, stale by one that the world has already done without.
	progress, stale bool
	// drafts are scopes made to look into a module instance that has no objects yet.
	drafts map[*eval.Scope]bool
	open   int
	// families lists the members of each family in source order, for the modules in which that was asked.
	families map[*config.Module]map[int][]*config.Block
	// renumbers chooses the blocks whose objects may get other numbers. It is nil but in Renumber.
	renumbers  func(*group) bool
	renumbered []*group
}

// Pair finds the object of each instance, and a key for each object of the re-keyed blocks.
func Pair(in Input) (*Result, error) { return newMatcher(in, steps()).run() }

func newMatcher(in Input, steps []step) *matcher {
	m := &matcher{Input: in, steps: steps, root: &moduleInstance{tree: in.Tree, stored: in.State}, stale: true, families: map[*config.Module]map[int][]*config.Block{}}
	if in.Keyed {
		m.Rekeys = rekeysOf(in.Tree)
	}
	return m
}

func (m *matcher) run() (*Result, error) {
	for m.State != nil {
		m.beginRound()
		m.solveAll(m.root, m.world.Root)
		if err := m.world.Err(); err != nil {
			return nil, err
		}
		if m.open == 0 && !m.stale || !m.progress && m.stage == lastStage {
			break
		}
		if m.stage++; m.progress {
			m.stage = byKey
		}
	}
	m.beginRound()
	result := &Result{}
	m.collect(result, m.root, m.world.Root, nil)
	if err := m.world.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

func (m *matcher) beginRound() {
	if m.stale {
		options := eval.Options{Variables: m.Variables, Workspace: m.Workspace}
		if m.State != nil {
			options.Objects, options.WithState, options.Alter = m.object, true, asConfigured
		}
		m.world, m.drafts = eval.New(m.Tree, options), map[*eval.Scope]bool{}
	}
	m.round++
	m.progress, m.stale, m.open = false, false, 0
}

// asConfigured reads a list that is an argument of a single resource from the configuration.
// State has it as it was before the edit, and the keys come from it as it is now.
func asConfigured(scope *eval.Scope, leaf eval.Leaf, stored *eval.Value) *eval.Value {
	block := scope.Tree.Module.Blocks[leaf.Ref.Block]
	if block == nil || block.Addr.Mode != addr.Managed || block.Repeat() != nil || block.Body.Attributes[leaf.Attribute] == nil || stored.Kind() == eval.Primitive {
		return stored
	}
	if planned := scope.Expand(block.Addr).Instances[0].Planned(leaf.Attribute); planned != nil && planned.Known() && planned.Kind() != eval.Null {
		return planned
	}
	return stored
}

func (m *matcher) solveAll(mod *moduleInstance, scope *eval.Scope) {
	for _, block := range mod.tree.Module.Ordered {
		child := mod.tree.Child(block.Addr)
		inside := child != nil && m.rekeysIn(child)
		if m.Rekeys[block] == nil && !inside {
			continue
		}
		g := m.solved(mod, scope, block)
		if !inside {
			continue
		}
		for _, instance := range scope.Expand(block.Addr).Instances {
			if inner := g.moduleOf(instance.Key); inner != nil {
				m.solveAll(inner, instance.Module())
			}
		}
	}
}

func (m *matcher) rekeysIn(tree *config.Tree) bool {
	for t := range tree.All() {
		for _, block := range t.Module.Ordered {
			if m.Rekeys[block] != nil {
				return true
			}
		}
	}
	return false
}

// object answers the evaluator. It pairs a block when it is first read, and so parents before dependants.
func (m *matcher) object(instance *eval.Instance) *state.Object {
	g := m.groupOf(instance)
	if g == nil {
		return nil
	}
	if o := g.objectOf(instance.Key); o != nil {
		return o.current()
	}
	return nil
}

// groupOf is nil where the module instance around has no objects, or none yet.
func (m *matcher) groupOf(instance *eval.Instance) *group {
	scope, mod := instance.Scope, m.root
	if m.drafts[scope] {
		return nil
	}
	if scope.Call != nil {
		call := m.groupOf(scope.Call)
		if call == nil {
			return nil
		}
		if mod = call.moduleOf(scope.Call.Key); mod == nil {
			return nil
		}
	}
	return m.solved(mod, scope, instance.Block)
}

// solved gives the group of a block, paired as far as this round allows.
func (m *matcher) solved(mod *moduleInstance, scope *eval.Scope, block *config.Block) *group {
	g := m.group(mod, block)
	if g.round == m.round || g.closed {
		return g
	}
	g.round = m.round
	if !g.declare(scope) {
		m.open++
		return g
	}
	switch {
	case g.rekey == nil:
		g.recognise(scope)
		g.closed = true
	case !g.complete() || g.hasLeftovers():
		g.tabulate(scope).solve()
	}
	if g.closed = g.closed || g.complete() && (g.resembled || !g.hasLeftovers()); g.closed {
		g.table = nil
	} else {
		m.open++
	}
	return g
}

// recognise pairs a block that keeps its addresses, so that its dependants are told by the ids that they hold.
func (g *group) recognise(scope *eval.Scope) {
	child := g.module.tree.Child(g.block.Addr)
	var t *table
	if positional(scope.Expand(g.block.Addr)) && (child == nil || len(g.objects) > 1 && !g.m.rekeysIn(child)) {
		if t = g.tabulate(scope); !t.still() {
			t.pairInFull(varying, true)
			t.pairInPart()
		}
	}
	for _, inst := range g.instances {
		if o := g.atAddress(inst.key); inst.object == nil && o != nil && o.instance == nil && (t == nil || !t.contradicts(inst, o, varying)) {
			g.pair(inst, o)
		}
	}
}

func positional(x *eval.Expansion) bool {
	return x.Block.Count != nil || x.Repeat != nil && x.Repeat.Has(eval.PositionalKeys)
}
