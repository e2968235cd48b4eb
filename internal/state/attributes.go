package state

import (
	"bytes"
	"iter"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Attributes decodes every attribute into an object, which itself is never marked. Arrays are
// tuples unless the state gives their type, and sensitive values carry secret.Mark. Nothing is cached.
//
// A value is unknown in two rare cases: it has over a million parts, or it is a collection that
// is still in the flat form of Terraform 0.11.
func (o *Object) Attributes() cty.Value {
	secrets := o.secrets()
	values := map[string]cty.Value{}
	for name, text := range o.members() {
		values[string(name)] = o.decode(name, text, secrets)
	}
	return cty.ObjectVal(values)
}

// Attribute decodes one attribute as Attributes would.
func (o *Object) Attribute(name string) (cty.Value, bool) {
	var text []byte
	found := false
	for candidate, value := range o.members() {
		if string(candidate) == name {
			text, found = value, true
		}
	}
	if !found {
		return cty.NilVal, false
	}
	return o.decode([]byte(name), text, o.secrets()), true
}

// Names lists the attributes in sorted order.
func (o *Object) Names() []string {
	var names []string
	for name := range o.members() {
		names = append(names, string(name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// members yields each attribute's name and text. A flat collection has no text.
func (o *Object) members() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, text []byte) bool) {
		for name, text := range members(o.attributes) {
			if o.layout == flatLayout {
				if collection, _, dotted := bytes.Cut(name, []byte(".")); dotted {
					name, text = collection, nil
				}
			}
			if !yield(name, text) {
				return
			}
		}
	}
}

func (o *Object) decode(name, text []byte, secrets *secrets) cty.Value {
	own := secrets.child(name)
	if text == nil || tooManyValues(text) {
		return markIf(own != nil, cty.DynamicVal)
	}
	d := decoder{cursor: *newCursor(text), types: o.types, wrapped: o.layout == rawLayout}
	if o.builtIn {
		return d.value(cty.DynamicPseudoType, own)
	}
	return d.value(cty.NilType, own)
}

func tooManyValues(text []byte) bool {
	if len(text) < maxValues {
		return false
	}
	c := newCursor(text)
	c.raw()
	return c.values > maxValues
}
