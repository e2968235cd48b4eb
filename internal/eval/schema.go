package eval

import (
	"slices"

	"github.com/tfmod/tfmod/internal/provider"
)

// schema is what the provider's schema says of one of the instance's attributes, which state may not show.
func (i *Instance) schema(path string) provider.Attribute {
	return i.Scope.Tree.Module.Providers.Attribute(i.Block.Addr.Mode, i.Block.Addr.Type, path)
}

// Planned is the attribute that the provider makes of an argument, or nil if only the provider can tell.
func (i *Instance) Planned(name string) *Value {
	v, schema := i.Argument(name), i.schema(name)
	switch {
	case schema.Computed && (v.IsString() && v.text == "" || v.IsSequence() && v.Len() == 0):
		return nil // Most providers cannot tell empty from unset.
	case !schema.Set || !v.IsSequence():
		return v
	case slices.ContainsFunc(v.items, (*Value).IsMapping):
		return nil // The order of the set depends on the defaults that the provider fills in.
	}
	items := v.Items()
	if i.Block.Body.Attributes[schema.Adds] != nil {
		items = append(slices.Clip(items), i.Argument(schema.Adds))
	}
	return v.hand(setOf(items))
}

// conform gives a value the sets and the sensitive parts that the schema has at a path and inside it.
func (i *Instance) conform(path string, v *Value) *Value {
	schema := i.schema(path)
	if schema.Encloses {
		v = i.conformInside(path, v)
	}
	if schema.Set && v.isOrdered() {
		set := Sequence(Set, v.items) // State has them in the set's order.
		v = v.hand(set.With(set.deep & marks))
	}
	if schema.Sensitive {
		return v.With(Secret)
	}
	return v
}

// conformInside takes one nested block, or a sequence of them.
func (i *Instance) conformInside(path string, v *Value) *Value {
	if v.Len() == 0 || v.kind == Set {
		return v
	}
	items := make([]*Value, v.Len())
	for at, item := range v.items {
		if v.IsMapping() {
			items[at] = i.conform(path+"."+v.Keys()[at], item)
		} else {
			items[at] = i.conformInside(path, item)
		}
	}
	return v.Rebuild(v.Keys(), items)
}
