// Package eval computes Terraform expressions lazily and without providers.
//
// What it cannot compute is a symbol: the same operation on equal operands, or the same
// attribute of the same instance, is equal, and nothing else is. That is why it has values
// of its own, where cty has only one unknown. Nothing here is safe for concurrent use.
package eval

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Kind is the shape of a Value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Primitive
	Tuple
	List
	Set
	Object
	Map
	// Whole is an instance of a block, whose attributes are read when they are needed.
	Whole
	Symbol
	Failure
)

// Value is an immutable result of evaluation.
type Value struct {
	kind        Kind
	flags, deep Flags  // Its own; and those of all that it holds, with its own.
	pastLimit   bool   // It is a Failure of tfmod's own.
	weight      uint32 // Its size with shared parts counted each time.
	text        string // A string's content, a symbol's operation, or a failure's cause.
	plain       cty.Value
	items       []*Value // Elements, or a symbol's operands.
	// instance is that of a Whole, or else the one that the value was read from.
	instance *Instance
	shared   *shared
}

// shared is the part of a collection or symbol that copies with other flags have in common.
type shared struct {
	keys      []string // Sorted.
	hash      uint64
	ctyForm   cty.Value
	ctyType   cty.Type
	ctyWeight int
	positions map[uint64]int
	nesting   int // Of choices within a choice.
}

var (
	null       = &Value{kind: Null, plain: cty.NullVal(cty.DynamicPseudoType)}
	trueValue  = &Value{kind: Primitive, plain: cty.True}
	falseValue = &Value{kind: Primitive, plain: cty.False}
)

// String makes a string.
func String(s string) *Value {
	plain := cty.StringVal(s)
	return &Value{kind: Primitive, plain: plain, text: plain.AsString(), weight: uint32(min(len(s)/16, maxWeight))}
}

// Int makes a number.
func Int(n int) *Value { return &Value{kind: Primitive, plain: cty.NumberIntVal(int64(n))} }

// Bool makes a boolean.
func Bool(b bool) *Value {
	if b {
		return trueValue
	}
	return falseValue
}

// Sequence makes a Tuple or a List. It keeps items, and is the first Failure among them if there is one.
func Sequence(kind Kind, items []*Value) *Value { return collection(kind, nil, items) }

// Mapping makes an Object or a Map.
func Mapping(kind Kind, fields map[string]*Value) *Value {
	keys := make([]string, 0, len(fields))
	for key := range fields {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	items := make([]*Value, len(keys))
	for i, key := range keys {
		items[i] = fields[key]
	}
	return collection(kind, keys, items)
}

func collection(kind Kind, keys []string, items []*Value) *Value {
	v := &Value{kind: kind, items: items, shared: &shared{keys: keys}}
	weight := 0
	for _, item := range items {
		if item.kind == Failure {
			return item
		}
		v.deep |= item.deep
		weight += int(item.weight) + 1
	}
	switch {
	case len(items) > maxLength:
		return tooWide
	case weight > maxWeight:
		return tooLarge
	}
	v.weight = uint32(weight)
	return v
}

// Kind is the shape of the value.
func (v *Value) Kind() Kind { return v.kind }

// Known reports whether the value holds no symbol, failure or whole instance.
func (v *Value) Known() bool { return !v.Holds(opaque) }

// Failed reports whether Terraform would give an error.
func (v *Value) Failed() bool { return v.kind == Failure }

// IsSequence reports whether the value is a tuple, list or set.
func (v *Value) IsSequence() bool { return v.kind == Tuple || v.kind == List || v.kind == Set }

// IsMapping reports whether the value is an object or a map.
func (v *Value) IsMapping() bool { return v.kind == Object || v.kind == Map }

// IsString reports whether the value is a known string.
func (v *Value) IsString() bool { return v.kind == Primitive && v.plain.Type() == cty.String }

// IsBool reports whether the value is a known boolean.
func (v *Value) IsBool() bool { return v.kind == Primitive && v.plain.Type() == cty.Bool }

// Len is the number of elements of a sequence or mapping, and otherwise 0.
func (v *Value) Len() int {
	if v.IsSequence() || v.IsMapping() {
		return len(v.items)
	}
	return 0
}

// At is element i of a sequence, or of a mapping in the order of its Keys.
func (v *Value) At(i int) *Value { return v.hand(v.items[i]) }

// Items lists the elements as At gives them. The caller may not change the slice.
func (v *Value) Items() []*Value {
	if v.flags&contagious == 0 {
		return v.items[:v.Len()]
	}
	items := make([]*Value, v.Len())
	for i := range items {
		items[i] = v.At(i)
	}
	return items
}

// Parts is Items without the flags that they have only from being in v, to Rebuild it from.
func (v *Value) Parts() []*Value { return v.items[:v.Len():v.Len()] }

// Keys lists the keys of a mapping in order. The caller may not change the slice.
func (v *Value) Keys() []string {
	if !v.IsMapping() {
		return nil
	}
	return v.shared.keys
}

// Instance is the instance that a Whole stands for, or that the value is an attribute of; or nil.
func (v *Value) Instance() *Instance { return v.instance }

// Text is a primitive as Terraform converts it to a string.
func (v *Value) Text() (string, bool) {
	switch {
	case v.kind != Primitive:
		return "", false
	case v.IsString():
		return v.text, true
	case v.IsBool():
		return strconv.FormatBool(v.plain.True()), true
	}
	number := v.plain.AsBigFloat()
	if n, accuracy := number.Int64(); accuracy == big.Exact && (n != 0 || !number.Signbit()) {
		return strconv.FormatInt(n, 10), true
	}
	return number.Text('f', -1), true
}

// Int is a whole number, or a string that holds one.
func (v *Value) Int() (int, bool) {
	number := v.convertPrimitive(cty.Number)
	if number.kind != Primitive {
		return 0, false
	}
	n, accuracy := number.plain.AsBigFloat().Int64()
	return int(n), accuracy == big.Exact
}

// Truth is a boolean, or a string that holds one.
func (v *Value) Truth() (truth, ok bool) {
	b := v.convertPrimitive(cty.Bool)
	return b.kind == Primitive && b.plain.True(), b.kind == Primitive
}

// Rebuild is a collection of v's kind and flags with other elements; keys is for a mapping.
func (v *Value) Rebuild(keys []string, items []*Value) *Value {
	if v.kind == Set {
		return setOf(items).With(v.flags)
	}
	return collection(v.kind, keys, items).With(v.flags)
}

func (v *Value) find(key string) (int, bool) {
	return slices.BinarySearchFunc(v.shared.keys, key, strings.Compare)
}

// NullValue is the null that has no type.
func NullValue() *Value { return null }
