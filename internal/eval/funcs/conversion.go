package funcs

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

func conversionFunc(want cty.Type) function.Function {
	return defineWith(want, func(args []cty.Value) (cty.Value, error) {
		if collection, ok := collectUniform(args[0], want); ok {
			return collection, nil
		}
		converted, err := convert.Convert(args[0], want)
		if err != nil {
			return cty.NilVal, faultf("cannot convert this %s to %s", args[0].Type().FriendlyName(), want.FriendlyNameForConstraint())
		}
		return converted, nil
	}, []function.Parameter{verbatim("value")}, nil)
}

// collectUniform converts a structure whose elements all have one type. The library would compare
// every pair of elements to find that type.
func collectUniform(v cty.Value, want cty.Type) (cty.Value, bool) {
	v, marks := v.Unmark()
	fits := v.Type().IsTupleType() && isSequence(want) || v.Type().IsObjectType() && want.IsMapType()
	if !fits || v.IsNull() || v.LengthInt() == 0 {
		return cty.NilVal, false
	}
	items := v.AsValueSlice()
	for _, item := range items {
		if !item.Type().Equals(items[0].Type()) || item.Type().HasDynamicTypes() {
			return cty.NilVal, false
		}
	}
	switch {
	case want.IsListType():
		v = cty.ListVal(items)
	case want.IsSetType():
		v = cty.SetVal(items)
	default:
		v = cty.MapVal(v.AsValueMap())
	}
	return v.WithMarks(marks), true
}
