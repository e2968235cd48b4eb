package funcs

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var (
	anyType       = cty.DynamicPseudoType
	anyList       = cty.List(anyType)
	stringListMap = cty.Map(cty.List(cty.String))
)

// body computes a function's result.
type body func(args []cty.Value) (cty.Value, error)

// define makes a function that takes no nulls, and whose result has every mark of its arguments.
func define(result cty.Type, compute body, types ...cty.Type) function.Function {
	params := make([]function.Parameter, len(types))
	for i, ty := range types {
		params[i] = function.Parameter{Name: fmt.Sprintf("argument %d", i+1), Type: ty}
	}
	return defineWith(result, compute, params, nil)
}

func defineWith(result cty.Type, compute body, params []function.Parameter, rest *function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:   params,
		VarParam: rest,
		Type:     function.StaticReturnType(result),
		Impl:     guard(compute),
	})
}

// verbatim is a parameter that receives any value as it is, null or marked.
func verbatim(name string) function.Parameter {
	return function.Parameter{Name: name, Type: anyType, AllowNull: true, AllowDynamicType: true, AllowMarked: true}
}

func stringFunc(compute func(string) (string, error)) function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		text, err := compute(args[0].AsString())
		return cty.StringVal(text), err
	}, cty.String)
}

func predicateFunc(holds func(text, part string) bool) function.Function {
	return define(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

// around makes a function with the parameters of f, which hands its arguments untouched to call.
func around(f function.Function, call body) function.Function {
	open := func(p *function.Parameter) { p.AllowMarked, p.AllowDynamicType, p.AllowUnknown = true, true, true }
	params, rest := f.Params(), f.VarParam()
	for i := range params {
		open(&params[i])
	}
	if rest != nil {
		open(rest)
	}
	return defineWith(anyType, call, params, rest)
}

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() || ty.IsSetType() }

func listOf(element cty.Type, items []cty.Value) cty.Value {
	if len(items) == 0 {
		return cty.ListValEmpty(element)
	}
	return cty.ListVal(items)
}
