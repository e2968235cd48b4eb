package eval

import "slices"

// Calls remembers what built-in functions gave for strings and numbers. A root is evaluated many times with
// nearly the same inputs, and such a call costs far more than looking it up. It is not safe for concurrent use.
type Calls map[uint64]*Value

// These bound its memory.
const (
	maxCalls        = 100_000
	maxResultWeight = 8
)

// find gives the hash of a call, which is 0 if it cannot be remembered, and its result or nil.
func (c Calls) find(function string, args *Value) (call uint64, result *Value) {
	if c == nil || slices.ContainsFunc(args.items, func(arg *Value) bool { return arg.kind != Primitive }) {
		return 0, nil
	}
	call = Mix(hashText(function), args.Hash())
	return call, c[call]
}

func (c Calls) keep(call uint64, result *Value) {
	if call != 0 && result.kind == Primitive && result.weight <= maxResultWeight && len(c) < maxCalls {
		c[call] = result
	}
}
