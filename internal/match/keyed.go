package match

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// rekeysOf describes the repeated blocks of a configuration that already has its new keys.
// Their item is an object with each.key and each.value, and those over one source are a family.
func rekeysOf(root *config.Tree) map[*config.Block]*Rekey {
	rekeys := map[*config.Block]*Rekey{}
	for t := range root.All() {
		var members []*Rekey
		families := map[config.Ref]*Rekey{}
		for _, block := range t.Module.Ordered {
			if block.Repeat() == nil || block.Addr.Mode == addr.Ephemeral || rekeys[block] != nil {
				continue
			}
			rekey := &Rekey{Family: len(rekeys)}
			if block.Count == nil {
				rekey.Probe, rekey.KeyOf = probeEach, keyOfEach(block)
			}
			rekeys[block], members = rekey, append(members, rekey)
			for _, ref := range append(t.Module.Reach(block.Repeat().Expr), config.BlockRef(block.Addr)) {
				if earlier := families[ref]; earlier != nil {
					unite(members, earlier.Family, rekey.Family)
				}
				families[ref] = rekey
			}
		}
	}
	return rekeys
}

func unite(members []*Rekey, family, other int) {
	for _, member := range members {
		if member.Family == other {
			member.Family = family
		}
	}
}

func probeEach(scope *eval.Scope, v *eval.Value) (eval.Env, bool) {
	return eval.Env{Scope: scope, Key: v.Attr("key"), Each: v.Attr("value")}, true
}

// keyOfEach reads the key from each.key, or from the part of each.value that is the key in every declared instance.
func keyOfEach(block *config.Block) func(*eval.Scope, *eval.Value) (addr.Key, bool) {
	return func(scope *eval.Scope, v *eval.Value) (addr.Key, bool) {
		if text, ok := v.Attr("key").Text(); ok {
			return addr.StringKey(text), true
		}
		value := v.Attr("value")
		readers := []func(*eval.Value) *eval.Value{func(v *eval.Value) *eval.Value { return v }}
		for _, name := range value.Keys() {
			readers = append(readers, func(v *eval.Value) *eval.Value { return v.Attr(name) })
		}
		instances := scope.Expand(block.Addr).Instances
		instances = instances[:min(len(instances), 16)]
		for _, read := range readers {
			differs := func(instance *eval.Instance) bool {
				text, ok := read(instance.Env().Each).Text()
				return !ok || text != instance.Key.Text()
			}
			if text, ok := read(value).Text(); ok && len(instances) > 0 && !slices.ContainsFunc(instances, differs) {
				return addr.StringKey(text), true
			}
		}
		return addr.Key{}, false
	}
}

// keepApplied pairs the objects that have a declared key in state itself. One that a moved
// block would bring there has yet to show that it belongs.
func (g *group) keepApplied() {
	for _, o := range g.objects {
		// Under count, an object past the end is not to be given another key: the list has shrunk.
		if _, counted := o.key.Int(); counted && g.block.Count != nil && g.instanceAt[o.key] == nil {
			o.ownKey = o.key
		}
	}
	for _, inst := range g.instances {
		if o := g.atAddress(inst.key); o != nil && !g.vouchedFor(o) {
			g.pair(inst, o)
		}
	}
}

// vouchedFor reports whether a moved block that is not applied yet names the instance of an object.
func (g *group) vouchedFor(o *object) bool {
	return g.m.Keyed && o.node.MovedBy != nil && o.node.MovedBy.Rekeys()
}

// pairRenamed trusts a moved block from one name to another, as long as it keeps the object. Unlike a position, a name does not go stale.
func (t *table) pairRenamed() {
	for _, inst := range t.g.instances {
		o := t.g.atAddress(inst.key)
		if o == nil || !o.free() || inst.object != nil || !t.g.vouchedFor(o) || IsPosition(o.node.MovedFrom) || IsPosition(o.key) {
			continue
		}
		if !slices.ContainsFunc(t.rows[inst.index].claims, func(c claim) bool { return c.origin&ofItem != 0 && !c.inPlace && !c.at.soft && t.denies(o, c) }) {
			t.g.pair(inst, o)
		}
	}
}

// keepNames takes the objects that have a name for a key out of the weaker steps. One whose
// name is gone may be a removed item that looks like a new one, which Relocate is stricter about.
func (t *table) keepNames() {
	for _, o := range t.g.objects {
		if t.g.m.Keyed && t.g.block.ForEach != nil && o.free() && !t.g.isAtPosition(o) && !t.g.vouchedFor(o) && !t.g.unloaded() {
			t.g.assign(o, o.key)
		}
	}
}

// pairSingle pairs the only instance of a block with its only object.
func (t *table) pairSingle() {
	g := t.g
	if !g.m.Keyed || len(g.instances) != 1 || len(g.objects) != 1 {
		return
	}
	if inst, o := g.instances[0], g.objects[0]; o.free() && g.isAtPosition(o) && !t.contradicts(inst, o, ofItem) {
		g.pair(inst, o)
	}
}

// FrozenPrefix starts the name of a table that gives older items their numbers as keys.
const FrozenPrefix = "frozen_"

func (g *group) isFrozen(scope *eval.Scope) bool {
	module := g.module.tree.Module
	for block, seen := g.block, map[*config.Block]bool{}; block != nil && block.ForEach != nil && !seen[block]; {
		seen[block] = true
		refs := module.Reach(block.ForEach.Expr)
		if slices.ContainsFunc(refs, func(ref config.Ref) bool {
			return strings.HasPrefix(ref.Name, FrozenPrefix) && scope.Value(ref).Len() > 0
		}) {
			return true
		}
		// It may have the keys of another block.
		if at := slices.IndexFunc(refs, func(ref config.Ref) bool { return ref.Kind == config.ToBlock }); at >= 0 {
			block = module.Blocks[refs[at].Block]
		}
	}
	return false
}

// isKeyedByNumbers reports whether the numerals in state are such as ports: one is declared, and they do not start as positions do.
func (g *group) isKeyedByNumbers() bool {
	return g.objectAt[addr.StringKey("0")] == nil && g.objectAt[addr.StringKey("1")] == nil &&
		slices.ContainsFunc(g.objects, func(o *object) bool { return IsPosition(o.key) && o.node.MovedBy == nil && g.instanceAt[o.key] != nil })
}

func (g *group) isAtPosition(o *object) bool {
	return IsPosition(o.key) && (!g.numeralsAreNames || !o.key.IsString())
}

// IsPosition reports whether a key is absent, a number or a numeral.
func IsPosition(key addr.Key) bool {
	return !key.IsString() || number.FindString(key.Text()) == key.Text() && key.Text() != ""
}
