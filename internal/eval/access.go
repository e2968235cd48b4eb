package eval

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Field reads an attribute or a map element, and reports whether there can be one of that name.
func (v *Value) Field(name string) (*Value, bool) {
	switch {
	case v.IsMapping():
		if i, ok := v.find(name); ok {
			return v.At(i), true
		}
		if v.Has(Sampled) {
			return v.hand(Sample(v.text + "-" + name)), true
		}
	case v.kind == Whole:
		if field := v.instance.attribute(name); field != nil {
			return v.hand(field), true
		}
	case v.isChoice():
		return v.choose(func(option *Value) *Value { return option.Attr(name) }), true
	case v.kind == Symbol:
		return symbol(OpGet, v, String(name)), true
	case v.isElastic():
		return v.hand(sampleField(v.text, name)), true
	case v.kind == Failure:
		return v, true
	}
	return nil, false
}

var (
	noAttribute = fail("an attribute or key does not exist")
	badIndex    = fail("an index is invalid")
)

// Attr is v.name.
func (v *Value) Attr(name string) *Value {
	if field, ok := v.Field(name); ok {
		return field
	}
	return noAttribute
}

// Index is v[key]. An element does not become Positional by being read at a position.
func (v *Value) Index(key *Value) *Value {
	if failure := firstFailure(v, key); failure != nil {
		return failure
	}
	if v.kind == Null || v.kind == Set || v.kind == Primitive && !v.isElastic() || key.kind != Primitive && key.kind != Symbol {
		return badIndex
	}
	if key.kind == Symbol {
		return v.indexBySymbol(key, "index")
	}
	var element *Value
	switch {
	case v.IsSequence():
		i, ok := key.Int()
		if !ok && key.Has(Sampled) {
			return v.indexBySymbol(key, "index")
		}
		if !ok || i < 0 || i >= len(v.items) {
			return badIndex
		}
		element = v.At(i)
	case v.isChoice():
		element = v.choose(func(option *Value) *Value { return option.Index(key) })
	default:
		name, _ := key.Text()
		if element = v.Attr(name); element == noAttribute && key.Has(Sampled) && v.isTable() {
			element = symbol(OpGet, v, key)
		}
	}
	return element.With(key.flags & marks)
}

// isTable reports whether a mapping is data, in which a made-up key could as well have had an entry.
func (v *Value) isTable() bool { return v.Len() > 0 && v.items[0].kind != Whole }

// indexBySymbol keeps the options apart from the way of counting: element() wraps, and an index does not.
func (v *Value) indexBySymbol(key *Value, counting string) *Value {
	switch {
	case key.isChoice() && v.kind != Symbol && counting == "index":
		return key.choose(v.Index)
	case (v.IsSequence() || v.IsMapping() && !v.Has(Sampled)) && v.Len() == 0:
		return badIndex
	case v.IsSequence():
		return choice(key, String(counting), v.Items())
	case counting == "index" && v.IsMapping() && v.Len() > 0 && v.Has(PositionalKeys):
		return v.byPosition(key)
	case counting == "index":
		return symbol(OpGet, v, key)
	}
	return symbol(counting, v, key)
}

// byPosition picks from a map whose keys are "0", "1" and so on as from a list.
func (v *Value) byPosition(key *Value) *Value {
	options := make([]*Value, v.Len())
	for i := range options {
		var ok bool
		if options[i], ok = v.Field(strconv.Itoa(i)); !ok {
			return choice(key, String(strings.Join(v.Keys(), "\x00")), v.Items())
		}
	}
	return choice(key, String("index"), options)
}

func (v *Value) traverse(steps hcl.Traversal) *Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = v.Attr(step.Name)
		case hcl.TraverseIndex:
			v = v.Index(FromCty(step.Key))
		default:
			return badIndex
		}
	}
	return v
}

// spread turns what stands for a collection into one, where its elements can be listed.
func (v *Value) spread() *Value {
	switch {
	case v.kind == Whole:
		if outputs := v.instance.outputs(); outputs != nil {
			return v.hand(outputs)
		}
	case v.isElastic():
		return v.hand(SampleOf(cty.List(cty.DynamicPseudoType), v.text))
	}
	return v
}

// Entry is the key and the element that a for expression sees at step i of a collection.
func (v *Value) Entry(i int) (key, element *Value) {
	element = v.At(i)
	switch {
	case v.kind == Set:
		return element, element
	case v.IsMapping() && v.Has(PositionalKeys):
		key = String(v.shared.keys[i]).With(Positional)
	case v.IsMapping():
		key = String(v.shared.keys[i])
	case v.Has(numbered):
		key = Int(i).With(element.flags & Positional)
	default:
		key = Int(i).With(Positional)
	}
	return key.With(v.flags & marks), element
}
