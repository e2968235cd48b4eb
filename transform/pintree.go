package transform

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
)

// pinTree holds the pins of one family as one root passes them down: by call instance, and at the end by key.
type pinTree struct {
	positions map[addr.Key]addr.Key
	below     map[addr.Key]*pinTree
}

func (t *pinTree) child(key addr.Key) *pinTree {
	if t.below == nil {
		t.below = map[addr.Key]*pinTree{}
	}
	if t.below[key] == nil {
		t.below[key] = &pinTree{}
	}
	return t.below[key]
}

// add pins the instances of one block: keys maps their old keys to the new, and was to those in state,
// or is nil without state. A new item gets a position that is free. It returns false on a conflict.
func (t *pinTree) add(keys, was map[addr.Key]addr.Key, numbers bool) bool {
	if t.positions == nil {
		t.positions = map[addr.Key]addr.Key{}
	}
	form := func(position addr.Key) addr.Key {
		if n, err := strconv.Atoi(position.Text()); numbers && (err == nil || position.IsZero()) {
			return addr.IntKey(n)
		}
		return addr.StringKey(position.Text())
	}
	taken := map[addr.Key]bool{}
	for old, position := range was {
		if pinned, ok := t.positions[keys[old]]; ok && pinned != form(position) {
			return false
		}
		t.positions[keys[old]], taken[form(position)] = form(position), true
	}
	next := 0
	for _, old := range slices.SortedFunc(maps.Keys(keys), addr.Key.Compare) {
		position := form(old)
		if pinned, ok := t.positions[keys[old]]; ok {
			if was == nil && pinned != position {
				return false
			}
			continue
		}
		for ; taken[position]; next++ {
			position = form(addr.IntKey(next))
		}
		t.positions[keys[old]], taken[position] = position, true
	}
	return true
}

func (t *pinTree) isEmpty() bool {
	return len(t.positions) == 0 && !slices.ContainsFunc(slices.Collect(maps.Values(t.below)), func(inner *pinTree) bool { return !inner.isEmpty() })
}

func (t *pinTree) text() string {
	if t.below == nil {
		return rewrite.PinTable(t.positions)
	}
	if single := t.below[addr.Key{}]; single != nil {
		return single.text()
	}
	var text strings.Builder
	for _, key := range slices.SortedFunc(maps.Keys(t.below), addr.Key.Compare) {
		text.WriteString(addr.Quote(key.Text()) + " = " + t.below[key].text() + "\n")
	}
	return "{\n" + text.String() + "}"
}
