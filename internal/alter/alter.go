// Package alter makes changed copies of values, with which a module can be evaluated again.
package alter

import (
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// Parts changes each element of a collection. Any other value stays as it is.
func Parts(v *eval.Value, change func(part *eval.Value) *eval.Value) *eval.Value {
	if v.Len() == 0 {
		return v
	}
	parts := make([]*eval.Value, v.Len())
	for i, part := range v.Parts() {
		parts[i] = change(part)
	}
	return v.Rebuild(v.Keys(), parts)
}

// Fields gives those of a map or an object, but for some. Any other value has none.
func Fields(v *eval.Value, except ...string) map[string]*eval.Value {
	fields := map[string]*eval.Value{}
	for i, name := range v.Keys() {
		if !slices.Contains(except, name) {
			fields[name] = v.At(i)
		}
	}
	return fields
}

// Only changes the values of some variables or locals.
func Only(change func(*eval.Value) *eval.Value, refs ...config.Ref) eval.Alteration {
	return func(_ *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		if slices.Contains(refs, leaf.Ref) {
			return change(v)
		}
		return v
	}
}

// Set gives some variables or locals one value.
func Set(v *eval.Value, refs ...config.Ref) eval.Alteration {
	return Only(func(*eval.Value) *eval.Value { return v }, refs...)
}

// Chain makes one alteration after another. Any may be nil.
func Chain(alterations ...eval.Alteration) eval.Alteration {
	return func(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		for _, next := range alterations {
			if next != nil {
				v = next(scope, leaf, v)
			}
		}
		return v
	}
}
