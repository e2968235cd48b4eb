package state

import (
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// maxSetDepth bounds sets within sets, whose hashing takes exponential time. Deeper ones stay tuples.
const maxSetDepth = 6

// decoder turns checked JSON into values in one pass. cty's own decoder reads each level anew,
// and has no use for a value without a type.
type decoder struct {
	cursor
	types    *typeCache
	wrapped  bool // Whether dynamic values come with their type.
	setDepth int
}

// value decodes the next value. want is cty.NilType where the state gives no type. It is a hint
// only: a value that does not fit it keeps the type of its JSON.
func (d *decoder) value(want cty.Type, s *secrets) cty.Value {
	if s != nil && s.all {
		return markIf(true, d.value(want, nil))
	}
	switch d.peek() {
	case '{':
		if inner, given, ok := d.unwrap(want); ok {
			within := *d
			within.cursor = *newCursor(inner)
			return within.value(given, s)
		}
		return d.object(want, s)
	case '[':
		return d.array(want, s)
	case '"':
		return markIf(s != nil, cty.StringVal(string(unquote(d.raw()))))
	case 't', 'f':
		return markIf(s != nil, cty.BoolVal(d.raw()[0] == 't'))
	case 'n':
		if d.raw(); want == cty.NilType {
			want = cty.DynamicPseudoType
		}
		return cty.NullVal(want)
	default:
		return markIf(s != nil, number(d.raw()))
	}
}

// unwrap passes {"value": …, "type": …} and returns its parts, if that is the wrapper of a dynamic value.
//
// Ordinary blocks have these two fields too. Terraform writes a wrapper's value first and sorts
// all other names, so with the type first it takes more evidence, as after `jq -S`.
func (d *decoder) unwrap(want cty.Type) (value []byte, given cty.Type, ok bool) {
	dynamic := want == cty.DynamicPseudoType
	if !d.wrapped || want != cty.NilType && !dynamic {
		return nil, cty.NilType, false
	}
	ahead := d.cursor
	var typeText []byte
	typeFirst := false
	for ahead.enter(); ahead.next(); {
		switch name := string(ahead.name()); {
		case name == "value" && value == nil:
			value = ahead.raw()
		case name == "type" && typeText == nil:
			typeText, typeFirst = ahead.raw(), value == nil
		default:
			return nil, cty.NilType, false
		}
	}
	if value == nil || typeText == nil || typeFirst && !dynamic && typeText[0] != '[' {
		return nil, cty.NilType, false
	}
	if given, ok = d.types.parse(typeText); ok {
		d.cursor = ahead
	}
	return value, given, ok
}

func (d *decoder) object(want cty.Type, s *secrets) cty.Value {
	values := map[string]cty.Value{}
	isMap := want.IsMapType()
	for d.enter(); d.next(); {
		text := d.name()
		name, part := string(text), cty.NilType
		if want.IsMapType() {
			part = want.ElementType()
		} else if want.IsObjectType() {
			part = want.AttributeTypes()[name]
		}
		value := d.value(part, s.child(text))
		values[name] = value
		isMap = isMap && value.Type().Equals(part)
	}
	switch {
	case !isMap:
		return cty.ObjectVal(values)
	case len(values) == 0:
		return cty.MapValEmpty(want.ElementType())
	}
	return cty.MapVal(values)
}

func (d *decoder) array(want cty.Type, s *secrets) cty.Value {
	if want.IsSetType() {
		d.setDepth++
		defer func() { d.setDepth-- }()
	}
	var values []cty.Value
	collection := want.IsListType() || want.IsSetType()
	uniform, located := collection, 0
	for d.enter(); d.next(); {
		i, part := len(values), cty.NilType
		if collection {
			part = want.ElementType()
		} else if want.IsTupleType() && i < want.Length() {
			part = want.TupleElementType(i)
		}
		own := s.element(i)
		if own != nil {
			located++
		}
		values = append(values, d.value(part, own))
		uniform = uniform && values[i].Type().Equals(part)
	}
	// A path names a member of a set by its value, not its position.
	unlocated := s != nil && located < len(s.children)
	if !uniform || d.setDepth > maxSetDepth {
		return markIf(unlocated, cty.TupleVal(values))
	}
	return markIf(unlocated, collect(want, values))
}

func collect(want cty.Type, values []cty.Value) cty.Value {
	switch {
	case want.IsSetType() && len(values) == 0:
		return cty.SetValEmpty(want.ElementType())
	case want.IsSetType():
		return cty.SetVal(values)
	case len(values) == 0:
		return cty.ListValEmpty(want.ElementType())
	}
	return cty.ListVal(values)
}

func number(text []byte) cty.Value {
	const precision = 512 // As cty parses numbers, so that arithmetic agrees with Terraform's.
	if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return cty.NumberVal(new(big.Float).SetPrec(precision).SetInt64(n))
	}
	value, err := cty.ParseNumberVal(string(text))
	if err != nil {
		return cty.UnknownVal(cty.Number)
	}
	return value
}
