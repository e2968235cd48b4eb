package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfmod/tfmod/internal/secret"
)

func markFunc(compute func(cty.Value) cty.Value) function.Function {
	return defineWith(anyType, func(args []cty.Value) (cty.Value, error) {
		return compute(args[0]), nil
	}, []function.Parameter{verbatim("value")}, nil)
}

func sensitive(v cty.Value) cty.Value { return v.Mark(secret.Mark) }

func isSensitive(v cty.Value) cty.Value { return cty.BoolVal(v.HasMark(secret.Mark)) }

// nonSensitive leaves the marks of elements, as the engines do.
func nonSensitive(v cty.Value) cty.Value {
	v, marks := v.Unmark()
	delete(marks, secret.Mark)
	return v.WithMarks(marks)
}

// ephemeralAsNull changes nothing: no mark tells an ephemeral value from a sensitive one, and the
// engines keep the latter.
func ephemeralAsNull(v cty.Value) cty.Value { return v }
