package eval

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/state"
)

// object is what the view may read from state.
func (i *Instance) object() *state.Object {
	options, mode := i.Scope.world.options, i.Block.Addr.Mode
	if options.Objects == nil || i.phantom || mode == addr.Module || !options.WithState && (mode != addr.Data || i.Deferred()) {
		return nil
	}
	return options.Objects(i)
}

// objectFor is the object to read an attribute from, or nil.
func (i *Instance) objectFor(attribute string) *state.Object {
	object := i.object()
	if outdated := i.Scope.world.options.Outdated; object != nil && outdated != nil && outdated(i, attribute) {
		return nil
	}
	return object
}

// Deferred reports whether a plan on an empty state leaves a data source to be read during apply.
func (i *Instance) Deferred() bool {
	if i.deferred == nil {
		i.deferred = falseValue // Ends a cycle of data sources.
		i.deferred = Bool(i.waitsForApply())
	}
	return i.deferred == trueValue
}

func (i *Instance) waitsForApply() bool {
	for call := i.Scope.Call; call != nil; call = call.Scope.Call {
		if call.waitsForResources() {
			return true
		}
	}
	if i.waitsForResources() {
		return true
	}
	direct := false
	for _, argument := range i.Block.Arguments() {
		for _, node := range i.Scope.Tree.Mentioned(argument.Expr, argument.Bound) {
			direct = direct || isResource(node)
		}
	}
	return direct || slices.ContainsFunc(i.ArgumentNames(), func(name string) bool {
		v := i.Argument(name)
		return !v.Known() && v.Why().UntilApply
	})
}

func isResource(node config.Node) bool {
	return node.Ref.Kind == config.ToBlock && node.Ref.Block.Mode == addr.Managed
}

func (i *Instance) waitsForResources() bool {
	list := i.Block.Body.Attributes["depends_on"]
	if list == nil {
		return false
	}
	for node := range i.Scope.world.graph.Closure(i.Scope.Tree.Mentioned(list.Expr, nil)...) {
		if isResource(node) {
			return true
		}
	}
	return false
}

func (i *Instance) unknown(attribute string) Unknown {
	mode := i.Block.Addr.Mode
	return Unknown{
		What:       i.Path().WithoutKeys().String() + attribute,
		UntilApply: mode == addr.Managed || mode == addr.Data && i.Deferred(),
	}
}
