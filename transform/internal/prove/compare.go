package prove

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// comparison is the two modules on one set of inputs.
type comparison struct {
	*prover
	trial.Trial
	actual bool // These inputs are deployed, so every block must have its keys.
	edited *eval.Scope
	blocks map[addr.Block]*rekeyed
	frozen map[config.Ref]*eval.Value
}

// rekeyed is a migrated block in one comparison.
type rekeyed struct {
	keyed   []key.Keyed
	forEach *eval.Value
	// excused is set if the original fails on these inputs, or its keys are not unique: nothing is promised then.
	excused bool
}

func (p *prover) compare(t trial.Trial, actual bool) {
	c := &comparison{prover: p, Trial: t, actual: actual, blocks: map[addr.Block]*rekeyed{}}
	c.frozen = p.frozenTables(t.Scope)
	c.edited = t.Scope.Variant(p.New, c.resolve)
	p.Inputs++
	for _, claim := range p.Claims {
		c.rekey(claim.Member.Block.Addr)
	}
	for _, u := range p.units {
		c.unit(u)
	}
}

// resolve gives the edited module the original's values.
func (c *comparison) resolve(ref config.Ref) *eval.Value {
	switch {
	case c.frozen[ref] != nil:
		return c.frozen[ref]
	case ref.Kind == config.ToBlock && c.claims[ref.Block] != nil:
		return c.instances(ref.Block)
	case ref.Kind == config.ToLocal && (c.Old.Locals[ref.Name] == nil || c.isDropped(ref.Name) || slices.Contains(c.Rekeyed, ref.Name)):
		return nil
	}
	return c.Scope.Value(ref)
}

func (c *comparison) instances(address addr.Block) *eval.Value {
	block := c.rekey(address)
	if block.excused {
		return eval.Input(address.String())
	}
	instances := make(map[string]*eval.Value, len(block.keyed))
	for _, k := range block.keyed {
		instances[k.Key.Text()] = k.Instance.Whole()
	}
	if old := c.Scope.Value(config.BlockRef(address)).Kind(); old == eval.List || old == eval.Map {
		return eval.Mapping(eval.Map, instances)
	}
	return eval.Mapping(eval.Object, instances)
}

// rekey checks that the new for_each has exactly the claimed keys.
func (c *comparison) rekey(address addr.Block) *rekeyed {
	if done := c.blocks[address]; done != nil {
		return done
	}
	claim, edited := c.claims[address], c.New.Blocks[address]
	keyed, ok := claim.Key.Keys(c.Scope, claim.Member)
	for i, k := range keyed {
		if table := c.frozen[claim.Frozen]; table != nil {
			if _, listed := table.Field(k.Key.Text()); listed {
				keyed[i].Key = addr.StringKey(frozenKey(k.Key))
			}
		}
	}
	block := &rekeyed{keyed: keyed, excused: !ok}
	c.blocks[address] = block
	own, at := []addr.Block{address}, claim.Member.Block.Repeat().SrcRange
	switch {
	case edited == nil || edited.ForEach == nil || edited.Count != nil:
		c.refute(own, at, "it has no for_each")
		block.excused = true
	case !ok && c.actual:
		c.refute(own, at, "its instances have no unique keys %s", c.Name)
	case !ok:
		if reason := claim.Key.Latent(claim.Member, trial.ModuleInstance{Scope: c.Scope, Name: c.Name}); reason != nil {
			c.Refuted[claim.Member.Block] = reason
		}
	default:
		block.forEach = eval.AsForEach(c.edited.Eval(edited.ForEach.Expr))
		same := block.forEach.IsMapping() && block.forEach.Len() == len(keyed) &&
			!slices.ContainsFunc(keyed, func(k key.Keyed) bool { _, ok := slices.BinarySearch(block.forEach.Keys(), k.Key.Text()); return !ok })
		if block.excused = !same; !same && !c.restsOnExcused(edited.ForEach.Expr) {
			c.refute(own, at, "for_each would give other instances %s%s", c.Name, because(block.forEach))
		}
		c.witnessed[address] = c.witnessed[address] || same && len(keyed) > 0
	}
	return block
}

