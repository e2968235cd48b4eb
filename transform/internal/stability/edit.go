package stability

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/eval"
)

// edit is what a person does at once, to one input or to several that are kept in step.
type edit struct {
	kind    Kind
	changes []change
	field   string
	// removal takes away the item that the edit is about.
	removal *edit
	// partial is set if it leaves out a list that may be meant to stay in step.
	partial bool
}

// change gives an input another value.
type change struct {
	input
	to    *eval.Value
	items []string
}

func newEdit(kind Kind, changes ...change) *edit { return &edit{kind: kind, changes: changes} }

func (e *edit) items() []string {
	var items []string
	for _, c := range e.changes {
		items = append(items, c.items...)
	}
	return items
}

// hash is the same for edits that give the same inputs the same values.
func (e *edit) hash() uint64 {
	var hash uint64
	for _, c := range e.changes {
		hash += eval.Mix(eval.String(c.address).Hash(), c.to.Hash())
	}
	return hash
}

func (e *edit) overlaps(in input) bool {
	return slices.ContainsFunc(e.changes, func(c change) bool { return c.overlaps(in) })
}

func (e *edit) alter(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
	for _, c := range e.changes {
		if leaf == c.leaf && slices.Equal(scope.Tree.Path, c.module) {
			v = c.apply(v, c.path)
		}
	}
	return v
}

func (c change) apply(v *eval.Value, path []int) *eval.Value {
	if len(path) == 0 {
		// Another instance of the module may have another value, which this edit is not about.
		if c.value.Known() && v.Hash() != c.value.Hash() {
			return v
		}
		return c.to
	}
	parts := slices.Clone(elements(v))
	if path[0] >= len(parts) {
		return v
	}
	parts[path[0]] = c.apply(parts[path[0]], path[1:])
	return rebuilt(v, v.Keys(), parts)
}

// rebuilt is a collection, or a text with commas, with other elements.
func rebuilt(v *eval.Value, keys []string, parts []*eval.Value) *eval.Value {
	if !v.IsString() {
		return v.Rebuild(keys, parts)
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i], _ = part.Text()
	}
	return secretLike(v, eval.String(strings.Join(texts, ",")))
}

func secretLike(old, v *eval.Value) *eval.Value {
	if old.Has(eval.Secret) {
		return v.With(eval.Secret)
	}
	return v
}

func (in input) without(position int) change {
	keys := in.value.Keys()
	if keys != nil {
		keys = slices.Delete(slices.Clone(keys), position, position+1)
	}
	parts := slices.Delete(slices.Clone(elements(in.value)), position, position+1)
	return change{in, rebuilt(in.value, keys, parts), []string{in.element(position).address}}
}

// with puts an item before the one at a position. In a map, it gets a key that sorts early.
func (in input) with(item *eval.Value, position int) change {
	keys := in.value.Keys()
	at, key := in.landing(position)
	if keys != nil {
		keys = slices.Insert(slices.Clone(keys), at, key)
	}
	parts := slices.Insert(slices.Clone(elements(in.value)), at, item)
	return change{in, rebuilt(in.value, keys, parts), []string{in.element(position).address}}
}

// landing is where an element goes that is inserted before another. In a map, its new key decides.
func (in input) landing(position int) (at int, key string) {
	keys := in.value.Keys()
	if keys == nil {
		return position, ""
	}
	key = keys[position]
	for taken := true; taken; at, taken = slices.BinarySearch(keys, key) {
		key = "0" + key
	}
	return at, key
}

func (in input) exchanged(a, b int) change {
	parts := slices.Clone(elements(in.value))
	parts[a], parts[b] = parts[b], parts[a]
	return change{in, rebuilt(in.value, nil, parts), []string{in.element(a).address, in.element(b).address}}
}

func (in input) plus(step int) change {
	n, _ := in.value.Int()
	return in.setTo(eval.Int(n + step))
}

func (in input) setTo(v *eval.Value) change {
	return change{in, secretLike(in.value, v), []string{in.address}}
}

// another is a value of the same form as v, in which no string or number is one that the list holds.
func (in input) another(v *eval.Value) *eval.Value {
	taken := map[string]bool{}
	var note func(v *eval.Value)
	note = func(v *eval.Value) {
		if text, ok := v.Text(); ok {
			taken[text] = true
		}
		for _, part := range v.Parts() {
			note(part)
		}
	}
	for _, item := range elements(in.value) {
		note(item)
	}
	return unused(v, taken)
}

func unused(v *eval.Value, taken map[string]bool) *eval.Value {
	if v.Len() > 0 {
		return alter.Parts(v, func(part *eval.Value) *eval.Value { return unused(part, taken) })
	}
	if truth, _ := v.Truth(); v.IsBool() {
		return secretLike(v, eval.Bool(!truth))
	}
	if v.Kind() == eval.Symbol {
		return secretLike(v, eval.Input("a new value"))
	}
	made := v
	for text, ok := v.Text(); ok && (made == v || taken[text]); text, _ = made.Text() {
		made = successor(made)
	}
	return secretLike(v, made)
}

// successor keeps numbers and address ranges valid, since modules compute with them.
func successor(v *eval.Value) *eval.Value {
	text, _ := v.Text()
	if n, ok := v.Int(); ok {
		next := eval.Int(n + 1)
		if text, _ = next.Text(); v.IsString() {
			return eval.String(text)
		}
		return next
	}
	if prefix, err := netip.ParsePrefix(text); err == nil {
		bytes := prefix.Masked().Addr().AsSlice()
		for bit := prefix.Bits() - 1; bit >= 0; bit-- {
			mask := byte(0x80) >> (bit % 8)
			if bytes[bit/8] ^= mask; bytes[bit/8]&mask != 0 {
				next, _ := netip.AddrFromSlice(bytes)
				return eval.String(netip.PrefixFrom(next, prefix.Bits()).String())
			}
		}
	}
	return eval.String("0" + text)
}
