package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfmod/tfmod/internal/eval/funcs"
)

func (env Env) call(e *hclsyntax.FunctionCallExpr) *Value {
	name := strings.TrimPrefix(e.Name, "core::")
	switch {
	case name == "try" && !e.ExpandFinal:
		return env.try(e)
	case name == "can" && len(e.Args) == 1:
		return can(env.Eval(e.Args[0]))
	case name == "convert" && len(e.Args) == 2:
		t, defaults, diags := typeexpr.TypeConstraintWithDefaults(e.Args[1])
		if diags.HasErrors() {
			return fail("the second argument of convert() is not a type")
		}
		v := env.Eval(e.Args[0]).convert(t, defaults)
		env.Scope.spend(stepsToConvert(v, false))
		return v
	}
	args := env.all(e.Args)
	if failure := firstFailure(args...); failure != nil {
		return failure
	}
	if e.ExpandFinal {
		last := args[len(args)-1].spread()
		if last.kind == Symbol {
			return symbol(name+"...", args...)
		}
		if !last.IsSequence() {
			return fail("the last argument of %s() cannot be expanded", name)
		}
		args = append(args[:len(args)-1], last.Items()...)
	}
	if structural := structurals[name]; structural != nil {
		env.Scope.spend(stepsToSearch(name, args))
		if result := structural(args); result != nil {
			env.Scope.spend(stepsOfStructural(name, args, result))
			return result
		}
	}
	return env.Scope.callBuiltIn(name, args)
}

// try is unknown as soon as a part of the value is, as in Terraform.
func (env Env) try(e *hclsyntax.FunctionCallExpr) *Value {
	result := fail("every argument of try() fails")
	for i, arg := range e.Args {
		switch v := env.Eval(arg); {
		case v.Failed():
		case v.Known() || v.inState():
			return v
		default:
			result = symbol("try", append([]*Value{v}, env.all(e.Args[i+1:])...)...)
			// The fallbacks take part in equality, but do not make the result secret.
			result.flags = v.deep&contagious | opaque
			result.deep = result.flags
			return result
		}
	}
	return result
}

// inState reports whether all that is not Known in v is instances whose objects or outputs are.
func (v *Value) inState() bool {
	if v.kind == Whole {
		if outputs := v.instance.outputs(); outputs != nil {
			return outputs.inState()
		}
		return v.instance.objectFor("id") != nil
	}
	return v.kind < Whole && !slices.ContainsFunc(v.items, func(item *Value) bool { return !item.Known() && !item.inState() })
}

func can(v *Value) *Value {
	if v.Failed() || v.Known() || v.inState() {
		return Bool(!v.Failed())
	}
	return symbol("can", v)
}

func (s *Scope) callBuiltIn(name string, args []*Value) *Value {
	f, ok := s.world.functions.Lookup(name)
	all := Sequence(Tuple, args)
	if all.Failed() {
		return all
	}
	if !ok || !all.Known() {
		return symbol(name, args...)
	}
	if sample := sampleContent(name, args); sample != nil {
		return sample.With(all.deep & marks)
	}
	converted := asParameters(f, args)
	if !s.afford(stepsOfBuiltIn(name, converted)) {
		return tooLong
	}
	call, remembered := s.world.options.Calls.find(name, all)
	if remembered != nil {
		s.spend(stepsOfCty * int(remembered.weight))
		return remembered.With(all.deep & (contagious | Sampled))
	}
	result, err := apply(f, converted)
	switch {
	case errors.Is(err, funcs.ErrFileSize):
		// Archives and images of this size are in real use, mostly for their hashes.
		return symbol(name, args...)
	case errors.Is(err, funcs.ErrLimit) && !all.Holds(Sampled):
		return exceed("in " + name + "(), " + funcs.LimitCause(err))
	case err != nil && all.Holds(Sampled), err == nil && (!result.IsWhollyKnown() || isInfinite(result)):
		return symbol(name, args...)
	case err != nil:
		return fail("the call of %s() fails", name)
	}
	v := FromCty(result)
	s.world.options.Calls.keep(call, v)
	s.spend(stepsOfCty * int(v.weight))
	if v.Len() == 0 {
		return v.With(all.deep & (contagious | Sampled) &^ sampledIfCollection(v))
	}
	if all.Holds(Positional | Sampled) {
		v = adopt(v, all, name)
	}
	return v.With(all.deep & marks)
}

func sampledIfCollection(v *Value) Flags {
	if v.kind == Primitive {
		return 0
	}
	return Sampled
}

func asParameters(f function.Function, args []*Value) []*Value {
	parameters, converted := f.Params(), slices.Clone(args)
	for i, arg := range args {
		switch {
		case i < len(parameters):
			converted[i] = arg.convert(parameters[i].Type, nil)
		case f.VarParam() != nil:
			converted[i] = arg.convert(f.VarParam().Type, nil)
		}
	}
	return converted
}

func apply(f function.Function, args []*Value) (cty.Value, error) {
	plain := make([]cty.Value, len(args))
	for i, arg := range args {
		if !arg.Known() {
			return cty.NilVal, errors.New("wrong type")
		}
		plain[i] = arg.Cty()
	}
	return f.Call(plain)
}

// adopt gives the elements that a function such as distinct() only passed on the flags that they had.
func adopt(result, args *Value, name string) *Value {
	originals := map[uint64]*Value{}
	for _, arg := range args.items {
		for _, item := range arg.Items() {
			originals[item.Hash()] = item
		}
	}
	made := args.deep & Sampled
	if name == "formatlist" || name == "split" {
		made |= args.deep & Positional
	}
	var restore func(v *Value) *Value
	restore = func(v *Value) *Value {
		if original := originals[v.Hash()]; original != nil {
			return original
		}
		if v.kind == Primitive {
			return v.With(made)
		}
		if v.Len() == 0 {
			return v
		}
		items := make([]*Value, v.Len())
		for i := range items {
			items[i] = restore(v.items[i])
		}
		return collection(v.kind, v.Keys(), items)
	}
	return restore(result)
}
