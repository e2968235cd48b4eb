package funcs

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfmod/tfmod/internal/secret"
)

var (
	errUndefined = errors.New("the result is not defined for these arguments")
	errWithheld  = errors.New("the arguments are not valid; the detail is withheld because it may hold a secret")
)

func guardAll(functions map[string]function.Function) map[string]function.Function {
	for name, f := range functions {
		functions[name] = guard(f, forecasts[name])
	}
	return functions
}

// guard holds f to the limits, and makes its errors fit to show.
func guard(f function.Function, forecast forecast) function.Function {
	return around(f, func(args []cty.Value) (cty.Value, error) {
		if err := admit(args, forecast); err != nil {
			return cty.NilVal, err
		}
		result, err := f.Call(args)
		if err != nil {
			return cty.NilVal, presentable(err, args)
		}
		return result, surface(result).check()
	})
}

func admit(args []cty.Value, forecast forecast) error {
	for _, arg := range args {
		if !arg.IsKnown() {
			return nil
		}
		if arg.Type() == cty.Number {
			if err := surface(arg).check(); err != nil {
				return err
			}
		}
	}
	if forecast == nil {
		return nil
	}
	return forecast(args)
}

// presentable drops what the libraries put into errors: stack traces, and their arguments.
func presentable(err error, args []cty.Value) error {
	var panicked function.PanicError
	switch {
	case errors.Is(err, ErrLimit):
		return err
	case errors.As(err, &panicked):
		return errUndefined
	case slices.ContainsFunc(args, cty.Value.ContainsMarked), secret.Shaped(err.Error()):
		return errWithheld
	}
	return err
}
