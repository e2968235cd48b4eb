package stability

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
)

// field is a part of an item, or its entry in a parallel list, with a new value.
type field struct {
	name string
	change
	// inItem is false for an entry of a parallel list.
	inItem bool
}

// fieldsOf has the fields first that are likely to change in place.
func (e *editor) fieldsOf(it item) []field {
	var fields []field
	var descend func(part input, name string)
	descend = func(part input, name string) {
		if part.value.Kind() == eval.Primitive && len(fields) < maxFields {
			fields = append(fields, field{name: name, change: change{input: part}, inItem: true})
		}
		for i, key := range part.value.Keys() {
			if inner := part.element(i); inner.secret {
				descend(inner, join(name, strconv.Itoa(i)))
			} else {
				descend(inner, join(name, key))
			}
		}
	}
	if element := it.list.element(it.position); element.value.IsMapping() || it.list.value.IsMapping() {
		descend(element, "")
	}
	slices.SortStableFunc(fields, func(a, b field) int {
		return cmp.Compare(rank(a.name), rank(b.name))
	})
	for _, list := range it.parallel {
		if entry := list.element(e.entry(it, list)); entry.value.Kind() == eval.Primitive {
			fields = append(fields, field{change: entry.setTo(list.another(entry.value))})
		}
	}
	return fields
}

func rank(field string) int {
	var names *provider.Table
	return slices.Index([]provider.Effect{provider.InPlace, provider.Unknown, provider.Replaces}, names.LikelyEffectOf("", field))
}

// changed makes up the new value of a field only when it is needed, since that reads the whole list.
func (f field) changed(it item) change {
	if f.inItem {
		return f.setTo(it.list.another(f.value))
	}
	return f.change
}

// fieldChange gives another value to the first field that some object reads. One that changes the key is a rename,
// and is passed over, unless the field is a setting or prose, and the key has another part that names the item.
func (e *editor) fieldChange(it item, fields []field) *edit {
	rekeys := func(f field) bool { return e.rekeying(newEdit(Change, f.changed(it))).gained > 0 }
	for _, f := range fields {
		changed := newEdit(Change, f.changed(it))
		keys := e.rekeying(changed)
		if !keys.ok || keys.gained > 0 && (rank(f.name) > 0 || !slices.ContainsFunc(fields, func(other field) bool { return rank(other.name) > 0 && rekeys(other) })) {
			continue
		}
		before := e.original.plan(changed)
		if before.invalid || before.touched() == 0 || keys.gained > 0 && before.destroyed() > 0 {
			continue
		}
		// What names the items of another family is renamed just the same.
		gainsKeys := func(b *blockPlan) bool { return b.created > before.of(b).created }
		if rank(f.name) == 0 && before.destroyed() == 0 || !slices.ContainsFunc(e.rewrite.plan(changed).blocks, gainsKeys) {
			return changed
		}
	}
	return nil
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}
