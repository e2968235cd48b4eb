package eval

// Flags say what is known about a value besides its content.
type Flags uint8

// The flags.
const (
	// Secret is Terraform's sensitive mark.
	Secret Flags = 1 << iota
	// Ephemeral is Terraform's ephemeral mark. Such a value is Secret too, but nonsensitive() leaves this mark.
	Ephemeral
	// Positional marks a position in a list, and what is computed from one.
	Positional
	// PositionalKeys marks a map whose keys are Positional.
	PositionalKeys
	// Sampled marks a made-up input; see Sample.
	Sampled
	// Measured marks the length of a collection, and what is computed from one.
	Measured
	// numbered marks the result of range(), whose positions are its content.
	numbered
	// opaque marks what has no cty form.
	opaque

	// marks are the flags that pass on as Terraform's marks do.
	marks = Secret | Ephemeral
	// contagious flags pass from operands to results.
	contagious = marks | Positional | Measured
)

// declaredMarks are those that a variable or an output gives its value.
func declaredMarks(sensitive, ephemeral bool) Flags {
	switch {
	case ephemeral:
		return Secret | Ephemeral
	case sensitive:
		return Secret
	}
	return 0
}

// Has reports whether the value itself carries one of the flags.
func (v *Value) Has(flags Flags) bool { return v.flags&flags != 0 }

// Marks are the flags of the value itself that Terraform has too.
func (v *Value) Marks() Flags { return v.flags & marks }

// Holds reports whether the value or a part of it carries one of the flags.
func (v *Value) Holds(flags Flags) bool { return v.deep&flags != 0 }

// With adds flags.
func (v *Value) With(flags Flags) *Value {
	if v.flags&flags == flags || v.kind == Failure {
		return v
	}
	copied := *v
	copied.flags |= flags
	copied.deep |= flags
	return &copied
}

func (v *Value) without(flags Flags) *Value {
	copied := *v
	copied.flags &^= flags
	copied.deep = copied.flags
	for _, item := range v.items[:v.Len()] {
		copied.deep |= item.deep
	}
	return &copied
}

// hand gives a part the flags that it has from being in v.
func (v *Value) hand(part *Value) *Value { return part.With(v.flags & contagious) }
