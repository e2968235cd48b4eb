package flow

import (
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Values computes an expression for each choice.
func Values(choices []Choice, e syntax.Expr) []*eval.Value {
	values := make([]*eval.Value, len(choices))
	for i, c := range choices {
		values[i] = c.Env.Eval(e)
	}
	return values
}

// Hashes has one entry for each of the values that differ.
func Hashes(values []*eval.Value) map[uint64]bool {
	seen := map[uint64]bool{}
	for _, v := range values {
		seen[v.Hash()] = true
	}
	return seen
}

// AreDistinct reports whether no two values are equal.
func AreDistinct(values []*eval.Value) bool { return len(Hashes(values)) == len(values) }

// IsOrdered reports whether a value is a list or a tuple.
func IsOrdered(v *eval.Value) bool { return v.Kind() == eval.Tuple || v.Kind() == eval.List }
