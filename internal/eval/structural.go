package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// structurals are the functions that work on the shape of a collection. They pass symbols and flags
// through, and do not copy the collection for each call. One returns nil to leave a call to package funcs.
var structurals map[string]func(args []*Value) *Value

func init() {
	structurals = map[string]func([]*Value) *Value{
		"length": unary(length), "flatten": unary(flatten), "keys": unary(keysOf), "values": unary(valuesOf),
		"reverse": unary(reverse), "one": unary(one), "distinct": unary(distinct),
		"element": binary(element), "zipmap": binary(zipmap), "index": binary(indexOf), "contains": binary(contains),
		"lookup": lookup, "concat": concat, "merge": merge, "slice": slice, "coalescelist": coalesceList, "coalesce": coalesce,
		"range": numbers, "chunklist": binary(chunkList), "setproduct": setProduct,
		"setunion": setUnion, "setintersection": setIntersection, "setsubtract": binary(setSubtract),
		"tolist": conversion(cty.List(cty.DynamicPseudoType)), "toset": conversion(cty.Set(cty.DynamicPseudoType)),
		"tomap": conversion(cty.Map(cty.DynamicPseudoType)), "tostring": conversion(cty.String),
		"sensitive":       unary(func(v *Value) *Value { return v.With(Secret) }),
		"nonsensitive":    unary(func(v *Value) *Value { return v.without(Secret) }),
		"ephemeralasnull": unary(ephemeralAsNull),
		"issensitive":     unary(func(v *Value) *Value { return Bool(v.Has(Secret)) }),
	}
}

func unary(f func(*Value) *Value) func([]*Value) *Value {
	return func(args []*Value) *Value {
		if len(args) != 1 {
			return nil
		}
		return f(args[0])
	}
}

func binary(f func(a, b *Value) *Value) func([]*Value) *Value {
	return func(args []*Value) *Value {
		if len(args) != 2 {
			return nil
		}
		return f(args[0], args[1])
	}
}

func conversion(t cty.Type) func([]*Value) *Value {
	return unary(func(v *Value) *Value {
		if v.kind == Symbol {
			return nil
		}
		return v.convert(t, nil)
	})
}

func ephemeralAsNull(v *Value) *Value {
	switch {
	case v.Has(Ephemeral):
		return FromCty(cty.NullVal(v.Type()))
	case !v.Holds(Ephemeral):
		return nil
	}
	items := make([]*Value, v.Len())
	for i, item := range v.items {
		if items[i] = item; item.Holds(Ephemeral) {
			items[i] = ephemeralAsNull(item)
		}
	}
	return v.Rebuild(v.Keys(), items)
}

func (v *Value) isOrdered() bool { return v.kind == Tuple || v.kind == List }

// listKind is the kind of a sequence that is made of v's elements.
func (v *Value) listKind() Kind {
	if v.kind == Tuple || v.kind == Object {
		return Tuple
	}
	return List
}

func length(v *Value) *Value {
	if v = v.spread(); !v.IsSequence() && !v.IsMapping() {
		return nil
	}
	return Int(v.Len()).With(v.flags&marks | Measured)
}

func element(list, index *Value) *Value {
	if list = list.spread(); !list.isOrdered() {
		return nil
	}
	i, ok := index.Int()
	switch {
	case list.Len() == 0:
		return fail("element() is called on an empty list")
	case index.kind == Symbol || !ok && index.Has(Sampled):
		return list.indexBySymbol(index, "element")
	case !ok:
		return badIndex
	}
	return list.At((i%list.Len() + list.Len()) % list.Len()).With(index.flags & marks)
}

func concat(args []*Value) *Value {
	if len(args) == 0 {
		return nil
	}
	var items []*Value
	var flags Flags
	kind, size := List, 0
	for _, arg := range args {
		if arg = arg.spread(); !arg.isOrdered() {
			return nil
		}
		if size += int(arg.weight); size > maxWeight {
			return tooLarge
		}
		kind, flags, items = min(kind, arg.kind), flags|arg.flags&contagious, append(items, arg.items...)
	}
	result := Sequence(Tuple, items)
	if kind == List {
		if common, ok := unify(typesOf(args)); ok && common.IsListType() {
			result = result.convert(common, nil)
		}
	}
	return result.With(flags)
}

func flatten(v *Value) *Value {
	if v = v.spread(); !v.IsSequence() {
		return nil
	}
	var items []*Value
	var flags Flags
	var walk func(v *Value) bool
	walk = func(v *Value) bool {
		flags |= v.flags & marks
		for _, item := range v.items {
			switch {
			case item.IsSequence():
				if !walk(item) {
					return false
				}
			case item.kind == Symbol && !item.isScalar():
				return false
			default:
				items = append(items, item)
			}
		}
		return true
	}
	if !walk(v) {
		return nil
	}
	return Sequence(Tuple, items).With(flags)
}

// isScalar reports whether a symbol is surely not a list, though there is no schema to ask.
func (v *Value) isScalar() bool {
	return v.text == OpTemplate || v.text == OpGet && v.items[0].kind == Whole && slices.Contains([]string{"id", "arn", "name", "self_link"}, v.items[1].text)
}
