package eval

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// unify finds the type that Terraform converts all of types to. An unknown type constrains
// nothing. The function of cty does the same in quadratic time, which long lists cannot afford.
func unify(types []cty.Type) (cty.Type, bool) {
	var distinct []cty.Type
	for _, t := range types {
		recent := distinct[max(0, len(distinct)-8):]
		if t != cty.DynamicPseudoType && !slices.ContainsFunc(recent, t.Equals) {
			distinct = append(distinct, t)
		}
	}
	switch len(distinct) {
	case 0:
		return cty.DynamicPseudoType, true
	case 1:
		return distinct[0], true
	}
	all := func(kinds ...Kind) bool {
		return !slices.ContainsFunc(distinct, func(t cty.Type) bool { return !slices.Contains(kinds, kindOf(t)) })
	}
	switch {
	case all(Primitive):
		return cty.String, slices.Contains(distinct, cty.String)
	case all(Tuple) && !slices.ContainsFunc(distinct, func(t cty.Type) bool { return t.Length() != distinct[0].Length() }):
		return unifyTuples(distinct)
	case all(Object) && !slices.ContainsFunc(distinct, func(t cty.Type) bool { return !sameAttributes(t, distinct[0]) }):
		return unifyObjects(distinct)
	case all(Object, Map):
		return unifyElements(Map, distinct)
	case all(Tuple, Set) && !all(Tuple):
		return unifyElements(Set, distinct)
	case all(Tuple, List, Set):
		return unifyElements(List, distinct)
	}
	return cty.NilType, false
}

func sameAttributes(a, b cty.Type) bool {
	return maps.EqualFunc(a.AttributeTypes(), b.AttributeTypes(), func(cty.Type, cty.Type) bool { return true })
}

func unifyEach(types []cty.Type, part func(cty.Type) cty.Type) (cty.Type, bool) {
	parts := make([]cty.Type, len(types))
	for i, t := range types {
		parts[i] = part(t)
	}
	return unify(parts)
}

func unifyTuples(types []cty.Type) (cty.Type, bool) {
	elements := make([]cty.Type, types[0].Length())
	for i := range elements {
		var ok bool
		if elements[i], ok = unifyEach(types, func(t cty.Type) cty.Type { return t.TupleElementType(i) }); !ok {
			return cty.NilType, false
		}
	}
	return cty.Tuple(elements), true
}

func unifyObjects(types []cty.Type) (cty.Type, bool) {
	fields := map[string]cty.Type{}
	for name := range types[0].AttributeTypes() {
		var ok bool
		if fields[name], ok = unifyEach(types, func(t cty.Type) cty.Type { return t.AttributeType(name) }); !ok {
			return cty.NilType, false
		}
	}
	return cty.Object(fields), true
}

func unifyElements(kind Kind, types []cty.Type) (cty.Type, bool) {
	var elements []cty.Type
	for _, t := range types {
		switch {
		case t.IsTupleType():
			elements = append(elements, t.TupleElementTypes()...)
		case t.IsObjectType():
			elements = slices.AppendSeq(elements, maps.Values(t.AttributeTypes()))
		default:
			elements = append(elements, t.ElementType())
		}
	}
	element, ok := unify(elements)
	if !ok {
		return cty.NilType, false
	}
	return collectionType(kind, element), true
}
