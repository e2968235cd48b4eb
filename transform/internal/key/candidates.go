package key

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// candidates lists the keys worth trying, best first.
func (all *items) candidates() []candidate {
	some := all.some()
	switch {
	case all.source.Form == detect.MapKeys:
		return []candidate{{text: Item, reason: "the keys of a map are unique by construction"}}
	case all.source.Form == detect.Rounds:
		return []candidate{{text: Item, reason: "the list repeats its items, so each has the number of its repetition after it"}}
	case len(some) == 0:
		return nil
	case all.areScalars(some):
		if all.repeatsItems() || all.isDecoration() || all.presumedComputed(all.source.Noun) {
			return nil
		}
		return []candidate{{text: Item, reason: "each item is a single value, which names it", parts: []string{""}}}
	}
	if all.source.Form == detect.Rows {
		return all.rows(some)
	}
	var found []candidate
	if parts := all.byConstruction(some); len(parts) > 0 {
		found = append(found, all.compose(parts, "unique by construction, from the loops that build the list"))
	}
	if parts := all.members(some, ""); len(parts) > 0 {
		found = append(found, all.compose(parts, "the members of each combination identify it"))
	}
	for _, parts := range all.naming(some, "") {
		reason := "it names the item"
		if slices.ContainsFunc(all.reads.of(parts[0].path), func(r read) bool { return r.fallback == noValue }) && parts[0].fallback == "" {
			reason += "; from now on every item must have it"
		}
		if len(all.reads) > 0 && len(all.reads.of(""))+len(all.reads.of(parts[0].path)) == 0 {
			reason += "; no argument reads it, so state cannot confirm it"
		}
		found = append(found, all.compose(parts, reason))
	}
	for _, parts := range all.identity(some) {
		found = append(found, all.compose(parts, "no one field names the item; these are the fields that identify the object"))
	}
	return found
}

// areScalars tells from the reads what a made-up item of unknown type is.
func (all *items) areScalars(some []*eval.Value) bool {
	return !slices.ContainsFunc(some, func(item *eval.Value) bool {
		if item.Kind() == eval.Symbol || item.Has(eval.Sampled) && item.IsString() {
			return len(all.reads.fields()) > 0
		}
		return item.Kind() != eval.Primitive && item.Kind() != eval.Null
	})
}

// presumedComputed goes by its name whether an input holds ids, where no caller shows what it holds.
func (all *items) presumedComputed(name string) bool {
	return computedList.MatchString(name) && (name != "id" || name == all.source.Noun) && all.guessed() && slices.ContainsFunc(all.Module.Reach(all.source.Expressions()...), func(ref config.Ref) bool { return ref.Kind == config.ToVariable })
}

// part is one component of a key.
type part struct {
	path string // From the item, such as ".name"; or from base, if that is set.
	base string
	// fallback is the literal that stands in where it is missing, such as "null"; it is "" if it cannot be.
	fallback string
	values   []*eval.Value // In some items; null where it is missing.
}

func newPart(path string, values []*eval.Value) part { return part{path: path, values: values} }

// text reads the part.
func (p part) text() string {
	if p.fallback == "" {
		return p.bare()
	}
	return "try(" + p.bare() + ", " + p.fallback + ")"
}

func (p part) bare() string { return cmp.Or(p.base, Item) + p.path }

// field reads one field of values, which are found at a path from the item.
func field(values []*eval.Value, path, name string) part {
	fields := make([]*eval.Value, len(values))
	for i, v := range values {
		if fields[i] = v.Attr(name); fields[i].Failed() {
			fields[i] = eval.NullValue()
		}
	}
	return newPart(path+syntax.Field(name), fields)
}

func (p part) all(test func(*eval.Value) bool) bool {
	return !slices.ContainsFunc(p.values, func(v *eval.Value) bool { return !test(v) })
}

func (p part) scalar() bool {
	return p.all(func(v *eval.Value) bool { return v.Kind() == eval.Primitive })
}

// usable reports whether a key may be made of the part.
func (p part) usable() bool {
	return p.all(func(v *eval.Value) bool { return v.Known() && !v.Holds(eval.Secret|eval.Positional) })
}

// members gives a part for each element of a tuple, or for each factor of a product.
func (all *items) members(values []*eval.Value, path string) []part {
	var elements []part
	switch {
	case all.source.Form == detect.Product && path == "":
		for _, factor := range all.source.Parts {
			elements = append(elements, field(values, path, factor.Noun))
		}
	case !slices.ContainsFunc(values, func(v *eval.Value) bool { return !v.IsSequence() || v.Len() != values[0].Len() }):
		for i := range values[0].Len() {
			column := make([]*eval.Value, len(values))
			for j, v := range values {
				column[j] = v.At(i)
			}
			elements = append(elements, newPart(path+"["+strconv.Itoa(i)+"]", column))
		}
	}
	var parts []part
	for _, element := range elements {
		named := all.identify(element)
		if named == nil {
			return nil
		}
		parts = append(parts, named...)
	}
	return parts
}

// identify is the part itself if it is a single value, or else what names it.
func (all *items) identify(p part) []part {
	if p.scalar() || p.values[0].Kind() == eval.Symbol {
		return []part{p}
	}
	if p.all((*eval.Value).IsMapping) {
		return all.within(p)
	}
	if named := all.naming(p.values, p.path); len(named) > 0 {
		return named[0]
	}
	return all.members(p.values, p.path)
}

// rows keys lists that are read side by side by those of them that can identify an object.
func (all *items) rows(some []*eval.Value) []candidate {
	var parts []part
	for _, list := range all.source.Parts {
		column := field(some, "", list.Noun)
		reads := all.reads.of(column.path)
		if mutable.MatchString(list.Noun) || len(reads) > 0 && !slices.ContainsFunc(reads, read.identifies) || all.isSecret(column.path) {
			continue
		}
		parts = append(parts, slices.DeleteFunc(all.identify(column), func(p part) bool { return !p.usable() })...)
	}
	if len(parts) == 0 {
		return nil
	}
	return []candidate{all.compose(parts, "the lists are read side by side, and the first alone does not tell the objects apart")}
}

// isDecoration reports whether a list that stands in for the counted one feeds only what changes in place.
func (all *items) isDecoration() bool {
	return all.source != all.Family.Sources[0] && len(all.reads) > 0 && !slices.ContainsFunc(all.reads, read.identifies)
}
