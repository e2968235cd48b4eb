// Package trial supplies the inputs on which a module is examined: the real ones, and
// others made from them, since a block that is empty or switched off today shows nothing.
package trial

import (
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// ModuleInstance is one instance of a module in one environment, as on an empty state.
type ModuleInstance struct {
	Scope *eval.Scope
	// Name says where it is, for messages; it is "" if there is only one.
	Name string
	// Guessed is set where nothing is deployed, so that samples stand in for missing inputs.
	Guessed bool
	// Unknown is set if it stands for instances that cannot be computed, and says why.
	Unknown *eval.Value
}

// ModuleInstances are all the instances of one module. There is at least one, if need be a guessed one.
type ModuleInstances []ModuleInstance

// maxExamined bounds the module instances on which other inputs are tried.
const maxExamined = 3

// Some picks the module instances on which other inputs are tried.
func (ps ModuleInstances) Some() ModuleInstances {
	if len(ps) <= maxExamined {
		return ps
	}
	return ModuleInstances{ps[0], ps[len(ps)/2], ps[len(ps)-1]}
}

// Oracle answers the questions of detection from the module instances.
type Oracle struct {
	Instances ModuleInstances
	filled    *eval.Scope
	graph     config.Graph
}

func (o *Oracle) sampled() *eval.Scope {
	if o.filled == nil {
		o.filled = Filled(o.Instances[0].Scope, nil)
	}
	return o.filled
}

// Kind is that of an expression's value, or eval.Symbol if nothing shows it.
func (o *Oracle) Kind(e syntax.Expr) eval.Kind {
	for _, instance := range o.Instances {
		if v := instance.Scope.Eval(e); v.IsSequence() || v.IsMapping() {
			return v.Kind()
		}
	}
	if v := o.sampled().Eval(e); v.IsSequence() || v.IsMapping() {
		return v.Kind()
	}
	return eval.Symbol
}

// Never reports whether a condition is known to have the other truth for every input in sight.
func (o *Oracle) Never(condition syntax.Expr, truth bool) bool {
	return !slices.ContainsFunc(o.Instances, func(instance ModuleInstance) bool {
		v := instance.Scope.Eval(condition)
		is, known := v.Truth()
		return !known || is == truth || v.Has(eval.Sampled)
	})
}

// Mixed reports whether a value is a map with items for one input in sight, and a list for another.
func (o *Oracle) Mixed(e syntax.Expr) bool {
	var isMap, isList bool
	for _, instance := range o.Instances {
		v := instance.Scope.Eval(e)
		isMap, isList = isMap || v.IsMapping() && v.Len() > 0, isList || v.IsSequence() && v.Len() > 0
	}
	return isMap && isList
}

// SameLength reports whether two collections are equally long for every input in sight.
func (o *Oracle) SameLength(a, b syntax.Expr) bool {
	return !slices.ContainsFunc(o.Instances, func(instance ModuleInstance) bool {
		return instance.Scope.Eval(a).Len() != instance.Scope.Eval(b).Len()
	})
}

// Measures reports whether every caller computes a number with length(), and it is that of the list.
// Before 0.12 a module had to be given the length of a computed list apart from it.
func (o *Oracle) Measures(number, list syntax.Expr) bool {
	return !slices.ContainsFunc(o.Instances, func(instance ModuleInstance) bool {
		given := instance.Scope.Eval(number)
		n, ok := given.Int()
		measured := given.Has(eval.Measured) && (instance.Scope.Call != nil || instance.Guessed)
		return !ok || n != instance.Scope.Eval(list).Len() || !measured && (n > 0 || len(o.Instances) == 1)
	}) && slices.ContainsFunc(o.Instances, func(instance ModuleInstance) bool { return instance.Scope.Eval(number).Has(eval.Measured) })
}

// Positional reports whether the keys of a for_each come from positions for some caller; see shape.Oracle.
func (o *Oracle) Positional(block *config.Block) (positional, guessed, named bool) {
	if !slices.ContainsFunc(o.Instances, func(instance ModuleInstance) bool {
		return !instance.Guessed || shape.Numbers(&o.graph, instance.Scope.Tree, block.ForEach.Expr)
	}) {
		return false, false, false
	}
	for _, instance := range o.Instances {
		if repeat := eval.AsForEach(instance.Scope.Eval(block.ForEach.Expr)); repeat.Len() > 0 {
			if !repeat.Has(eval.PositionalKeys) {
				named = true
				continue
			}
			positional, guessed = true, guessed || instance.Guessed && o.untyped(block.ForEach.Expr)
		}
	}
	if positional || named {
		return positional, guessed, named
	}
	scope := Filled(o.Instances[0].Scope, passing(o.Instances, block.ForEach.Expr))
	return eval.AsForEach(scope.Eval(block.ForEach.Expr)).Has(eval.PositionalKeys), o.untyped(block.ForEach.Expr), false
}

// untyped reports whether e rests on an input of which nothing says whether it is a list or a map.
func (o *Oracle) untyped(e syntax.Expr) bool {
	module := o.Instances[0].Scope.Tree.Module
	for _, ref := range module.Reach(e) {
		variable := module.Variables[ref.Name]
		if ref.Kind == config.ToVariable && variable != nil {
			if t, _ := variable.Type(); t.HasDynamicTypes() && !t.IsCollectionType() {
				return true
			}
		}
		if ref.Kind == config.ToBlock && !o.Instances[0].Scope.Value(ref).IsMapping() && o.Instances[0].Scope.Tree.Child(ref.Block) == nil {
			return true
		}
	}
	return false
}
