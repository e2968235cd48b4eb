package differential

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// item is one thing that a list holds. Each shape spells it in its own way.
type item struct {
	serial int // Unique within a scenario; the name and every other identifying field follow from it.
	size   int // The field that changes in place.
}

// data is one set of inputs.
type data struct {
	items, more []item
	on, also    bool
	limit       int // The number that takes a prefix of the list.
	// edited has other values for some inputs, by name.
	edited map[string]cty.Value
}

var plainNames = []string{
	"vega", "altair", "rigel", "deneb", "sirius", "mira", "castor", "pollux", "spica", "atlas", "hadar", "capella",
	"bellatrix", "nunki", "izar", "kochab", "zosma", "wezen", "talitha", "yildun", "jabbah", "furud", "gacrux", "electra",
}

var awkwardNames = []string{
	`say "hi"`, `back\slash`, "${not.code}", "%{if x}", "two\nlines", "tab\there", "é", "日本", "🙂", "a.b[0]", "0", "1",
	"10", "a b", " lead", "Vega", "vega", "a-b", "a", "b-a", "a/b", "null", "true", "#hash",
}

// The last serials are kept out of the main list.
const (
	mainSerials = 18
	longList    = 11 // Past ten, numerals sort differently as text.
)

func (s *scenario) name(it item) string {
	if s.awkward {
		return awkwardNames[it.serial]
	}
	return plainNames[it.serial]
}

func (s *scenario) draw(items int) data {
	d := data{on: true, also: true, limit: items}
	for _, serial := range s.Perm(mainSerials)[:items] {
		d.items = append(d.items, item{serial, 10 + s.IntN(3)})
	}
	for _, serial := range s.Perm(4)[:2] {
		d.more = append(d.more, item{mainSerials + serial, 10})
	}
	return s.arranged(d)
}

// arranged puts the items in the order that the shape gives them anyway.
func (s *scenario) arranged(d data) data {
	if s.order != nil {
		slices.SortStableFunc(d.items, s.order)
	}
	return d
}

func (s *scenario) drawData() {
	length := 4
	if s.chance(25) {
		length = longList
	}
	edit := s.choose("edit", "none", "none", "none", "remove", "insert", "swap", "resize", "remove and insert")
	if s.edited = edit != "none"; length == 4 && edit != "remove" {
		length = 3
	}
	s.applied = s.draw(length)
	if !s.edited && s.guarded && !s.needsItems && s.chance(6) {
		s.applied.on = false
		s.note("switched off today")
	}
	s.today = s.edit(s.applied, edit)

	s.other = s.draw(2 + s.IntN(3))
	switch {
	case s.chance(12):
		s.other = s.draw(longList)
	case s.needsItems:
	case s.chance(8):
		s.other = s.draw(0)
	case s.guarded:
		s.other.on = !s.chance(3)
	}
	s.other.also = !s.chance(3)
}

func (s *scenario) edit(d data, edit string) data {
	d.items = slices.Clone(d.items)
	fresh := item{size: 10}
	for slices.ContainsFunc(d.items, func(it item) bool { return it.serial == fresh.serial }) {
		fresh.serial++
	}
	at, next := s.IntN(len(d.items)), s.IntN(len(d.items)-1)
	switch edit {
	case "remove":
		d.items = slices.Delete(d.items, at, at+1)
	case "insert":
		d.items = slices.Insert(d.items, at, fresh)
	case "swap":
		d.items[next], d.items[next+1] = d.items[next+1], d.items[next]
	case "resize":
		d.items[at].size, s.resized = 99, true
	case "remove and insert":
		d.items = slices.Insert(slices.Delete(d.items, at, at+1), next, fresh)
	}
	return s.arranged(d)
}

func tuple[T any](items []T, spell func(T) cty.Value) cty.Value {
	values := make([]cty.Value, len(items))
	for i, it := range items {
		values[i] = spell(it)
	}
	return cty.TupleVal(values)
}

func number(n int) cty.Value { return cty.NumberIntVal(int64(n)) }

type fields = map[string]cty.Value
