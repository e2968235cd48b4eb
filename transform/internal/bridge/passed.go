package bridge

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// passed names the items of an output by the argument that the module makes them from. It serves where the module
// cannot gain an output. Only values show that the two line up, so an item past the argument's end keeps its position.
func (c context) passed(instance syntax.Expr, call *config.Block, output []string) Names {
	for _, argument := range syntax.Attributes(call.Body) {
		if call.IsMeta(argument.Name) || syntax.Traversal(argument.Expr) == nil || syntax.Uses(argument.Expr, "each") {
			continue
		}
		for _, keys := range []hclgen.Expr{
			argument.Expr,
			hclgen.Call("keys", argument.Expr),
			hclgen.Splat(argument.Expr, func(item hclgen.Expr) hclgen.Expr { return hclgen.Attr(item, "name") }),
		} {
			if c.checked(keys, keys).useful && c.linesUp(instance, argument.Name, output, argument.Expr, keys) {
				return Names{keys: keys, useful: true}
			}
		}
	}
	return Names{}
}

// linesUp reports whether each id belongs to an object that holds its key, and goes when its item does.
func (c context) linesUp(instance syntax.Expr, variable string, output []string, argument, keys hclgen.Expr) (shown bool) {
	for _, env := range c.envs() {
		called := env.Eval(instance)
		ids, names := valueAt(called, output), env.Eval(keys)
		if ids.Len() == 0 {
			continue
		}
		if called.Instance() == nil || !env.Eval(argument).Known() || names.Kind() == eval.Set || names.Len() != ids.Len() {
			return false
		}
		for i, id := range ids.Items() {
			if name, _ := names.At(i).Text(); !belongsTo(id, name) {
				return false
			}
		}
		fewer := called.Instance().Module().Fork(func(_ *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
			if leaf.Ref != (config.Ref{Kind: config.ToVariable, Name: variable}) || v.Len() == 0 {
				return v
			}
			return v.Rebuild(v.Keys()[min(1, len(v.Keys())):], v.Parts()[1:])
		}, nil)
		if valueAt(fewer.Value(config.Ref{Kind: config.ToOutput, Name: output[0]}), output[1:]).Len() != ids.Len()-1 {
			return false
		}
		shown = true
	}
	return shown
}

func valueAt(v *eval.Value, fields []string) *eval.Value {
	for _, field := range fields {
		v = v.Attr(field)
	}
	return v
}

func belongsTo(id *eval.Value, name string) bool {
	object := id.Instance()
	if operands := id.Operands(); object == nil && len(operands) > 0 {
		object = operands[0].Instance()
	}
	return object != nil && (object.Key.IsString() && object.Key.Text() == name ||
		slices.ContainsFunc(object.ArgumentNames(), func(argument string) bool { return mentions(object.Argument(argument), name) }))
}

func mentions(v *eval.Value, name string) bool {
	text, _ := v.Text()
	inner := func(part *eval.Value) bool { return mentions(part, name) }
	return strings.Contains(text, name) || slices.ContainsFunc(v.Items(), inner)
}
