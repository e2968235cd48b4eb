package eval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// More structurals: those that pick from, search or count sequences.

func slice(args []*Value) *Value {
	if len(args) != 3 {
		return nil
	}
	list := args[0].spread()
	start, startOK := args[1].Int()
	end, endOK := args[2].Int()
	switch {
	case !list.isOrdered() || !startOK || !endOK:
		return nil
	case start < 0 || start > end || end > list.Len():
		return fail("the bounds of slice() are invalid")
	}
	return list.hand(Sequence(list.kind, list.items[start:end:end]).like(list)).With((args[1].flags | args[2].flags) & marks)
}

func reverse(v *Value) *Value {
	if v = v.spread(); !v.IsSequence() {
		return nil
	}
	items := slices.Clone(v.items)
	slices.Reverse(items)
	return v.hand(Sequence(v.listKind(), items).like(v))
}

func one(v *Value) *Value {
	if !v.IsSequence() || v.Len() > 1 {
		return nil
	}
	if v.Len() == 0 {
		return v.hand(FromCty(cty.NullVal(v.elementType())))
	}
	return v.At(0).With(v.deep & marks)
}

func distinct(v *Value) *Value {
	if !v.Known() {
		return nil
	}
	list := v.convert(cty.List(cty.DynamicPseudoType), nil)
	if list.Len() == 0 {
		return nil
	}
	var items []*Value
	for i, item := range list.items {
		if first, _ := list.position(item); first == i {
			items = append(items, item)
		}
	}
	return Sequence(List, items).With(v.deep & marks)
}

func coalesceList(args []*Value) *Value {
	for _, arg := range args {
		if arg = arg.spread(); !arg.isOrdered() && arg.kind != Null {
			return nil
		}
		if arg.Len() > 0 {
			return arg.With(secretIn(args))
		}
	}
	return nil
}

// coalesce picks a value that comes before any symbol.
func coalesce(args []*Value) *Value {
	common, ok := unify(typesOf(args))
	for _, arg := range args {
		switch {
		case !ok || arg.kind == Symbol:
			return nil
		case arg.kind == Null || arg.IsString() && arg.text == "":
		case arg.IsString():
			return arg.With(secretIn(args))
		default:
			return arg.convert(common, nil).With(secretIn(args))
		}
	}
	return nil
}

// secretIn is the mark that most functions give their whole result: that of any part of any argument.
func secretIn(args []*Value) (flags Flags) {
	for _, arg := range args {
		flags |= arg.deep & marks
	}
	return flags
}

func chunkList(list, size *Value) *Value {
	n, ok := size.Int()
	if list = list.spread(); !ok || n < 1 || !list.isOrdered() || list.Len() == 0 {
		return nil
	}
	if list = list.convert(cty.List(cty.DynamicPseudoType), nil); list.Failed() {
		return list
	}
	var chunks []*Value
	for chunk := range slices.Chunk(list.items, n) {
		chunks = append(chunks, Sequence(List, chunk))
	}
	return list.hand(Sequence(List, chunks)).With(size.flags & marks)
}

func indexOf(list, wanted *Value) *Value {
	if !list.isOrdered() || !list.Known() || !wanted.Known() || wanted.kind == Null {
		return nil
	}
	if i, ok := list.position(wanted); ok {
		return Int(i).With(Positional | (list.deep|wanted.deep)&marks)
	}
	return nil
}

func contains(list, wanted *Value) *Value {
	if !list.IsSequence() || wanted.kind != Primitive {
		return nil
	}
	_, ok := list.position(wanted)
	if !ok && !list.Known() {
		return nil
	}
	return Bool(ok).With((list.deep | wanted.deep) & marks)
}

// maxRange is Terraform's own limit.
const maxRange = 1024

// numbers is range() on whole numbers. Counting up to a length gives positions.
func numbers(args []*Value) *Value {
	bounds := make([]int, len(args))
	var flags Flags
	for i, arg := range args {
		var ok bool
		if bounds[i], ok = arg.Int(); !ok {
			return nil
		}
		flags |= arg.flags
	}
	if len(bounds) == 1 {
		bounds = []int{0, bounds[0]}
	}
	if len(bounds) != 2 || bounds[0] > bounds[1] || bounds[0] < 0 || bounds[1]-bounds[0] > maxRange {
		return nil
	}
	items := make([]*Value, bounds[1]-bounds[0])
	for i := range items {
		if items[i] = Int(bounds[0] + i); flags&Measured != 0 {
			items[i] = items[i].With(Positional)
		}
	}
	return Sequence(List, items).typed(cty.List(cty.Number)).With(numbered | flags&marks)
}

// setProduct keeps the order of lists, and gives a set if an argument is one.
func setProduct(args []*Value) *Value {
	if len(args) < 2 {
		return nil
	}
	rows := [][]*Value{nil}
	var flags Flags
	var types []cty.Type
	ofSets := slices.ContainsFunc(args, func(arg *Value) bool { return arg.kind == Set })
	if ofSets && slices.ContainsFunc(args, func(arg *Value) bool { return arg.Len() == 0 || !arg.Known() }) {
		return nil
	}
	for _, arg := range args {
		if arg = arg.spread(); !arg.IsSequence() {
			return nil
		}
		if arg = arg.convert(cty.List(cty.DynamicPseudoType), nil); arg.Failed() {
			return arg
		}
		if len(rows)*arg.Len()*len(args) > maxWeight {
			return tooLarge
		}
		if len(rows)*arg.Len() > maxLength {
			return tooWide
		}
		flags, types = flags|arg.flags&marks, append(types, arg.elementType())
		longer := make([][]*Value, 0, len(rows)*arg.Len())
		for _, row := range rows {
			for _, item := range arg.items {
				longer = append(longer, append(slices.Clip(row), item))
			}
		}
		rows = longer
	}
	items := make([]*Value, len(rows))
	for i, row := range rows {
		items[i] = Sequence(Tuple, row)
	}
	if ofSets {
		return setOf(items).With(secretIn(args))
	}
	return Sequence(List, items).typed(cty.List(cty.Tuple(types))).With(flags)
}
