package stability

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

// planner evaluates a version after an edit, as the engine plans it: an object that is created or replaced has
// unknown attributes, so the change reaches what depends on it.
type planner struct {
	*version
	// edited gives the inputs after the edit.
	edited eval.Alteration
	hash   uint64
	world  *eval.World
	// keepsAttributes stops changes from spreading, to show where they start.
	keepsAttributes bool

	nodes      []config.Node
	isAffected map[config.Node]bool
	expansions map[blockIn]*expansion
	actions    map[*eval.Instance]action
	pending    map[blockIn]bool
	result     plan
}

// action is what happens to one instance.
type action struct {
	verb verb
	// listing is set if only lists of the items change in it.
	listing bool
	fails   bool
}

type verb uint8

const (
	keep verb = iota
	update
	replace
	create
)

type blockIn struct {
	scope *eval.Scope
	block *config.Block
}

// expansion is what is the same for all instances of a block in one module instance.
type expansion struct {
	// earlier is nil if the module instance is new.
	earlier *eval.Expansion
	// counts is nil if the edit does not reach the block.
	counts        *blockPlan
	arguments     []string
	triggers      []syntax.Expr // Of replace_triggered_by.
	preconditions []syntax.Expr
}

func newPlanner(v *version, e *edit) *planner {
	p := &planner{
		version: v, edited: e.alter, expansions: map[blockIn]*expansion{}, actions: map[*eval.Instance]action{},
		pending: map[blockIn]bool{}, result: plan{byName: map[string]*blockPlan{}},
	}
	p.nodes, p.isAffected = v.affected(e)
	options := v.Inputs
	options.Alter, options.Identity = p.alter, p.identity
	p.world = eval.New(v.Tree, options)
	return p
}

func (p *planner) run() *plan {
	for _, node := range p.nodes {
		scopes, _ := p.world.Scopes(node.Tree)
		if node.Ref.Kind == config.ToBlock {
			p.planBlock(node, scopes)
			continue
		}
		for _, scope := range scopes {
			p.check(scope, func(s *eval.Scope) *eval.Value { return s.Value(node.Ref) })
			if output := node.Tree.Module.Outputs[node.Ref.Name]; node.Ref.Kind == config.ToOutput && output != nil {
				for _, condition := range syntax.Preconditions(output.Body) {
					p.check(scope, func(s *eval.Scope) *eval.Value { return required(s.Eval(condition)) })
				}
			}
		}
	}
	p.result.pastLimit = p.world.Err() != nil || p.today.Err() != nil
	return new(p.result)
}

// check notes an error if a value cannot be computed after the edit.
func (p *planner) check(scope *eval.Scope, value func(*eval.Scope) *eval.Value) {
	if value(scope).Failed() {
		before := p.earlierScope(scope)
		p.fail(before != nil && value(before).Failed())
	}
}

// fail notes an error. One that today's values give too is a gap in the evaluator, since today's plan works.
func (p *planner) fail(today bool) {
	if today {
		p.result.failsToday = true
	} else {
		p.result.stops, p.result.invalid = true, true
	}
}

func required(condition *eval.Value) *eval.Value {
	if truth, known := condition.Truth(); known && !truth {
		return eval.Fail("a precondition does not hold")
	}
	return condition
}

func (p *planner) planBlock(node config.Node, scopes []*eval.Scope) {
	block := node.Tree.Module.Blocks[node.Ref.Block]
	if block == nil {
		return
	}
	counts := p.blockPlan(node.Tree, block)
	// A module that is not installed stands for its objects.
	isObject := block.Addr.Mode == addr.Managed || block.Addr.Mode == addr.Module && node.Tree.Child(block.Addr) == nil
	kept, before := 0, 0
	today, _ := p.today.Scopes(node.Tree)
	for _, scope := range today {
		before += len(scope.Expand(block.Addr).Instances)
	}
	for _, scope := range scopes {
		expansion := scope.Expand(block.Addr)
		if earlier := p.earlierScope(scope); expansion.Unknown != nil && earlier != nil {
			was := earlier.Expand(block.Addr)
			kept += len(was.Instances)
			if p.result.stops = p.result.stops || was.Unknown == nil; expansion.Unknown.Failed() {
				p.fail(was.Unknown != nil)
			}
		}
		for _, instance := range expansion.Instances {
			planned := p.actionOf(instance)
			p.checkPreconditions(instance)
			if planned.verb != create {
				kept++
			}
			if counts.first == nil && (planned.verb != keep || planned.fails) {
				counts.first = p.earlierInstance(instance)
			}
			if isObject {
				counts.add(planned)
			}
		}
	}
	if _, unknown := p.world.Scopes(node.Tree); isObject && unknown == nil {
		counts.deleted = before - kept
	}
}

