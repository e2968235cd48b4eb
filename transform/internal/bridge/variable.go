package bridge

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// call is a module call, with what it could pass as the names of one argument.
type call struct {
	context
	names Names
	// served is set if the items that it passes have keys of their own.
	served, deployed bool
}

// input is a variable, or a field of one.
type input struct {
	variable string
	fields   []string
}

func (in input) String() string {
	return strings.Join(append([]string{in.variable}, in.fields...), ".")
}

// variable names the items of an input by an optional variable beside it.
func (c context) variable(list input) Names {
	n := c.once(c.module, config.Ref{Kind: config.ToVariable, Name: list.String()}, func() Names { return c.addVariable(list) })
	n.useful = n.useful || n.keys != nil && c.servesCallersOutOfSight(list)
	if n.own != nil {
		if n.own = nil; c.wish != nil {
			n.own = c.wish.Own
		}
	}
	return n
}

// servesCallersOutOfSight reports whether a variable is worth adding though nobody in sight would set it.
// It is not if other published modules pass the list on, since each would need one too.
func (c context) servesCallersOutOfSight(list input) bool {
	return c.wish != nil && c.wish.HasObjects && c.wish.Module == c.module && c.Published(c.module) &&
		!slices.ContainsFunc(c.calls(list), func(k call) bool { return k.names.optional && c.Published(k.module) })
}

func (c context) addVariable(list input) Names {
	file, declared := declarationOf(c.module, "variable", list.variable)
	if declared == nil || !c.mayEdit(c.module, file) {
		return Names{}
	}
	name, exists := companion(c.module, "variable", list.String(), keysSuffix)
	n := Names{keys: hclgen.Name("var", name), optional: true}
	calls := c.calls(list)
	// A deployed caller that spells its items out would have to spell them twice, so for it they are the default.
	if slices.ContainsFunc(calls, func(k call) bool { return k.names.own != nil || k.served && k.deployed && !k.names.useful }) {
		n.own, n.useful = c.wish.Own, true
	}
	if exists {
		// Blocks may have their keys from it, and another argument would change those without a move.
		n.useful = n.useful || slices.ContainsFunc(calls, func(k call) bool { return k.call.Body.Attributes[name] != nil })
		return n
	}
	use := " Set it to names that are known at plan time, so that removing an item leaves the others alone. Defaults to the positions."
	if n.own != nil {
		use = " Set it if the items are unknown until apply. Defaults to the items themselves."
	}
	variable := &addition{module: c.module, file: file, after: declared, name: name, block: &hclgen.Block{
		Type: "variable", Labels: []string{name}, Attributes: []hclgen.Attribute{
			{Name: "description", Value: hclgen.String(describe(list.String(), keysSuffix) + use)},
			{Name: "type", Value: hclgen.Call("list", hclgen.Name("string"))},
			{Name: "default", Value: hclgen.Null()},
		},
	}}
	n.needs = []*addition{variable}
	for _, k := range calls {
		argument, ok := k.argument(name, n.own != nil)
		if !ok {
			continue
		}
		if !c.mayEdit(k.module, k.call.File) {
			if n.own != nil {
				return Names{}
			}
			continue
		}
		n.needs = append(n.needs, &addition{module: k.module, file: k.call.File, call: k.call, name: name, argument: argument, variable: variable})
		if k.names.useful {
			n.needs, n.useful = union(n.needs, k.names.needs), true
		}
	}
	return n
}

// calls lists those of the context's module that give an input any items.
func (c context) calls(list input) (calls []call) {
	seen := map[*config.Block]bool{}
	for _, r := range c.reached[c.module] {
		if r.Parent == nil || seen[r.Call] || r.Call.Body.Attributes[list.variable] == nil {
			continue
		}
		argument := fieldOf(r.Call.Body.Attributes[list.variable].Expr, list.fields)
		if syntax.IsEmpty(argument) {
			continue
		}
		seen[r.Call] = true
		k := call{context: context{c.tracer, r.Parent.Module, r.Call, c.wish}}
		if argument != nil {
			k.names = k.context.names(argument)
		}
		if c.wish != nil && c.wish.Own != nil {
			through := slices.DeleteFunc(slices.Clone(c.reached[c.wish.Module]), func(below reach) bool { return !passes(below.Tree, r.Call) })
			k.served = len(through) > 0 && !slices.ContainsFunc(through, func(below reach) bool { return !c.wish.Served[below.Tree] })
			k.deployed = slices.ContainsFunc(through, func(below reach) bool { return !below.root.Example })
		}
		calls = append(calls, k)
	}
	return calls
}

func passes(tree *config.Tree, call *config.Block) bool {
	return tree != nil && (tree.Call == call || passes(tree.Parent, call))
}

// argument is what a call passes as names, if it has to pass any. With ownByDefault, null stands for the items.
func (k call) argument(name string, ownByDefault bool) (hclgen.Attribute, bool) {
	switch {
	case !ownByDefault:
		return hclgen.Attribute{Name: name, Value: k.names.keys}, k.names.useful
	case k.served:
		return hclgen.Attribute{}, false
	case !k.names.useful:
		return hclgen.Attribute{Name: name, Value: hclgen.Tuple(), Comment: "Items that are unknown until apply keep their positions, unless they are named here."}, true
	case k.names.optional && k.names.own == nil && syntax.Traversal(k.names.keys) != nil:
		return hclgen.Attribute{Name: name, Value: hclgen.Call("coalesce", k.names.keys, hclgen.Tuple())}, true
	}
	return hclgen.Attribute{Name: name, Value: k.names.keys}, true
}