func because(v *eval.Value) string {
	if v.Failed() {
		return " (" + v.Cause() + ")"
	}
	return ""
}

// restsOnExcused reports whether an edited expression leads to a migrated block of which nothing is promised.
func (c *comparison) restsOnExcused(e syntax.Expr) bool {
	return slices.ContainsFunc(c.New.Reach(e), func(ref config.Ref) bool {
		return ref.Kind == config.ToBlock && c.claims[ref.Block] != nil && c.rekey(ref.Block).excused
	})
}

func (c *comparison) unit(u unit) {
	arguments := slices.DeleteFunc(slices.Clone(u.arguments), func(s argument) bool {
		return slices.ContainsFunc(s.concerns, func(address addr.Block) bool { return c.blocks[address].excused })
	})
	if len(arguments) == 0 {
		return
	}
	c.eachInstance(u, func(old, edited eval.Env) {
		arguments = slices.DeleteFunc(arguments, func(s argument) bool { return !c.argument(s, 0, old, edited) })
	})
}

// eachInstance gives the environment of a unit's arguments in both modules, for each instance.
func (c *comparison) eachInstance(u unit, visit func(old, edited eval.Env)) {
	both := func(old eval.Env) {
		edited := old
		edited.Scope = c.edited
		visit(old, edited)
	}
	switch {
	case u.block == nil && u.repeat != nil:
		both(eval.Env{Scope: c.Scope, Key: eval.Input("each.key"), Each: eval.Input("each.value")})
	case u.block == nil:
		both(c.Scope.Env())
	case c.claims[u.block.Addr] != nil:
		block := c.blocks[u.block.Addr]
		for _, k := range block.keyed {
			old := k.Instance.Env()
			old.Self = k.Instance.Whole()
			visit(old, eval.Env{Scope: c.edited, Key: eval.String(k.Key.Text()).With(k.Sampled), Each: block.forEach.Attr(k.Key.Text()), Self: old.Self})
		}
	default:
		instances := c.Scope.Expand(u.block.Addr).Instances
		if len(instances) == 0 {
			instances = []*eval.Instance{c.Scope.Phantom(u.block.Addr)}
		}
		for _, instance := range instances {
			old := instance.Env()
			old.Self = instance.Whole()
			both(old)
		}
	}
}

// argument compares an attribute in each round of the dynamic blocks around it, from the given depth on.
func (c *comparison) argument(s argument, depth int, old, edited eval.Env) bool {
	for ; depth < len(s.old.Within); depth++ {
		if !iterates(s.old, depth) {
			continue
		}
		oldRounds, _ := old.Iterate(s.old.Within[depth])
		newRounds, _ := edited.Iterate(s.edited.Within[depth])
		// If the rounds differ, the comparison of the block's own for_each says so.
		for i := range min(len(oldRounds), len(newRounds)) {
			if !c.argument(s, depth+1, oldRounds[i], newRounds[i]) {
				return false
			}
		}
		return true
	}
	before := old.Eval(compared(s.context, s.old.Expr))
	if before.Failed() {
		return true
	}
	after := edited.Eval(compared(s.context, s.edited.Expr))
	if eval.Same(before, after) || c.restsOnExcused(s.edited.Expr) {
		return true
	}
	c.refute(s.concerns, s.old.SrcRange, "%s would have another value %s%s", s.old.Name, c.Name, because(after))
	return false
}

func iterates(s syntax.Argument, depth int) bool {
	own := depth == len(s.Within)-1 && s.Name == "for_each"
	return syntax.Iterator(s.Within[depth]) != "" && !own
}

// compared is what has a value: not a provider, nor a whole block in replace_triggered_by, which stands for any change.
func compared(context config.Context, e syntax.Expr) syntax.Expr {
	switch context {
	case config.ProviderKey:
		return hclgen.Tuple(context.Values(e)...)
	case config.OwnKey:
		return hclgen.Tuple(slices.DeleteFunc(slices.Clone(syntax.Children(e)), func(e syntax.Expr) bool { return config.ExactRef(e).Kind == config.ToBlock })...)
	default:
		return e
	}
}
