package rewrite

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// The general form of a block that has a count.

// localID says what a local is for: a role, in a family, under some guards.
type localID struct {
	family       *shape.Family
	role, guards string
}

// local finds a local, or makes it. define runs once the local exists, since its value may lead back to it.
func (r *rewriter) local(t *target, role, guards string, names rule.Names, define func(*rule.Local)) *rule.Local {
	id := localID{t.family, role, guards}
	if r.locals[id] == nil {
		r.locals[id] = r.draft.Add(&rule.Local{Block: &t.Block, Names: names})
		define(r.locals[id])
	}
	return r.locals[id]
}

// prepare gives a target its locals and conditions. It does nothing the second time.
func (r *rewriter) prepare(t *target) {
	if t.instances != nil {
		return
	}
	t.instances = r.draft.Add(&rule.Local{Block: &t.Block, Names: rule.InstancesNames(&t.Block), Inline: true, Instances: true})
	bound := map[string]cty.Type{shape.Item: t.Source.ElementType(r.Module)}
	t.KeyIsText = shape.TypeOf(r.Module, t.Key, bound) == cty.String
	t.Key = t.keyFor(t.Key)
	if leader := r.leaderOf(t); leader != nil {
		r.prepare(leader)
		t.Follows = &leader.Block
	}
	if t.Loop != nil {
		r.prepareLoop(t)
		return
	}
	t.Key = r.referring(t.Key, nil, nil)
	guards, shared := r.guardsOf(t).And(t.Source.Guards), r.sharedGuards(t).And(t.Source.Guards)
	t.Condition, t.Own, t.SharedCondition = r.condition(guards), r.condition(t.Guards.Own()), r.condition(shared)
	t.Items = r.items(t, shared.ID(), t.Source.Items)
	if t.Source.AnyOrder != nil {
		t.AnyOrder = r.referring(t.Source.AnyOrder, nil, nil)
	}
	if t.Source.ByKey != nil && t.frozen.Name == "" {
		t.ByKey = r.referring(t.Source.ByKey, nil, nil)
	}
	t.SharedKeys = r.keys(t, shared, rule.KeysNames(&t.Block, t.SharedCondition), rule.Keys{Condition: t.SharedCondition, Items: t.Items, Key: t.Key}, t.KeyIsText)
	narrower := rule.Keys{Condition: r.condition(guards.Beyond(shared)), Items: t.SharedKeys, Key: hclgen.Name(shape.Item)}
	t.Keys = r.keys(t, guards, rule.KeysNames(&t.Block, narrower.Condition), narrower, true)
	t.Index = hclgen.Name("each", "value", "index")
	t.Item = hclgen.Index(t.Items.Reference(), t.Index)
	keys := t.Keys
	if t.Follows != nil && len(t.Guards.Own()) == 0 {
		// It has the very keys of its leader, with no need to ask whether that has instances.
		if keys = t.Follows.Keys; r.readsLeader(t) {
			t.Keys, t.Condition = keys, t.Follows.Condition
		}
	}
	t.instances.Value = t.Listed(hclgen.Loop{Item: "key", In: keys.Reference()}.List(func(_, key hclgen.Expr) hclgen.Expr { return t.Instance(key) }))
}

// keyFor is the key of the item with a name.
func (t *target) keyFor(name hclgen.Expr) hclgen.Expr {
	if t.frozen.Name == "" {
		return name
	}
	return hclgen.Call("lookup", hclgen.Declared(t.frozen), name, name)
}

func (r *rewriter) items(t *target, id string, list hclgen.Expr) *rule.Local {
	return r.local(t, "items", id, rule.ItemsNames(&t.Block), func(l *rule.Local) { l.Inline, l.Value = true, r.referring(list, nil, nil) })
}

// keys lists keys as strings.
func (r *rewriter) keys(t *target, guards shape.Guards, names rule.Names, keys rule.Keys, isText bool) *rule.Local {
	return r.local(t, "keys", guards.ID(), names, func(l *rule.Local) {
		list := keys.Items.Reference()
		if !isText || !syntax.Is(keys.Key, shape.Item) {
			list = hclgen.Loop{Item: t.Variable(), In: list}.List(func(i, item hclgen.Expr) hclgen.Expr {
				if isText {
					return shape.KeyOf(keys.Key, item, i)
				}
				return hclgen.Call("tostring", shape.KeyOf(keys.Key, item, i))
			})
		}
		l.Keys, l.Value = &keys, keys.Condition.Choose(list, hclgen.Tuple())
	})
}

// guardsOf are a target's guards. One that counts another block's instances must go on waiting for that block.
func (r *rewriter) guardsOf(t *target) shape.Guards {
	if t.Leader != nil && len(t.Guards.Own()) == len(t.Guards) && !r.readsLeader(t) {
		return t.Guards.And(shape.HasInstances(hclgen.Reference(t.Leader.Addr)))
	}
	return t.Guards
}

func (r *rewriter) readsLeader(t *target) bool {
	var values []syntax.Expr
	for _, argument := range t.InstanceArguments() {
		values = append(values, argument.Expr)
	}
	return slices.Contains(r.Module.Reach(values...), config.BlockRef(t.Leader.Addr))
}

// sharedGuards are the fewest that a member of t's family has, among those that t's own imply.
// Where the members have none in common, none are needed if the original evaluated the source in any case.
func (r *rewriter) sharedGuards(t *target) shape.Guards {
	fewest := r.fewestGuards(t)
	differs := func(other *target) bool { return other.Loop == nil && r.fewestGuards(other).ID() != fewest.ID() }
	isVariable := config.ExactRef(t.Source.Written).Kind == config.ToVariable && t.Source.Items == t.Source.Written
	if t.Source.Evaluated && !isVariable && t.Source.Fields == nil && slices.ContainsFunc(r.families[t.family], differs) {
		return nil
	}
	return fewest
}

func (r *rewriter) fewestGuards(t *target) shape.Guards {
	if leader := r.leaderOf(t); leader != nil && leader.Loop == nil {
		return r.fewestGuards(leader)
	}
	fewest := t.Guards
	for _, other := range r.families[t.family] {
		if other.Loop == nil && len(other.Guards) < len(fewest) && other.Guards.Within(t.Guards) {
			fewest = other.Guards
		}
	}
	return fewest
}

func (r *rewriter) condition(guards shape.Guards) rule.Condition {
	if len(guards) == 0 {
		return rule.Condition{}
	}
	var some, all bool
	for _, guard := range guards {
		inSome, inAll := r.Secret(guard.Expr)
		some, all = some || inSome, all || inAll
	}
	test := r.referring(guards.Condition(), nil, nil)
	switch {
	case all:
		test = hclgen.Call("nonsensitive", test)
	case some:
		// Older engines refuse nonsensitive() on what is not sensitive.
		test = hclgen.Call("nonsensitive", hclgen.Call("sensitive", test))
	case len(guards) == 1 && guards[0].Negated:
		return rule.Condition{Test: r.referring(guards[0].Expr, nil, nil), Negated: true}
	}
	return rule.Condition{Test: test}
}

// countedForEach replaces a count.
func (t *target) countedForEach() hclgen.Expr {
	return hclgen.Loop{Item: "key", In: t.Keys.Reference()}.Map(func(i, key hclgen.Expr) (hclgen.Expr, hclgen.Expr) { return key, rule.Entry(i) })
}
