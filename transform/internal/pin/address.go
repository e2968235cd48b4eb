package pin

import (
	"slices"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// An address, a port or a device that is picked from a longer list is pinned by its value, but serves one item as a number does.
// A new item may pick by its position only what no pin holds.

// picksOwnAddresses reports whether a reader picks from addresses, none of which two items have.
func (t *table) picksOwnAddresses(r *reader) bool {
	if r.Route != flow.Pick || r.Key == nil || r.options == nil || r.isKey || r.byPosition {
		return false
	}
	for choices := range r.ByScope() {
		env := choices[0].Env
		chosen := t.held(env.Scope).Items()
		if len(chosen) == 0 {
			chosen = flow.Values(choices, r.live)
		}
		if !r.IsStock(r.optionsIn(env)) || !flow.AreDistinct(chosen) {
			return false
		}
	}
	return true
}

// giveAddresses gives the first free address to each new item whose own is taken. If there is none, the list wraps as it did before.
func (t *table) giveAddresses() {
	for _, scope := range t.scopes {
		entries, taken := t.byScope[scope], flow.Hashes(t.held(scope).Items())
		for _, e := range entries {
			taken[e.value.Hash()] = taken[e.value.Hash()] || e.exists
		}
		options := t.readers[0].optionsIn(entries[0].Env).Items()
		for _, e := range entries {
			if !e.exists && taken[e.value.Hash()] {
				if free := slices.IndexFunc(options, func(option *eval.Value) bool { return !taken[option.Hash()] }); free >= 0 {
					e.value, e.departs = options[free], true
				}
			}
			taken[e.value.Hash()] = true
		}
	}
}
