package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"
)

// signum takes no fraction in the engines, unlike in the library.
func signum(args []cty.Value) (cty.Value, error) {
	var n int64
	if gocty.FromCtyValue(args[0], &n) != nil {
		return cty.NilVal, fault("the argument must be a whole number")
	}
	return cty.NumberIntVal(max(-1, min(n, 1))), nil
}

func sum(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0].Type()) || args[0].LengthInt() == 0 {
		return cty.NilVal, fault("the argument must be a list, a set or a tuple, and not empty")
	}
	var total cty.Value
	for i, item := range args[0].AsValueSlice() {
		number, err := convert.Convert(item, cty.Number)
		switch {
		case err != nil || number.IsNull():
			return cty.NilVal, faultf("element %d is not a number", i)
		case surface(number).hugeNumber:
			return cty.NilVal, errExponent
		case i == 0:
			total = number // Starting from zero could change the precision.
		default:
			total = total.Add(number)
		}
	}
	return total, nil
}
