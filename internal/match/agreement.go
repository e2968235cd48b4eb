package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
)

// An object that has all of an instance's arguments is that instance's, whatever cleverer evidence says.

// pairUnedited pairs by position where every object agrees with the instance there, and the
// items' own arguments would have shown it if any two had changed places.
func (t *table) pairUnedited() {
	if t.g.pairs > 0 || t.g.m.Keyed || !t.still() || slices.ContainsFunc(t.g.mates(), func(m mate) bool { return m.shifted }) {
		return
	}
	seen := make(map[uint64]bool, len(t.g.slots))
	for _, s := range t.g.slots {
		var sum uint64
		for _, c := range t.rows[s.index].claims {
			if c.origin&ofItem != 0 && !c.at.soft {
				if !t.holds(t.g.atPosition(s), c.exact) {
					return
				}
				sum += c.exact
			}
		}
		if sum == 0 || seen[sum] || !t.g.atPosition(s).free() {
			return
		}
		seen[sum] = true
	}
	for _, s := range t.g.slots {
		t.g.pair(s, t.g.atPosition(s))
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
				if len(c.objects) <= len(c.slots) && t.g.slotFor[keys[o]] == nil {
					delete(keys, o)
				}
			}
		}
	}
}
