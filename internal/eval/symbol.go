package eval

import (
	"fmt"
	"slices"
)

// The operations of symbols, besides the names of functions and operators.
const (
	// OpInput stands for a value that was not given. Its operand is the name.
	OpInput = "<input>"
	// OpGet reads its second operand from its first, which may be a Whole.
	OpGet = "<get>"
	// OpTemplate joins its operands as strings.
	OpTemplate = "<template>"
	// opCondition has a condition and two results.
	opCondition = "<condition>"
	// opChoice picks by an unknown position (and a way of counting) from known options.
	opChoice  = "<choice>"
	opLoop    = "<for>"
	opElement = "<element>"
	opSplat   = "<splat>"
)

// Input makes a symbol that equals only those of the same name.
func Input(name string) *Value { return symbol(OpInput, String(name)) }

func symbol(op string, operands ...*Value) *Value {
	v := &Value{kind: Symbol, text: op, items: operands, shared: &shared{}, flags: opaque}
	for _, operand := range operands {
		v.flags |= operand.deep & contagious
	}
	v.deep = v.flags
	return v
}

// Op is the operation of a Symbol, and otherwise "".
func (v *Value) Op() string {
	if v.kind != Symbol {
		return ""
	}
	return v.text
}

// Operands lists what a Symbol is computed from. The caller may not change the slice.
func (v *Value) Operands() []*Value {
	if v.kind != Symbol {
		return nil
	}
	return v.items
}

// choose applies read to each option of a choice, so that it does not matter whether
// an attribute is read before or after an unknown position picks the instance.
func (v *Value) choose(read func(option *Value) *Value) *Value {
	options := slices.Clone(v.items[2].items)
	for i, option := range options {
		if options[i] = read(option); options[i].Failed() {
			options[i] = Input("an invalid option")
		}
	}
	return choice(v.items[0], v.items[1], options)
}

func choice(position, counting *Value, options []*Value) *Value {
	v := symbol(opChoice, position, counting, Sequence(Tuple, options))
	for _, option := range options {
		if option.Op() == opChoice {
			v.shared.nesting = max(v.shared.nesting, option.shared.nesting+1)
		}
	}
	return v
}

// isChoice is false for deep choices of choices, where the work of choose grows exponentially.
func (v *Value) isChoice() bool {
	return v.Op() == opChoice && v.shared.nesting < maxChoiceNesting && !v.items[2].Failed()
}

// Unknown names the first thing that keeps a value from being known.
type Unknown struct {
	What string
	// UntilApply tells what only a provider knows from an input that was not given.
	UntilApply bool
}

// Why explains a value that is not Known. It prefers a cause that more input would not remove.
func (v *Value) Why() Unknown {
	var found Unknown
	seen := map[*Value]bool{}
	var walk func(v *Value)
	walk = func(v *Value) {
		if v.Known() || seen[v] || found.UntilApply {
			return
		}
		seen[v] = true
		if cause, ok := v.cause(); ok {
			if found.What == "" || cause.UntilApply {
				found = cause
			}
			return
		}
		for _, part := range v.items {
			walk(part)
		}
	}
	walk(v)
	return found
}

func (v *Value) cause() (Unknown, bool) {
	switch {
	case v.kind == Failure:
		return Unknown{What: v.text}, true
	case v.kind == Whole:
		return v.instance.unknown(""), true
	case v.Op() == OpInput:
		return Unknown{What: v.items[0].text}, true
	case v.Op() == OpGet && v.items[0].kind == Whole:
		return v.items[0].instance.unknown("." + v.items[1].text), true
	case v.kind == Symbol && !slices.ContainsFunc(v.items, func(operand *Value) bool { return !operand.Known() }):
		return Unknown{What: "the result of " + v.text + "()", UntilApply: slices.Contains(impure, v.text)}, true
	}
	return Unknown{}, false
}

var impure = []string{"timestamp", "uuid", "bcrypt"}

// Fail makes a Failure. The cause may not hold a value, since that may be a secret.
func Fail(cause string) *Value { return fail("%s", cause) }

// fail makes a Failure. The text never holds a value, since that may be a secret.
func fail(format string, args ...any) *Value {
	return &Value{kind: Failure, text: fmt.Sprintf(format, args...), flags: opaque, deep: opaque}
}

// Cause says why a Failure failed.
func (v *Value) Cause() string {
	if v.kind != Failure {
		return ""
	}
	return v.text
}

func firstFailure(values ...*Value) *Value {
	for _, v := range values {
		if v.kind == Failure {
			return v
		}
	}
	return nil
}
