package pin

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/bridge"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// addition is a new output or variable that takes the names of a list across a module's boundary.
type addition struct {
	module *config.Module
	// list is the output or variable that it goes beside.
	list config.Ref
	name string
	// reference reads it, and in gives the value of that.
	reference syntax.Expr
	in        func(eval.Env) *eval.Value
	// value is that of an output. arguments has what each call passes to a variable.
	value     *names
	arguments map[*config.Tree]*names
}

// fromCallers names a variable's elements by another variable, which each caller that has names sets.
func (n *namer) fromCallers(variable string) syntax.Expr {
	name := bridge.KeysName(n.module, "variable", variable)
	reference := hclgen.Name("var", name)
	if n.module.Variables[name] != nil {
		if slices.ContainsFunc(n.envs, func(env eval.Env) bool { return namesEach(env.Eval(reference), env.Eval(hclgen.Name("var", variable))) }) {
			return reference
		}
		return nil
	}
	calls := map[*config.Block][]eval.Env{}
	trees := map[*config.Block]*config.Tree{}
	for _, env := range n.envs {
		if call := env.Scope.Call; call != nil && call.Block.Body.Attributes[variable] != nil && takesArguments(env.Scope.Tree) {
			calls[call.Block], trees[call.Block] = append(calls[call.Block], call.Env()), env.Scope.Tree
		}
	}
	a := &addition{module: n.module, list: config.Ref{Kind: config.ToVariable, Name: variable}, name: name, reference: reference, arguments: map[*config.Tree]*names{}}
	for call, envs := range calls {
		if given := n.namesOf(trees[call].Parent.Module, envs, call.Body.Attributes[variable].Expr); given != nil {
			a.arguments[trees[call]] = given
		}
	}
	if len(a.arguments) == 0 {
		return nil
	}
	a.in = func(env eval.Env) *eval.Value {
		if call := env.Scope.Call; call != nil && a.arguments[trees[call.Block]] != nil {
			return a.arguments[trees[call.Block]].in(call.Env())
		}
		return eval.NullValue()
	}
	n.needs = append(n.needs, a)
	return reference
}

// takesArguments reports whether an argument can be added to the call of a module.
func takesArguments(tree *config.Tree) bool {
	call := tree.Call
	return !tree.Parent.ReadOnly && isEditable(tree.Parent.Module, call.File) && spansLines(call.Syntax)
}

func spansLines(block *hclsyntax.Block) bool {
	return block.OpenBraceRange.Start.Line < block.CloseBraceRange.Start.Line
}

// fromCallee names the elements of a module's output: by what the call passes, or else by another output.
func (n *namer) fromCallee(e syntax.Expr) syntax.Expr {
	call, output := splitOutput(e)
	if call == nil {
		return nil
	}
	var inside []eval.Env
	for _, env := range n.envs {
		if child := calledIn(env, call); child != nil {
			inside = append(inside, child.Env())
		}
	}
	if len(inside) == 0 {
		return nil
	}
	tree := inside[0].Scope.Tree
	declared := tree.Module.Outputs[output]
	if declared == nil || declared.Body.Attributes["value"] == nil || declared.Sensitive {
		return nil
	}
	name := bridge.KeysName(tree.Module, "output", output)
	reference := hclgen.Attr(call, name)
	if tree.Module.Outputs[name] != nil && n.holds(e, func(list *eval.Value) bool { return list.Len() == n.envs[0].Eval(reference).Len() }) {
		return reference
	}
	inner := n.namesOf(tree.Module, inside, declared.Body.Attributes["value"].Expr)
	if inner == nil {
		return nil
	}
	if passed := passedAs(inner, inside); passed != nil {
		return passed
	}
	if bridge.ReadWhole(n.module, tree.Call.Addr) || tree.ReadOnly || tree.Module.Outputs[name] != nil || !isEditable(tree.Module, tree.Module.FileOf(declared.Body.SrcRange)) {
		return nil
	}
	n.needs = append(n.needs, &addition{
		module: tree.Module, list: config.Ref{Kind: config.ToOutput, Name: output}, name: name, reference: reference, value: inner,
		in: func(env eval.Env) *eval.Value {
			if child := calledIn(env, call); child != nil {
				return inner.in(child.Env())
			}
			return eval.NullValue()
		},
	})
	return reference
}

