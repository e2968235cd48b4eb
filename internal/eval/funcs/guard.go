package funcs

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// fault is an error whose text holds no part of an argument. No other is shown, because a secret
// need not be marked, and the libraries quote what they cannot read.
type fault string

func (f fault) Error() string { return string(f) }

func faultf(format string, args ...any) error { return fault(fmt.Sprintf(format, args...)) }

const errInvalid = fault("the arguments are not valid")

// guard holds compute to the limits, and makes its errors fit to show.
func guard(compute body) function.ImplFunc {
	return func(args []cty.Value, _ cty.Type) (result cty.Value, err error) {
		// cty would catch a panic too, but puts its value and the stack into the error.
		defer func() {
			if recover() != nil {
				result, err = cty.NilVal, errInvalid
			}
		}()
		for _, arg := range args {
			if arg.Type() == cty.Number && surface(arg).hugeNumber {
				return cty.NilVal, errExponent
			}
		}
		if result, err = compute(args); err != nil {
			return cty.NilVal, presentable(err)
		}
		return result, surface(result).check()
	}
}

func presentable(err error) error {
	if errors.Is(err, ErrLimit) {
		return err
	}
	if own, ok := errors.AsType[fault](err); ok {
		return own
	}
	if access, ok := errors.AsType[*fs.PathError](err); ok {
		return fault("cannot read the file: " + access.Err.Error())
	}
	return errInvalid
}

// adopt guards a function of a library.
func adopt(f function.Function, forecast forecast) function.Function {
	if forecast == nil {
		return around(f, f.Call)
	}
	return around(f, func(args []cty.Value) (cty.Value, error) {
		for _, arg := range args {
			if !arg.IsKnown() {
				return f.Call(args)
			}
		}
		if err := forecast(args); err != nil {
			return cty.NilVal, err
		}
		return f.Call(args)
	})
}
