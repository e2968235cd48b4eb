package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// pairByIgnored asks the arguments under ignore_changes, when nothing else tells the objects apart. They may be
// those of an item that is long gone, so they rule no pair out; but an object that has an item's values is that item's.
func (t *table) pairByIgnored() {
	g, x := t.g, t.scope.Expand(t.g.block.Addr)
	if g.complete() || len(x.Instances) == 0 || g.block.Addr.Mode == addr.Module {
		return
	}
	names := slices.DeleteFunc(x.Instances[0].ArgumentNames(), func(name string) bool {
		_, ignored := g.block.Ignores(name)
		return !ignored || !repeats(g.block.Body, name)
	})
	claimants, holders := map[uint64][]*instance{}, map[uint64][]*object{}
	for _, name := range names {
		for _, inst := range g.instances {
			if instance := x.Instance(inst.key); instance != nil {
				eachFeature(name, instance.Argument(name), func(f uint64) { claimants[f] = append(claimants[f], inst) })
			}
		}
		for _, o := range g.objects {
			eachFeature(name, attribute(o.node, name), func(f uint64) { holders[f] = append(holders[f], o) })
		}
	}
	pointed := map[*instance]*class{}
	for feature, instances := range claimants {
		objects := holders[feature]
		if len(instances) != 1 || len(objects) != 1 || instances[0].object != nil || !objects[0].free() || t.contradicts(instances[0], objects[0], ofItem) {
			continue
		}
		if pointed[instances[0]] == nil {
			pointed[instances[0]] = &class{instances: instances}
		}
		if c := pointed[instances[0]]; !slices.Contains(c.objects, objects[0]) {
			c.objects = append(c.objects, objects[0])
		}
	}
	var classes []*class
	for _, inst := range g.instances {
		if pointed[inst] != nil {
			classes = append(classes, pointed[inst])
		}
	}
	before := g.pairs
	t.pairClasses(classes, false)
	// With no item left over, the remaining objects cannot be items that were renamed without effect.
	if g.pairs > before && g.pairs == len(g.instances) {
		g.ignoredHold, g.recovered = true, nil
	}
}

// eachFeature leaves out what comes from the position, which fits whoever stands there.
func eachFeature(argument string, v *eval.Value, visit func(feature uint64)) {
	flatten(path{}.field(argument), v, nil, func(at path, v, _ *eval.Value) {
		if text, ok := v.Text(); ok && text != "" && !v.Has(eval.Positional) {
			exact, _ := at.features(text)
			visit(exact)
		}
	})
}
