package eval

import (
	"strconv"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	ctyconvert "github.com/zclconf/go-cty/cty/convert"
)

// convert applies a type constraint with its optional attributes' defaults, which may be nil.
// A symbol is taken to have the type already.
func (v *Value) convert(t cty.Type, defaults *typeexpr.Defaults) *Value {
	switch {
	case t == cty.DynamicPseudoType, v.kind == Symbol, v.kind == Failure:
		return v
	case v.kind == Null:
		return v.hand(FromCty(cty.NullVal(v.typeUnder(t))))
	case v.isElastic():
		return SampleOf(t, v.text)
	case t.IsPrimitiveType():
		return v.convertPrimitive(t)
	case t.IsObjectType() && (v.IsMapping() || v.kind == Whole):
		return v.convertObject(t, defaults)
	case v.kind == Whole:
		if fields := v.spread(); fields.kind != Whole {
			return fields.convert(t, defaults)
		}
		return v
	case t.IsMapType() && v.IsMapping(), (t.IsListType() || t.IsSetType()) && v.IsSequence():
		return v.convertCollection(t, defaults)
	case t.IsTupleType() && v.IsSequence() && v.Len() == t.Length():
		items := make([]*Value, v.Len())
		for i := range items {
			items[i] = v.items[i].convert(t.TupleElementType(i), childDefaults(defaults, strconv.Itoa(i)))
		}
		return v.hand(Sequence(Tuple, items))
	}
	return fail("a value is not of the type %s", t.FriendlyName())
}

// typeUnder is the type that a null or an empty collection has under the constraint t.
func (v *Value) typeUnder(t cty.Type) cty.Type {
	if t.IsCollectionType() && t.ElementType() == cty.DynamicPseudoType {
		return collectionType(kindOf(t), v.elementType())
	}
	return t.WithoutOptionalAttributesDeep()
}

func childDefaults(defaults *typeexpr.Defaults, name string) *typeexpr.Defaults {
	if defaults == nil {
		return nil
	}
	return defaults.Children[name]
}

func (v *Value) convertPrimitive(t cty.Type) *Value {
	switch {
	case v.kind == Symbol || v.kind == Failure || v.kind == Primitive && v.plain.Type() == t:
		return v
	case v.kind == Primitive && t == cty.String:
		text, _ := v.Text()
		return String(text).With(v.flags)
	case v.kind == Primitive:
		if converted, err := ctyconvert.Convert(v.plain, t); err == nil {
			return FromCty(converted).With(v.flags)
		}
		if v.Has(Sampled) {
			return symbol(t.FriendlyName(), v)
		}
	}
	return fail("a value is not a %s", t.FriendlyName())
}

func (v *Value) convertObject(t cty.Type, defaults *typeexpr.Defaults) *Value {
	fields := make(map[string]*Value, len(t.AttributeTypes()))
	bare := v
	if v.Has(contagious) {
		bare = v.without(contagious)
	}
	for name, fieldType := range t.AttributeTypes() {
		field, ok := bare.Field(name)
		if !ok && !t.AttributeOptional(name) {
			return fail("an object lacks the attribute %s", name)
		}
		if !ok {
			field = null
		}
		if field.kind == Null && defaults != nil && defaults.DefaultValues[name] != cty.NilVal {
			field = FromCty(defaults.DefaultValues[name])
		}
		fields[name] = field.convert(fieldType, childDefaults(defaults, name))
	}
	return v.hand(Mapping(Object, fields))
}

func (v *Value) convertCollection(t cty.Type, defaults *typeexpr.Defaults) *Value {
	items := make([]*Value, v.Len())
	for i := range items {
		items[i] = v.items[i].convert(t.ElementType(), childDefaults(defaults, ""))
	}
	if t.HasDynamicTypes() {
		common, ok := unify(typesOf(items))
		if !ok {
			return fail("the elements of a collection have no common type")
		}
		for i, item := range items {
			items[i] = item.convert(common, nil)
		}
	}
	flags := v.flags & (contagious | PositionalKeys | numbered)
	switch {
	case len(items) == 0:
		return collection(kindOf(t), nil, nil).typed(v.typeUnder(t)).With(flags)
	case t.IsSetType():
		return setOf(items).With(flags)
	case v.IsMapping() && v.Has(Sampled):
		return openEnded(collection(kindOf(t), v.Keys(), items).With(flags), v.text)
	}
	return collection(kindOf(t), v.Keys(), items).With(flags)
}