// splitOutput takes module.m.name, or module.m[key].name, apart.
func splitOutput(e syntax.Expr) (call syntax.Expr, output string) {
	var steps hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		call, steps = hclgen.Name(e.Traversal.RootName()), e.Traversal[1:]
	case *hclsyntax.RelativeTraversalExpr:
		call, steps = e.Source, e.Traversal
	}
	if len(steps) == 0 || addr.StepName(steps, len(steps)-1) == "" {
		return nil, ""
	}
	return hclgen.Steps(call, steps[:len(steps)-1]...), addr.StepName(steps, len(steps)-1)
}

func calledIn(env eval.Env, call syntax.Expr) *eval.Scope {
	if v := env.Eval(call); v.Kind() == eval.Whole {
		return v.Instance().Module()
	}
	return nil
}

// passedAs finds the argument of a call whose items become the named elements, one each and in order.
func passedAs(inner *names, inside []eval.Env) syntax.Expr {
	tree := inside[0].Scope.Tree
	if tree.Call.Repeat() != nil && !flow.IsSwitch(tree.Call) || len(inner.needs) > 0 || dropsItems(tree.Module, inner.expr) {
		return nil
	}
	reached := tree.Module.Reach(inner.expr)
	for _, name := range slices.Sorted(maps.Keys(tree.Call.Body.Attributes)) {
		argument, variable := tree.Call.Body.Attributes[name].Expr, config.Ref{Kind: config.ToVariable, Name: name}
		// A copy of a literal list would be edited apart from it.
		if !slices.Contains(reached, variable) || syntax.Traversal(argument) == nil || syntax.Uses(argument, "count") {
			continue
		}
		for _, listing := range listings(inside[0].Scope.Value(variable)) {
			if !slices.ContainsFunc(inside, func(env eval.Env) bool {
				passed := env.Scope.Call.Env().Eval(listing(argument))
				return !namesEach(passed, inner.in(env)) || !linesUp(env.Scope, variable, listing(hclgen.Declared(variable)), inner)
			}) {
				return listing(argument)
			}
		}
	}
	return nil
}

// listings are the ways to name the items of a collection.
func listings(collection *eval.Value) []func(syntax.Expr) syntax.Expr {
	function := func(name string) func(syntax.Expr) syntax.Expr {
		return func(e syntax.Expr) syntax.Expr { return hclgen.Call(name, e) }
	}
	switch {
	case collection.IsMapping():
		return []func(syntax.Expr) syntax.Expr{function("keys")}
	case collection.Len() == 0:
		return nil
	case !flow.IsOrdered(collection):
		return []func(syntax.Expr) syntax.Expr{function("sort")}
	}
	found := []func(syntax.Expr) syntax.Expr{same, function("sort")}
	for _, field := range flow.NameFields(collection.At(0)) {
		found = append(found, func(e syntax.Expr) syntax.Expr { return fieldOfEach(e, field) })
	}
	return found
}

// linesUp reports whether each element keeps the listed name that is part of its own, also when the items change places.
func linesUp(scope *eval.Scope, variable config.Ref, listed syntax.Expr, inner *names) bool {
	turned := scope.Fork(alter.Only(func(v *eval.Value) *eval.Value {
		if !flow.IsOrdered(v) || v.Len() == 0 {
			return v
		}
		return v.Rebuild(nil, slices.Concat(v.Parts()[1:], v.Parts()[:1]))
	}, variable), nil)
	own := map[string]string{}
	for _, env := range []eval.Env{scope.Env(), turned.Env()} {
		outer, elements := env.Eval(listed), inner.in(env)
		if !namesEach(outer, elements) {
			return false
		}
		for i := range outer.Len() {
			name, _ := outer.At(i).Text()
			element, _ := elements.At(i).Text()
			if earlier, seen := own[name]; seen && earlier != element || !strings.Contains(element, name) {
				return false
			}
			own[name] = element
		}
	}
	return true
}

// dropsItems reports whether a list may leave out some items of those that it is made from.
func dropsItems(m *config.Module, list syntax.Expr) bool {
	drops := func(e syntax.Expr) bool {
		switch e := e.(type) {
		case *hclsyntax.ForExpr:
			return e.CondExpr != nil && syntax.Uses(e.CondExpr, e.ValVar, e.KeyVar)
		case *hclsyntax.FunctionCallExpr:
			return slices.Contains([]string{"compact", "distinct", "slice", "setsubtract", "setintersection", "matchkeys", "coalescelist", "flatten"}, e.Name)
		}
		return false
	}
	return slices.ContainsFunc(flow.Definitions(m, list), func(e syntax.Expr) bool { return syntax.Contains(e, drops) })
}
