package eval

import "github.com/zclconf/go-cty/cty"

// More structurals: those that read or make mappings.

func lookup(args []*Value) *Value {
	if len(args) < 2 || len(args) > 3 {
		return nil
	}
	from := args[0]
	name, ok := args[1].Text()
	if !ok || !from.IsMapping() && from.kind != Whole && !from.isElastic() {
		return nil
	}
	field, ok := from.Field(name)
	switch {
	case ok:
	case len(args) == 2:
		return from.Index(args[1])
	case from.kind == Map:
		field = from.hand(args[2].convert(from.elementType(), nil))
	default:
		field = from.hand(args[2])
	}
	return field.With(args[1].flags & marks)
}

func merge(args []*Value) *Value {
	fields := map[string]*Value{}
	var flags Flags
	var first *Value
	uniform, sample := true, ""
	for _, arg := range args {
		if arg.Has(Sampled) && (arg.isElastic() || arg.IsMapping()) {
			sample = arg.text
		}
		if arg.isElastic() {
			continue
		}
		if arg = arg.spread(); !arg.IsMapping() && arg.kind != Null {
			return nil
		}
		if first == nil {
			first = arg
		}
		uniform = uniform && arg.kind != Object && arg.Type().IsMapType() && arg.Type().Equals(first.Type())
		flags |= arg.flags & (marks | PositionalKeys)
		for i, key := range arg.Keys() {
			fields[key] = arg.items[i]
		}
	}
	merged := Mapping(Object, fields)
	if uniform && first != nil {
		merged = Mapping(Map, fields).like(first)
	}
	if sample != "" {
		return openEnded(merged.With(flags), sample)
	}
	return merged.With(flags)
}

func keysOf(v *Value) *Value {
	if v = v.asMapping(); !v.IsMapping() {
		return nil
	}
	keys := make([]*Value, v.Len())
	for i := range keys {
		keys[i], _ = v.Entry(i)
	}
	if v.kind == Object {
		return Sequence(Tuple, keys).With(v.flags & marks)
	}
	return Sequence(List, keys).typed(cty.List(cty.String)).With(v.flags & marks)
}

func valuesOf(v *Value) *Value {
	if v = v.asMapping(); !v.IsMapping() {
		return nil
	}
	return v.hand(Sequence(v.listKind(), v.items).like(v))
}

func (v *Value) asMapping() *Value {
	if v.isElastic() {
		return v.hand(SampleOf(cty.Map(cty.DynamicPseudoType), v.text))
	}
	return v.spread()
}

func zipmap(keys, values *Value) *Value {
	if keys, values = keys.spread(), values.spread(); !keys.IsSequence() || !values.isOrdered() || keys.Len() != values.Len() {
		return nil
	}
	kind := Object
	if values.kind == List {
		kind = Map
	}
	zipped := zip(kind, keys.Items(), values.items)
	if zipped.IsMapping() {
		zipped = zipped.like(values)
	}
	return zipped.With((keys.flags | values.flags) & marks)
}
