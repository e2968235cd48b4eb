package eval

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
)

// Expansion is the instances of one block in one scope.
type Expansion struct {
	Scope *Scope
	Block *config.Block // Nil if the module has no such block.
	// Instances is in the order of the keys.
	Instances []*Instance
	// Unknown is the Symbol or Failure that keeps the instances from being known, or nil.
	Unknown *Value
	// Repeat is the value of count or for_each, or nil.
	Repeat *Value
}

// Expand computes the instances of a block.
func (s *Scope) Expand(address addr.Block) *Expansion {
	x := s.expansions[address]
	if x != nil {
		return x
	}
	x = &Expansion{Scope: s, Block: s.Tree.Module.Blocks[address]}
	s.expansions[address] = x
	switch {
	case x.Block == nil:
	case x.Block.Repeat() == nil:
		x.add(addr.Key{}, nil)
	default:
		x.Unknown = cycle
		x.Repeat = s.Eval(x.Block.Repeat().Expr)
		if x.Block.Count != nil {
			x.Unknown = x.count()
		} else {
			x.Unknown = x.forEach()
		}
		if x.Unknown == tooMany {
			s.world.refuse(tooMany, x.Block.Repeat().SrcRange)
		}
	}
	return x
}

func (x *Expansion) add(key addr.Key, each *Value) {
	x.Instances = append(x.Instances, &Instance{Scope: x.Scope, Block: x.Block, Key: key, each: each})
}

// reserve counts the instances of the World itself; a fork is held to the limit on its own.
func (x *Expansion) reserve(n int) bool {
	w := x.Scope.world
	if n > maxInstances-w.instances {
		return false
	}
	if !x.Scope.forked() {
		w.instances += n
	}
	x.Instances = make([]*Instance, 0, n)
	return true
}

func (x *Expansion) count() *Value {
	n, ok := x.Repeat.Int()
	switch {
	case x.Repeat.kind >= Symbol:
		return x.Repeat
	case !ok && x.Repeat.Has(Sampled):
		return symbol("count", x.Repeat)
	case !ok || n < 0:
		return fail("count is not a whole number")
	case !x.reserve(n):
		return tooMany
	}
	for i := range n {
		x.add(addr.IntKey(i), nil)
	}
	return nil
}

func (x *Expansion) forEach() *Value {
	keyed := AsForEach(x.Repeat)
	if !keyed.IsMapping() {
		return keyed
	}
	if !x.reserve(keyed.Len()) {
		return tooMany
	}
	x.Repeat = keyed
	for i, key := range keyed.Keys() {
		x.add(addr.StringKey(key), keyed.At(i))
		x.Instances[i].positional = keyed.Has(PositionalKeys)
	}
	return nil
}

// AsForEach is the mapping that for_each makes of a value, or else a Symbol or a Failure.
func AsForEach(v *Value) *Value {
	switch v = v.asMapping(); {
	case v.kind >= Symbol:
		return v
	case v.kind == Whole:
		return symbol("for_each", v)
	case v.Has(Ephemeral):
		return fail("for_each is ephemeral")
	case v.Has(Secret):
		return fail("for_each is sensitive")
	case v.IsMapping():
		return v
	case v.kind != Set || slices.ContainsFunc(v.items, func(item *Value) bool { return !item.IsString() }):
		return fail("for_each is neither a map nor a set of strings")
	}
	items := v.Items()
	return zip(Object, items, items)
}

// Instance finds an instance by its key, or returns nil.
func (x *Expansion) Instance(key addr.Key) *Instance {
	i, found := key.Int()
	switch {
	case len(x.Instances) == 0:
		return nil
	case key.IsZero():
		i, found = 0, true
	case key.IsString() && x.Instances[0].Key.IsString():
		i, found = x.Repeat.find(key.Text())
	}
	if !found || i >= len(x.Instances) || x.Instances[i].Key != key {
		return nil
	}
	return x.Instances[i]
}

// value is what a reference to the block gives.
func (x *Expansion) value() *Value {
	switch {
	case x.Unknown != nil && x.Unknown.Failed():
		return x.Unknown
	case x.Unknown != nil:
		return symbol("<instances>", x.Scope.Phantom(x.Block.Addr).Whole(), x.Unknown.without(contagious).With(opaque))
	case x.Repeat == nil:
		return x.Instances[0].Whole()
	}
	items := make([]*Value, len(x.Instances))
	for i, instance := range x.Instances {
		items[i] = instance.Whole()
	}
	sequence, mapping := Tuple, Object
	if child := x.Scope.Tree.Child(x.Block.Addr); child != nil && child.Module.TypedOutputs() {
		sequence, mapping = List, Map
	}
	if x.Block.Count != nil {
		return Sequence(sequence, items)
	}
	return collection(mapping, x.Repeat.Keys(), items).With(x.Repeat.flags & PositionalKeys)
}

// Phantom is an instance of a declared block that stands for any: its key is a symbol.
func (s *Scope) Phantom(address addr.Block) *Instance {
	block := s.Tree.Module.Blocks[address]
	if block.Repeat() == nil {
		return s.Expand(address).Instances[0]
	}
	return &Instance{Scope: s, Block: block, Key: addr.StringKey("*"), phantom: true}
}
