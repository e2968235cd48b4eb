package match

import (
	"slices"
	"sync"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/statetree"
)

// table holds the claims of a group's instances, and which objects bear each out.
type table struct {
	g     *group
	scope *eval.Scope
	rows  []row // By instance.
	// holders lists, in order, the objects that have a claimed feature, or any value at a claimed path.
	holders   map[uint64][]int32
	arguments map[addr.Block][]string
	probed    bool
	stores    *bool
}

func (g *group) tabulate(scope *eval.Scope) *table {
	if g.table != nil && g.table.scope.World() == g.m.world {
		return g.table
	}
	r := &reader{g: g, origins: map[*eval.Value]origin{}, probes: map[*config.Block]map[string]*eval.Value{}, arguments: map[addr.Block][]string{}}
	t := &table{g: g, scope: scope, rows: make([]row, len(g.instances)), holders: map[uint64][]int32{}, arguments: r.arguments}
	env := g.probe(scope, eval.Input(item))
	inside := sync.OnceValue(func() *eval.Scope { return g.probeInside(scope, env) })
	t.probed = env != nil
	x := scope.Expand(g.block.Addr)
	for i, inst := range g.instances {
		if instance := x.Instance(inst.key); instance != nil {
			t.rows[i] = r.row(instance, inside, env)
		}
	}
	t.classify(scope)
	t.index()
	g.table = t
	return t
}

func (t *table) index() {
	for i := range t.rows {
		w := &t.rows[i]
		w.claims = slices.DeleteFunc(w.claims, func(c claim) bool { return c.origin == fixed })
		for _, c := range w.claims {
			t.holders[c.exact], t.holders[c.loose], t.holders[c.at.loose] = nil, nil, nil
		}
	}
	if len(t.holders) == 0 {
		return
	}
	for _, o := range t.g.objects {
		hold := func(feature uint64) {
			if list, claimed := t.holders[feature]; claimed && (len(list) == 0 || list[len(list)-1] != int32(o.index)) {
				t.holders[feature] = append(list, int32(o.index))
			}
		}
		t.stored(o, func(at path, text string, _ *eval.Value) {
			exact, loose := at.features(text)
			hold(exact)
			hold(loose)
			hold(at.loose)
			if at == anywhere {
				// What the module puts around an input cannot be seen.
				for start, end := range spans(text) {
					_, loose := at.features(text[start:end])
					hold(loose)
				}
			}
		})
	}
	t.indexBlanks()
	// No object has anything at the path of a write-only argument, or of one that is new.
	for i := range t.rows {
		t.rows[i].claims = slices.DeleteFunc(t.rows[i].claims, func(c claim) bool {
			// Nor need an input of a module that is not installed turn up at all.
			return t.holders[c.at.loose] == nil || t.g.unloaded() && !c.carries && t.holders[c.loose] == nil
		})
	}
}

// indexBlanks lets the objects that have nothing at a path bear out the claim of an empty text there.
func (t *table) indexBlanks() {
	for _, w := range t.rows {
		for _, c := range w.claims {
			if c.text != "" || t.holders[c.exact] != nil {
				continue
			}
			for _, o := range t.g.objects {
				if !t.holds(o, c.at.loose) {
					t.holders[c.exact] = append(t.holders[c.exact], int32(o.index))
				}
			}
			t.holders[c.loose] = t.holders[c.exact]
		}
	}
}

// stored visits the values that an object has for the claimed arguments.
func (t *table) stored(o *object, visit func(at path, text string, v *eval.Value)) {
	unloaded := t.g.unloaded()
	var walk func(at path, block addr.Block, node *statetree.Node)
	walk = func(at path, block addr.Block, node *statetree.Node) {
		for inner, instances := range node.Blocks {
			within := at.field(inner.String())
			for key, child := range instances {
				if key.IsString() && !unloaded {
					visit(within.names(), key.Text(), constant)
				}
				walk(within.keyed(position(key)), inner, child)
			}
		}
		if len(node.Objects) == 0 {
			return
		}
		names := t.arguments[block]
		if unloaded {
			names = node.Objects[0].Names()
		}
		for _, name := range names {
			flatten(at.field(name), attribute(node, name), nil, func(at path, v, _ *eval.Value) {
				if unloaded {
					at = anywhere
				}
				if text, ok := v.Text(); ok && text != "" {
					visit(at, text, v)
				}
			})
		}
	}
	walk(path{}, t.g.block.Addr, o.node)
}

var absent = eval.Mapping(eval.Object, nil)

func attribute(node *statetree.Node, name string) *eval.Value {
	if v, ok := node.Objects[0].Attribute(name); ok {
		return eval.FromCty(v)
	}
	return absent
}

func (t *table) holds(o *object, feature uint64) bool {
	_, found := slices.BinarySearch(t.holders[feature], int32(o.index))
	return found
}

// denies reports whether an object has another value where a claim has one.
func (t *table) denies(o *object, c claim) bool {
	return !t.holds(o, c.loose) && t.holds(o, c.at.loose)
}

// contradicts reports whether an object denies a claim of one of the origins, tags and descriptions aside.
func (t *table) contradicts(inst *instance, o *object, origins origin) bool {
	return slices.ContainsFunc(t.rows[inst.index].claims, func(c claim) bool {
		return c.origin&origins != 0 && !c.at.soft && t.denies(o, c)
	})
}

// still reports whether each instance has an object at its position that denies none of its claims, and no other is left.
func (t *table) still() bool {
	return len(t.g.instances) == len(t.g.objects) && !slices.ContainsFunc(t.g.instances, func(inst *instance) bool {
		o := t.g.atPosition(inst)
		return o == nil || slices.ContainsFunc(t.rows[inst.index].claims, func(c claim) bool { return t.denies(o, c) })
	})
}

// keyStored reports whether any object bears out a claim that carries a key.
func (t *table) keyStored() bool {
	if t.stores == nil {
		t.stores = new(slices.ContainsFunc(t.rows, func(w row) bool {
			return slices.ContainsFunc(w.claims, func(c claim) bool {
				return c.origin == fromKey && !c.at.soft && c.text != "" && t.holders[c.loose] != nil
			})
		}))
	}
	return *t.stores
}