func (b *blockPlan) add(planned action) {
	switch planned.verb {
	case create:
		b.created++
	case replace:
		b.replaced++
	case update:
		b.updated++
	}
	if planned.listing && planned.verb != keep {
		b.listing++
	}
}

func (p *planner) blockPlan(tree *config.Tree, block *config.Block) *blockPlan {
	name := config.Node{Tree: tree, Ref: config.BlockRef(block.Addr)}.String()
	if p.result.byName[name] == nil {
		p.result.byName[name] = &blockPlan{module: tree.Path, block: block.Addr, name: name}
		p.result.blocks = append(p.result.blocks, p.result.byName[name])
	}
	return p.result.byName[name]
}

// earlierScope is today's module instance at the same address, or nil.
func (p *planner) earlierScope(scope *eval.Scope) *eval.Scope {
	if scope.Call == nil {
		return p.today.Root
	}
	if call := p.earlierInstance(scope.Call); call != nil {
		return call.Module()
	}
	return nil
}

// earlierInstance is today's instance at the same address, or nil.
func (p *planner) earlierInstance(instance *eval.Instance) *eval.Instance {
	if earlier := p.expansionOf(instance).earlier; earlier != nil {
		return earlier.Instance(instance.Key)
	}
	return nil
}

func (p *planner) actionOf(instance *eval.Instance) action {
	planned, known := p.actions[instance]
	if known || p.expansionOf(instance).counts == nil {
		return planned
	}
	p.actions[instance] = action{} // An instance may refer to itself.
	planned = p.compare(instance)
	p.actions[instance] = planned
	return planned
}

func (p *planner) compare(instance *eval.Instance) action {
	facts, earlier := p.expansionOf(instance), p.earlierInstance(instance)
	counts := facts.counts
	if earlier == nil {
		// An instance that stands for unknown ones is not created.
		if instance.Scope.Expand(instance.Block.Addr).Instance(instance.Key) != instance || instance.Scope.Call != nil && p.earlierScope(instance.Scope) == nil && p.actionOf(instance.Scope.Call).verb != create {
			return action{}
		}
		if slices.ContainsFunc(facts.arguments, func(name string) bool { return instance.Argument(name).Failed() }) {
			p.result.stopsForNew = true
		}
		return action{verb: create}
	}
	planned := action{listing: true}
	for i, before := range p.argumentsOf(earlier, facts.arguments) {
		name := facts.arguments[i]
		after := instance.Argument(name)
		if after.Failed() {
			p.fail(before.Failed())
			if !before.Failed() {
				counts.fails, planned.fails = true, true
			}
			continue
		}
		if before.Hash() == after.Hash() {
			continue
		}
		found := p.differenceOf(instance, name, before, after)
		if !found.changed {
			continue
		}
		if planned.verb = max(planned.verb, update); found.effect == provider.Replaces {
			planned.verb = replace
		}
		if planned.listing = planned.listing && found.listing; !found.listing {
			counts.blame(name)
		}
	}
	if !p.keepsAttributes && p.isTriggered(instance, facts) {
		return action{verb: replace}
	}
	if planned.verb == keep && instance.Block.Addr.Mode == addr.Data {
		if name := p.deferring(instance); name != "" {
			counts.blame(name)
			return action{verb: replace}
		}
	}
	return planned
}

func (p *planner) checkPreconditions(instance *eval.Instance) {
	for _, condition := range p.expansionOf(instance).preconditions {
		if required(instance.Env().Eval(condition)).Failed() {
			if earlier := p.earlierInstance(instance); earlier != nil {
				p.fail(required(earlier.Env().Eval(condition)).Failed())
			} else {
				p.result.stopsForNew = true
			}
		}
	}
}

func (p *planner) expansionOf(instance *eval.Instance) *expansion {
	facts := p.expansions[blockIn{instance.Scope, instance.Block}]
	if facts != nil {
		return facts
	}
	facts = &expansion{}
	p.expansions[blockIn{instance.Scope, instance.Block}] = facts
	tree, address := instance.Scope.Tree, instance.Block.Addr
	if scope := p.earlierScope(instance.Scope); scope != nil {
		facts.earlier = scope.Expand(address)
	}
	if !p.isAffected[config.Node{Tree: tree, Ref: config.BlockRef(address), Whole: address.Mode == addr.Module}] {
		return facts
	}
	facts.counts, facts.arguments = p.blockPlan(tree, instance.Block), instance.ArgumentNames()
	for _, nested := range syntax.Blocks(instance.Block.Body, "lifecycle") {
		facts.preconditions = append(facts.preconditions, syntax.Preconditions(nested.Body)...)
		if list := nested.Body.Attributes["replace_triggered_by"]; list != nil {
			facts.triggers = append(facts.triggers, syntax.Children(list.Expr)...)
		}
	}
	return facts
}
