package funcs

import (
	"errors"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var (
	lengthFunc = defineWith(cty.Number, length, []function.Parameter{{Name: "value", Type: anyType, AllowMarked: true}}, nil)

	elementFunc = defineWith(anyType, element, stdlib.ElementFunc.Params(), nil)

	lookupFunc = defineWith(anyType, lookup, []function.Parameter{
		{Name: "map", Type: anyType, AllowMarked: true},
		{Name: "key", Type: cty.String, AllowMarked: true},
	}, new(verbatim("default")))

	// The library's own signature would answer a search for null with an unknown.
	containsFunc = define(cty.Bool, stdlib.ContainsFunc.Call, anyType, anyType)
)

func length(args []cty.Value) (cty.Value, error) {
	v, marks := args[0].Unmark()
	switch {
	case v.Type() == cty.String:
		return stdlib.Strlen(args[0])
	case v.CanIterateElements():
		return cty.NumberIntVal(int64(v.LengthInt())).WithMarks(marks), nil
	}
	return cty.NilVal, fault("the argument must be a string, a collection or a structure")
}

// element spares the library's function a second walk through the list.
func element(args []cty.Value) (cty.Value, error) {
	list, marks := args[0].Unmark()
	if ty := list.Type(); !ty.IsListType() && !ty.IsTupleType() || list.LengthInt() == 0 {
		return cty.NilVal, fault("the first argument must be a list or a tuple, and not empty")
	}
	position, accuracy := args[1].AsBigFloat().Int64()
	if accuracy != big.Exact || !args[1].AsBigFloat().IsInt() {
		return cty.NilVal, fault("the index must be a whole number")
	}
	n := int64(list.LengthInt())
	return list.Index(cty.NumberIntVal((position%n + n) % n)).WithMarks(marks), nil
}

func lookup(args []cty.Value) (cty.Value, error) {
	if len(args) > 3 {
		return cty.NilVal, fault("at most three arguments are allowed")
	}
	from, key, fallback := bare(args[0]), bare(args[1]), slices.Clone(args[2:])
	switch ty := from.Type(); {
	case ty.IsObjectType():
		if ty.HasAttribute(key.AsString()) {
			return from.GetAttr(key.AsString()).WithSameMarks(args[:2]...), nil
		}
	case ty.IsMapType():
		if len(fallback) > 0 {
			var err error
			if fallback[0], err = convert.Convert(fallback[0], ty.ElementType()); err != nil {
				return cty.NilVal, fault("the default must have the type of the map's elements")
			}
		}
		if from.HasIndex(key).True() {
			return from.Index(key).WithSameMarks(args[:2]...), nil
		}
	default:
		return cty.NilVal, fault("the first argument must be a map or an object")
	}
	if len(fallback) == 0 {
		return cty.NilVal, fault("the key is absent and no default is given")
	}
	return fallback[0].WithSameMarks(args[:2]...), nil
}

func allTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(!slices.ContainsFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return !cty.True.RawEquals(v) })), nil
}

func anyTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(slices.ContainsFunc(args[0].AsValueSlice(), cty.True.RawEquals)), nil
}

func index(args []cty.Value) (cty.Value, error) {
	if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
		return cty.NilVal, fault("the first argument must be a list or a tuple")
	}
	for position, item := range args[0].Elements() {
		if item.Equals(args[1]).RawEquals(cty.True) {
			return position, nil
		}
	}
	return cty.NilVal, fault("the item is not in the list")
}

// distinct hashes, where the library compares every pair.
func distinct(args []cty.Value) (cty.Value, error) {
	element := args[0].Type().ElementType()
	seen := cty.NewValueSet(element)
	var kept []cty.Value
	for _, item := range args[0].Elements() {
		if key := hashable(item); !seen.Has(key) {
			seen.Add(key)
			kept = append(kept, item)
		}
	}
	return listOf(element, kept), nil
}

// hashable turns -0 into 0: they are equal, but hash differently.
func hashable(v cty.Value) cty.Value {
	negativeZero := func(part cty.Value) bool {
		return part.Type() == cty.Number && part.RawEquals(cty.Zero) && part.AsBigFloat().Signbit()
	}
	if walk(v, 0, func(part cty.Value, _ int) bool { return !negativeZero(part) }) {
		return v
	}
	v, _ = cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if negativeZero(part) {
			return cty.Zero, nil
		}
		return part, nil
	})
	return v
}

func matchKeys(args []cty.Value) (cty.Value, error) {
	values := args[0]
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if common == cty.NilType {
		return cty.NilVal, fault("the keys and the search set must have the same type")
	}
	keys, keysErr := convert.Convert(args[1], common)
	search, searchErr := convert.Convert(args[2], common)
	if err := errors.Join(keysErr, searchErr); err != nil {
		return cty.NilVal, err
	}
	if keys.LengthInt() != values.LengthInt() {
		return cty.NilVal, fault("there must be as many keys as values")
	}
	wanted := cty.NewValueSet(search.Type().ElementType())
	for _, key := range search.Elements() {
		wanted.Add(hashable(key))
	}
	var kept []cty.Value
	for position, key := range keys.Elements() {
		if key.Type().Equals(wanted.ElementType()) && wanted.Has(hashable(key)) {
			kept = append(kept, values.Index(position))
		}
	}
	return listOf(values.Type().ElementType(), kept), nil
}

func one(args []cty.Value) (cty.Value, error) {
	ty := args[0].Type()
	switch {
	case !isSequence(ty) || args[0].LengthInt() > 1:
		return cty.NilVal, fault("the argument must be a list, a set or a tuple with at most one element")
	case args[0].LengthInt() == 1:
		return args[0].AsValueSlice()[0], nil
	case ty.IsTupleType():
		return cty.NullVal(anyType), nil
	}
	return cty.NullVal(ty.ElementType()), nil
}

func transpose(args []cty.Value) (cty.Value, error) {
	keysOf := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, fault("the lists must not be or hold null")
		}
		for _, item := range list.Elements() {
			keysOf[item.AsString()] = append(keysOf[item.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(stringListMap.ElementType()), nil
	}
	lists := make(map[string]cty.Value, len(keysOf))
	for item, keys := range keysOf {
		lists[item] = cty.ListVal(keys)
	}
	return cty.MapVal(lists), nil
}
