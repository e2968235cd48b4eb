package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// FromCty converts a value. Any mark counts as Secret.
func FromCty(from cty.Value) *Value {
	if from.IsMarked() {
		unmarked, _ := from.Unmark()
		return FromCty(unmarked).With(Secret)
	}
	t := from.Type()
	switch {
	case !from.IsKnown():
		return Input("an unknown value")
	case from.IsNull():
		return &Value{kind: Null, plain: from}
	case t == cty.String:
		text := from.AsString()
		if len(text)/16 > maxWeight {
			return tooLarge
		}
		return &Value{kind: Primitive, plain: from, text: text, weight: uint32(len(text) / 16)}
	case t == cty.Number:
		if number := from.AsBigFloat(); number.IsInf() || number.MantExp(nil) > maxExponent || number.MantExp(nil) < -maxExponent {
			return tooGreat
		}
		return &Value{kind: Primitive, plain: from}
	case t == cty.Bool:
		return Bool(from.True())
	case !from.CanIterateElements():
		return Input("an unknown value")
	}
	kind := kindOf(t)
	var keys []string
	items := make([]*Value, 0, from.LengthInt())
	for key, item := range from.Elements() {
		if kind == Object || kind == Map {
			keys = append(keys, key.AsString())
		}
		items = append(items, FromCty(item))
	}
	return collection(kind, keys, items).typed(t)
}

// typed keeps the type of an empty collection, which its elements cannot tell. v is new.
func (v *Value) typed(t cty.Type) *Value {
	if v.kind != Failure && len(v.items) == 0 {
		v.shared.ctyType = t
	}
	return v
}

// like gives a new, empty collection the element type of the one that it was made from.
func (v *Value) like(source *Value) *Value {
	if v.Len() > 0 || v.kind == Tuple || v.kind == Object {
		return v
	}
	return v.typed(collectionType(v.kind, source.elementType()))
}

// elementType is that of a list, set or map, and otherwise cty.DynamicPseudoType.
func (v *Value) elementType() cty.Type {
	if t := v.Type(); t.IsCollectionType() {
		return t.ElementType()
	}
	return cty.DynamicPseudoType
}

func kindOf(t cty.Type) Kind {
	switch {
	case t.IsTupleType():
		return Tuple
	case t.IsListType():
		return List
	case t.IsSetType():
		return Set
	case t.IsObjectType():
		return Object
	case t.IsMapType():
		return Map
	}
	return Primitive
}

// Cty converts a Known value. Flags are lost, Secret included.
func (v *Value) Cty() cty.Value {
	switch {
	case v.kind == Null || v.kind == Primitive:
		return v.plain
	case !v.Known():
		return cty.DynamicVal
	case v.shared.ctyForm == cty.NilVal:
		v.shared.ctyForm = v.buildCty()
	}
	return v.shared.ctyForm
}

func (v *Value) buildCty() cty.Value {
	items := make([]cty.Value, len(v.items))
	for i, item := range v.items {
		items[i] = item.Cty()
	}
	// Samples, and nulls without a type, can make a list whose elements differ in type.
	uniform := len(items) > 0 && !slices.ContainsFunc(items, func(item cty.Value) bool { return !item.Type().Equals(items[0].Type()) })
	if v.IsMapping() {
		fields := make(map[string]cty.Value, len(items))
		for i, key := range v.shared.keys {
			fields[key] = items[i]
		}
		switch {
		case v.kind == Map && len(items) == 0:
			return cty.MapValEmpty(v.Type().ElementType())
		case v.kind == Map && uniform:
			return cty.MapVal(fields)
		}
		return cty.ObjectVal(fields)
	}
	switch {
	case v.kind == List && len(items) == 0:
		return cty.ListValEmpty(v.Type().ElementType())
	case v.kind == Set && len(items) == 0:
		return cty.SetValEmpty(v.Type().ElementType())
	case v.kind == List && uniform:
		return cty.ListVal(items)
	case v.kind == Set && uniform:
		return cty.SetVal(items)
	}
	return cty.TupleVal(items)
}

// Type is the type of the value, with cty.DynamicPseudoType for each part that is not known.
func (v *Value) Type() cty.Type {
	switch {
	case v.kind >= Whole || v.isElastic():
		return cty.DynamicPseudoType
	case v.kind == Null || v.kind == Primitive:
		return v.plain.Type()
	case v.shared.ctyType == cty.NilType:
		v.shared.ctyType = v.buildType()
	}
	return v.shared.ctyType
}

func (v *Value) buildType() cty.Type {
	types := typesOf(v.items)
	switch v.kind {
	case Tuple:
		return cty.Tuple(types)
	case Object:
		fields := make(map[string]cty.Type, len(types))
		for i, key := range v.shared.keys {
			fields[key] = types[i]
		}
		return cty.Object(fields)
	default:
		element, ok := unify(types)
		if !ok {
			element = cty.DynamicPseudoType
		}
		return collectionType(v.kind, element)
	}
}

func typesOf(values []*Value) []cty.Type {
	types := make([]cty.Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}

func collectionType(kind Kind, element cty.Type) cty.Type {
	switch kind {
	case Set:
		return cty.Set(element)
	case Map:
		return cty.Map(element)
	default:
		return cty.List(element)
	}
}
