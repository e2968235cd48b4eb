package match

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// An object that has all of an instance's arguments is that instance's, whatever cleverer evidence says.

// pairUnedited pairs by position where every object agrees with the instance there, and the
// items' own arguments would have shown it if any two had been swapped.
func (t *table) pairUnedited() {
	if t.g.pairs > 0 || t.g.m.Keyed || !t.still() || slices.ContainsFunc(t.g.siblings(), func(m sibling) bool { return m.shifted }) {
		return
	}
	seen := make(map[uint64]bool, len(t.g.instances))
	for _, inst := range t.g.instances {
		var sum uint64
		for _, c := range t.rows[inst.index].claims {
			if c.origin&ofItem != 0 && !c.at.soft {
				if !t.holds(t.g.atPosition(inst), c.exact) {
					return
				}
				sum += c.exact
			}
		}
		if sum == 0 || seen[sum] || !t.g.atPosition(inst).free() {
			return
		}
		seen[sum] = true
	}
	for _, inst := range t.g.instances {
		t.g.pair(inst, t.g.atPosition(inst))
	}
}

// dropOverruled forgets the key read back from an object that agrees in full with an instance of another key.
// Reading back loses what an item leaves to a default, so it can name an item that never was.
func (t *table) dropOverruled(keys map[*object]addr.Key) {
	if len(keys) == 0 {
		return
	}
	for _, exact := range []bool{true, false} {
		for _, c := range t.classes(func(c claim) bool { return c.origin&(ofItem|fromBoth) != 0 && !c.at.soft }, exact, false) {
			for _, o := range c.objects {
				if len(c.objects) <= len(c.instances) && t.g.instanceFor[keys[o]] == nil {
					delete(keys, o)
				}
			}
		}
	}
}

// sound reports whether the instances that have no object yet would give back their own keys, were their arguments
// stored as they are. One that would not could be the very object that seems to be a removed item.
func (r *recovery) sound(soft bool) bool {
	x := r.scope.Expand(r.g.block.Addr)
	for _, inst := range r.g.instances {
		instance := x.Instance(inst.key)
		if inst.object != nil || instance == nil || r.env == nil {
			continue
		}
		if key := r.firstKey(func(r *recovery) *eval.Value { return r.declaredItem(instance, soft) }); !key.IsZero() && key != inst.newKey {
			return false
		}
	}
	return true
}

// declaredItem is recovery.item for an instance as it is declared.
func (r *recovery) declaredItem(instance *eval.Instance, soft bool) *eval.Value {
	u := &unifier{soft: soft, parentKey: r.parentKey}
	if r.inside != nil {
		r.declared(u, r.inside, r.g.m.draft(instance.Module(), nil))
	} else if r.env != nil {
		r.resource(u, r.scope.Phantom(r.g.block.Addr), r.env, instance.Argument)
	}
	return u.item()
}

// declared is recovery.module for a module instance as it is declared.
func (r *recovery) declared(u *unifier, probe, scope *eval.Scope) {
	for _, block := range scope.Tree.Module.Ordered {
		instances := scope.Expand(block.Addr).Instances
		if len(instances) == 0 {
			continue
		}
		phantom := probe.Phantom(block.Addr)
		if block.Addr.Mode != addr.Module {
			r.resource(u, phantom, new(phantom.Env()), instances[0].Argument)
		} else if inner := phantom.Module(); inner != nil {
			r.declared(u, inner, instances[0].Module())
		}
	}
}

// pairByKeyFields pairs by the arguments that are computed from the key's fields alone, whatever became of the others.
func (t *table) pairByKeyFields() {
	follows := map[*eval.Value]bool{}
	chosen := func(c claim) bool {
		if c.probe == nil || c.origin&ofItem == 0 || c.at.soft {
			return false
		}
		ok, known := follows[c.probe]
		if !known {
			paths := pathsRead(c.probe)
			ok = len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool {
				field, _, _ := strings.Cut(strings.TrimPrefix(path, separator), separator)
				return !slices.Contains(t.g.rekey.Fields, field)
			})
			follows[c.probe] = ok
		}
		return ok
	}
	for _, exact := range []bool{true, false} {
		t.pairClasses(t.classes(chosen, exact, false), false)
	}
}

// pairFirstTwin is for a list that had a duplicate: the item keeps the first of its objects.
func (t *table) pairFirstTwin() {
	for _, c := range t.classes(func(c claim) bool { return c.origin == fromKey && c.whole && !c.at.soft }, true, false) {
		if len(c.instances) == 1 && len(c.objects) > 1 && c.objects[0].free() && !t.g.m.Keyed {
			t.g.pair(c.instances[0], c.objects[0])
		}
	}
}
