package match

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/statetree"
)

// recovery reads items back from objects, by comparing the block's arguments for a symbolic item with the stored values.
type recovery struct {
	g      *group
	scope  *eval.Scope
	env    *eval.Env
	inside *eval.Scope
	owners owners
	probes map[*config.Block]map[string]*eval.Value
	// markers is set in the recovery that is tried where symbols give no key, which is marked.
	markers *markers
	marked  *recovery
}

func (g *group) recovery(scope *eval.Scope) *recovery {
	r := &recovery{g: g, scope: scope, owners: owners{}, probes: map[*config.Block]map[string]*eval.Value{}}
	if g.rekey.KeyOf != nil {
		r.env = g.probe(scope, eval.Input(item))
		r.inside = g.probeInside(scope, r.env)
	}
	return r
}

// key is that of the item that an object was made from, or zero. Tags count only if soft is set.
func (r *recovery) key(o *object, soft bool) addr.Key {
	return r.firstKey(func(r *recovery) *eval.Value { return r.item(o, soft) })
}

// firstKey reads an item with symbols, and if that gives no key, with markers.
func (r *recovery) firstKey(read func(*recovery) *eval.Value) addr.Key {
	if key := r.keyOf(read(r)); !key.IsZero() || r.env == nil {
		return key
	}
	if r.marked == nil {
		r.marked = &recovery{g: r.g, scope: r.scope, owners: r.owners, probes: map[*config.Block]map[string]*eval.Value{}, markers: r.g.newMarkers(r.scope, r.env)}
		if item := r.marked.markers.item(); item != nil {
			r.marked.env = r.g.probe(r.scope, item)
			r.marked.inside = r.g.probeInside(r.scope, r.marked.env)
		}
	}
	return r.keyOf(read(r.marked))
}

func (r *recovery) keyOf(recovered *eval.Value) addr.Key {
	if recovered == nil {
		return addr.Key{}
	}
	key, ok := r.g.rekey.KeyOf(r.scope, recovered)
	if !ok || secret.Shaped(key.Text()) {
		return addr.Key{}
	}
	return key
}

// item is as much of an object's item as its attributes give, or nil.
func (r *recovery) item(o *object, soft bool) *eval.Value {
	u := &unifier{soft: soft, parentKey: r.parentKey}
	if r.inside != nil {
		r.module(u, r.inside, o.node)
	} else if r.env != nil && len(o.node.Objects) > 0 {
		r.resource(u, r.scope.Phantom(r.g.block.Addr), r.env, storedIn(o.node))
	}
	return u.item()
}

// openItem is the item of a module instance as the blocks inside need it: with a symbol for each field that is not recovered.
func (r *recovery) openItem(o *object) *eval.Value {
	recovered, unknown := r.item(o, true), eval.Input("the item of the module")
	if recovered == nil {
		return unknown
	}
	if !recovered.IsMapping() {
		return recovered
	}
	fields := map[string]*eval.Value{}
	for name := range r.g.block.Body.Attributes {
		for _, path := range pathsRead(r.env.Argument(r.g.block.Body, name)) {
			field, _, _ := strings.Cut(strings.TrimPrefix(path, separator), separator)
			if field == "" {
				return unknown
			}
			fields[field] = unknown.Attr(field)
		}
	}
	for i, name := range recovered.Keys() {
		if recovered.At(i).Kind() == eval.Primitive {
			fields[name] = recovered.At(i)
		}
	}
	return eval.Mapping(eval.Object, fields)
}

func (r *recovery) resource(u *unifier, instance *eval.Instance, env *eval.Env, argument func(name string) *eval.Value) {
	block := instance.Block
	names := comparedArguments(instance)
	if r.g.ignoredHold {
		names = instance.ArgumentNames()
	}
	if r.probes[block] == nil {
		r.probes[block] = map[string]*eval.Value{}
		for _, name := range names {
			probe := probeArgument(env, block, name)
			if r.markers != nil {
				probe = r.markers.symbolic(probe)
			}
			if parts, _ := block.Ignores(name); parts != nil && !r.g.ignoredHold {
				probe = without(probe, parts)
			}
			r.probes[block][name] = probe
		}
	}
	for _, name := range names {
		if probe := r.probes[block][name]; !probe.Known() {
			u.field(name, probe, argument(name))
		}
	}
}

