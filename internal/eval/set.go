package eval

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// setOf orders and deduplicates as cty does. A set cannot hold a mark, so one secret makes all of it secret.
func setOf(items []*Value) *Value {
	all := Sequence(Tuple, items)
	switch {
	case all.Failed():
		return all
	case !all.Known():
		return symbol("toset", all)
	case !slices.ContainsFunc(items, func(item *Value) bool { return !item.IsString() }):
		items = slices.SortedStableFunc(slices.Values(items), func(a, b *Value) int { return cmp.Compare(a.text, b.text) })
		items = slices.CompactFunc(items, func(a, b *Value) bool { return a.text == b.text })
	case !slices.ContainsFunc(items, func(item *Value) bool { return !item.Type().Equals(items[0].Type()) }):
		items = inSetOrder(items)
	default:
		// Samples, and nulls without a type, can differ in type.
		items = FromCty(Sequence(Set, items).Cty()).items
		for i, item := range items {
			if original, ok := all.position(item); ok {
				items[i] = all.items[original]
			}
		}
	}
	return Sequence(Set, items).With(all.deep & marks)
}

// inSetOrder prints each element once, where cty prints both for every comparison.
func inSetOrder(items []*Value) []*Value {
	type element struct {
		*Value
		number *big.Float
		print  string
	}
	elements, seen := make([]element, 0, len(items)), make(map[uint64]bool, len(items))
	for _, item := range items {
		hash := item.Hash()
		if seen[hash] {
			continue
		}
		seen[hash] = true
		switch e := (element{Value: item}); {
		case item.IsString():
			e.print = item.text
			elements = append(elements, e)
		case item.kind == Primitive && item.plain.Type() == cty.Number:
			e.number = item.plain.AsBigFloat()
			elements = append(elements, e)
		default:
			e.print = string(item.appendPrint(nil))
			elements = append(elements, e)
		}
	}
	slices.SortStableFunc(elements, func(a, b element) int {
		switch {
		case a.kind == Null:
			return 1
		case b.kind == Null:
			return -1
		case a.number != nil:
			return a.number.Cmp(b.number)
		}
		return cmp.Compare(a.print, b.print)
	})
	ordered := make([]*Value, len(elements))
	for i, e := range elements {
		ordered[i] = e.Value
	}
	return ordered
}

// appendPrint writes the text by which cty orders a set of anything but strings and numbers.
func (v *Value) appendPrint(out []byte) []byte {
	brackets := "<>"
	switch {
	case v.kind == Null:
		return append(out, '~')
	case v.IsString():
		return strconv.AppendQuote(out, v.text)
	case v.IsBool() && v.plain.True():
		return append(out, 'T')
	case v.IsBool():
		return append(out, 'F')
	case v.kind == Primitive:
		number := v.plain.AsBigFloat()
		if n, accuracy := number.Int64(); accuracy == big.Exact && 0 < n && n < 1e10 {
			return strconv.AppendInt(out, n, 10)
		}
		return append(out, number.String()...)
	case v.kind == Map:
		brackets = "{}"
	case v.kind == List || v.kind == Set:
		brackets = "[]"
	}
	out = append(out, brackets[0])
	for i, item := range v.items {
		if v.kind == Map {
			out = append(strconv.AppendQuote(out, v.shared.keys[i]), ':')
		}
		out = append(item.appendPrint(out), ';')
	}
	return append(out, brackets[1])
}

func setUnion(args []*Value) *Value {
	return combine(args, func() (items []*Value) {
		for _, arg := range args {
			items = append(items, arg.items...)
		}
		return items
	})
}

func setIntersection(args []*Value) *Value {
	return combine(args, func() []*Value {
		return slices.DeleteFunc(slices.Clone(args[0].items), func(item *Value) bool {
			return slices.ContainsFunc(args[1:], func(other *Value) bool { return !other.includes(item) })
		})
	})
}

func setSubtract(from, other *Value) *Value {
	return combine([]*Value{from, other}, func() []*Value { return slices.DeleteFunc(slices.Clone(from.items), other.includes) })
}

func (v *Value) includes(element *Value) bool {
	_, found := v.position(element)
	return found
}

// combine makes a set of the chosen elements. It leaves to the library the arguments whose elements need converting.
func combine(args []*Value, choose func() []*Value) *Value {
	first := slices.IndexFunc(args, func(arg *Value) bool { return arg.Len() > 0 })
	if first < 0 {
		return nil
	}
	element := args[first].items[0].Type()
	differs := func(item *Value) bool { return !item.Type().Equals(element) }
	if element.HasDynamicTypes() || slices.ContainsFunc(args, func(arg *Value) bool {
		return !arg.IsSequence() || !arg.Known() || arg.Holds(Sampled) || slices.ContainsFunc(arg.items, differs) ||
			arg.Len() == 0 && arg.kind != Tuple && !arg.elementType().Equals(element)
	}) {
		return nil
	}
	return setOf(choose()).typed(cty.Set(element)).With(secretIn(args))
}
