package pin

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// nest is a pin, or a table of nests in the order in which they were added.
type nest struct {
	value cty.Value
	keys  []string
	below map[string]*nest
}

// set reports whether the path was free, or had that value.
func (n *nest) set(path []string, value cty.Value) bool {
	if len(path) == 0 {
		agrees := n.value == cty.NilVal || n.value.RawEquals(value)
		n.value = value
		return agrees
	}
	if n.below[path[0]] == nil {
		if n.below == nil {
			n.below = map[string]*nest{}
		}
		n.below[path[0]], n.keys = &nest{}, append(n.keys, path[0])
	}
	return n.below[path[0]].set(path[1:], value)
}

// merge reports whether the other agrees in what both have.
func (n *nest) merge(other *nest, path ...string) bool {
	if other.below == nil {
		return n.set(path, other.value)
	}
	return !slices.ContainsFunc(other.keys, func(key string) bool { return !n.merge(other.below[key], append(slices.Clip(path), key)...) })
}

// repeats reports whether two items of one table have the same value.
func (n *nest) repeats() bool {
	seen := map[string]bool{}
	return slices.ContainsFunc(n.keys, func(key string) bool {
		inner := n.below[key]
		if inner.below != nil {
			return inner.repeats()
		}
		repeated := seen[inner.value.GoString()]
		seen[inner.value.GoString()] = true
		return repeated
	})
}

func (n *nest) size() int {
	size := 1
	for _, inner := range n.below {
		size += inner.size()
	}
	return size
}

func (n *nest) expr() syntax.Expr {
	if n.below == nil {
		return hclgen.Value(n.value)
	}
	fields := make([]hclgen.Field, len(n.keys))
	for i, key := range n.keys {
		fields[i] = hclgen.Field{Name: key, Value: n.below[key].expr()}
	}
	return hclgen.Table(fields...)
}

func fieldsOf(table syntax.Expr) []hclgen.Field {
	var fields []hclgen.Field
	for _, item := range table.(*hclsyntax.ObjectConsExpr).Items {
		name, _ := syntax.FieldName(item.KeyExpr)
		fields = append(fields, hclgen.Field{Name: name, Value: item.ValueExpr})
	}
	return fields
}

// spell gives a literal one value for all environments, or else one for each workspace. It is nil if neither serves.
func (w *writer) spell(l *literal) (value syntax.Expr, optional bool) {
	environments := slices.Sorted(maps.Keys(l.values))
	if len(environments) == 0 {
		return w.absent, true
	}
	merged, agree := &nest{}, true
	for _, i := range environments {
		agree = merged.merge(l.values[i]) && agree
	}
	alike := agree && !slices.ContainsFunc(environments, func(i int) bool { return l.values[i].size() != merged.size() })
	if !alike && l.object == nil && l.file == nil {
		if all := w.byWorkspace(l, environments); all != nil {
			return hclgen.Call("try", hclgen.Index(all.expr(), hclgen.Name("terraform", "workspace")), w.absent), true
		}
	}
	if !agree || !alike && l.tables[0].isNumber() && merged.repeats() {
		return nil, false
	}
	return merged.expr(), false
}

func (w *writer) byWorkspace(l *literal, environments []int) *nest {
	all := &nest{below: map[string]*nest{}}
	for _, i := range environments {
		workspace := w.Environments[i].Inputs.Workspace
		if all.below[workspace] != nil {
			return nil
		}
		all.below[workspace], all.keys = l.values[i], append(all.keys, workspace)
	}
	return all
}
