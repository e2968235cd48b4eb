package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
)

// DataSources serves eval.Options.Objects for the view of an empty state. It gives a data source
// the stored result that has its arguments, wherever that stands, since the list may have been
// edited since. Without such a result it gives nil. The function is not safe for concurrent use.
func DataSources(s *state.State) func(*eval.Instance) *state.Object {
	return dataSourcesBy(s, func(at addr.Path) string { return at.WithoutKeys().String() })
}

// dataSourcesAnywhere also finds the result of a data source that was renamed or went to another module.
func dataSourcesAnywhere(s *state.State) func(*eval.Instance) *state.Object {
	byBlock, byType := DataSources(s), dataSourcesBy(s, func(at addr.Path) string { return at.Last().Block.Type })
	return func(instance *eval.Instance) *state.Object {
		if result := byBlock(instance); result != nil {
			return result
		}
		return byType(instance)
	}
}

func dataSourcesBy(s *state.State, nameOf func(addr.Path) string) func(*eval.Instance) *state.Object {
	results := map[string]*stored{}
	if s != nil {
		for _, resource := range s.Resources {
			if resource.Block.Mode != addr.Data {
				continue
			}
			name := nameOf(resource.Module.Child(resource.Block, addr.Key{}))
			if results[name] == nil {
				results[name] = newStored()
			}
			for _, o := range resource.Objects {
				results[name].all = append(results[name].all, o)
				results[name].at[resource.Module.Child(resource.Block, o.Key).String()] = o
			}
		}
	}
	return func(instance *eval.Instance) *state.Object {
		if block := results[nameOf(instance.Path())]; block != nil {
			return block.find(instance)
		}
		return nil
	}
}

// stored is objects of one type, indexed by the values of their arguments.
type stored struct {
	all     []*state.Object
	at      map[string]*state.Object
	read    map[string]bool // The arguments that are indexed.
	holders map[uint64][]*state.Object
	holds   map[objectFeature]bool
}

func newStored() *stored {
	return &stored{at: map[string]*state.Object{}, read: map[string]bool{}, holders: map[uint64][]*state.Object{}, holds: map[objectFeature]bool{}}
}

type objectFeature struct {
	object  *state.Object
	feature uint64
}

func (b *stored) index(name string) {
	if b.read[name] {
		return
	}
	b.read[name] = true
	for _, o := range b.all {
		v, ok := o.Attribute(name)
		if !ok {
			continue
		}
		flatten(path{}.field(name), eval.FromCty(v), nil, func(at path, v, _ *eval.Value) {
			text, _ := v.Text()
			exact, loose := at.features(text)
			for _, feature := range []uint64{exact, loose, at.loose} {
				if text != "" && !b.holds[objectFeature{o, feature}] {
					b.holds[objectFeature{o, feature}], b.holders[feature] = true, append(b.holders[feature], o)
				}
			}
		})
	}
}

func (b *stored) find(instance *eval.Instance) *state.Object {
	var w row
	known := true
	for _, name := range instance.ArgumentNames() {
		b.index(name)
		flatten(path{}.field(name), instance.Argument(name), nil, func(at path, v, _ *eval.Value) {
			if known = known && v.Known(); b.holders[at.loose] != nil {
				w.add(at, v, nil, fromItem)
			}
		})
	}
	own := b.at[instance.Path().String()]
	if own == nil && len(b.all) == 1 && len(instance.ArgumentNames()) == 0 {
		return b.all[0]
	}
	for _, exact := range []bool{true, false} {
		if own != nil && b.bearsOut(own, w, exact) {
			return own
		}
		if !known || len(w.claims) == 0 {
			continue
		}
		rarest := b.holders[w.claims[0].feature(exact)]
		for _, c := range w.claims {
			if holders := b.holders[c.feature(exact)]; len(holders) < len(rarest) {
				rarest = holders
			}
		}
		for _, o := range rarest {
			if b.bearsOut(o, w, exact) {
				return o
			}
		}
	}
	return nil
}

func (b *stored) bearsOut(o *state.Object, w row, exact bool) bool {
	for _, c := range w.claims {
		if !b.holds[objectFeature{o, c.feature(exact)}] {
			return false
		}
	}
	return true
}