func storedIn(node *statetree.Node) func(name string) *eval.Value {
	return func(name string) *eval.Value { return attribute(node, name) }
}

func (r *recovery) module(u *unifier, scope *eval.Scope, node *statetree.Node) {
	for _, block := range scope.Tree.Module.Ordered {
		keys := node.Keys(block.Addr)
		if len(keys) == 0 {
			continue
		}
		// What comes from the item is the same in every instance, so one will do.
		phantom, first := scope.Phantom(block.Addr), node.Blocks[block.Addr][keys[0]]
		if block.Addr.Mode != addr.Module {
			r.resource(u, phantom, new(phantom.Env()), storedIn(first))
		} else if inner := phantom.Module(); inner != nil {
			r.module(u, inner, first)
		}
	}
}

// trusted reports whether the objects that are already paired give back their own keys.
// They do not where a provider stores a value in another form.
func (r *recovery) trusted(soft bool) bool {
	const samples = 16
	tried, wrong := 0, 0
	for _, inst := range r.g.instances {
		if inst.object == nil || tried == samples {
			continue
		}
		if tried++; !slices.Contains([]addr.Key{{}, inst.newKey}, r.key(inst.object, soft)) {
			wrong++
		}
	}
	return (wrong == 0 || soft && wrong*2 < tried) && r.sound(soft)
}

// pairByRecoveredKey asks the free objects for their keys. That also finds an item whose name
// is mixed with its position, and keeps a removed item from being taken for an item that drifted.
// If no object has a declared key, the provider may store keys in a form of its own, so undeclared ones wait for the family.
func (t *table) pairByRecoveredKey(undeclared bool) {
	g := t.g
	if g.complete() {
		return
	}
	keys := maps.Clone(t.recoveredKeys())
	t.dropOverruled(keys)
	if !undeclared && !t.keyStored() {
		maps.DeleteFunc(keys, func(_ *object, key addr.Key) bool { return g.instanceFor[key] == nil })
	}
	if len(keys) > 0 && g.recovery(t.scope).trusted(false) {
		g.assignUnique(keys)
	}
}

// recoveredKeys is the key that each free object gives, or zero.
func (t *table) recoveredKeys() map[*object]addr.Key {
	g := t.g
	if g.recovered != nil {
		return g.recovered
	}
	g.recovered = map[*object]addr.Key{}
	r, patterns := g.recovery(t.scope), t.patterns(false)
	for _, o := range g.objects {
		if !o.free() {
			continue
		}
		switch key := cmp.Or(r.key(o, false), t.keyByPattern(patterns, o)); {
		case !g.m.Keyed || g.instanceFor[key] != nil || !IsPosition(o.key):
			g.recovered[o] = key
		// Where each.key stands for count.index, state gives back the position.
		case g.isAtPosition(o) && key.Text() != o.key.Text():
			g.recovered[o] = key
		}
	}
	return g.recovered
}

// recoverFromTags gives a key to the objects that nothing else accounts for.
func (t *table) recoverFromTags() {
	g := t.g
	if g.complete() {
		return
	}
	r := g.recovery(t.scope)
	if !r.trusted(true) || !r.trusted(false) {
		return
	}
	keys, patterns := map[*object]addr.Key{}, t.patterns(true)
	for _, o := range g.objects {
		if o.free() {
			keys[o] = cmp.Or(r.key(o, true), t.keyByPattern(patterns, o))
		}
	}
	g.assignUnique(keys)
}

func (g *group) assignUnique(keys map[*object]addr.Key) {
	holders := map[addr.Key]int{}
	for o, key := range keys {
		if o.free() {
			holders[key]++
		}
	}
	for _, o := range g.objects {
		if key := keys[o]; o.free() && !key.IsZero() && holders[key] == 1 {
			g.assign(o, key)
		}
	}
}
