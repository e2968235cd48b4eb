package bridge

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// nested names the items of flatten(module.m[*].list), in any spelling, by their instance and their key within it.
func (c context) nested(lists syntax.Expr) Names {
	const instance = "instance"
	var instances, read syntax.Expr
	switch e := syntax.Bare(lists).(type) {
	case *hclsyntax.SplatExpr:
		instances, read = e.Source, hclgen.Apply(e, hclgen.Name(instance))
	case *hclsyntax.ForExpr:
		if e.KeyExpr != nil || e.CondExpr != nil {
			return Names{}
		}
		instances, read = e.CollExpr, hclgen.Substitute(e.ValExpr, e.ValVar, hclgen.Name(instance))
	default:
		return Names{}
	}
	if inner, ok := syntax.Unary(instances, "values"); ok {
		instances = inner
	}
	call, steps := c.module.Blocks[config.ExactRef(instances).Block], syntax.Traversal(read)
	if call == nil || call.Repeat() == nil || len(steps) < 2 || steps.RootName() != instance {
		return Names{}
	}
	output, named := fieldNames(steps[1:])
	if !named {
		return Names{}
	}
	outer, inner := c.instances(instances, call), c.outputOf(call, output)
	if !outer.useful || !outer.exact || !inner.useful || !inner.exact {
		return Names{}
	}
	hasKeys := call.ForEach != nil && c.Keys(call) == nil
	loop := hclgen.Loop{Index: "name", Item: call.Addr.Name, In: instances}
	if !hasKeys {
		if loop.Index = "i"; call.ForEach != nil {
			loop.In = hclgen.Call("values", instances)
		}
	}
	keys := loop.List(func(label, called hclgen.Expr) hclgen.Expr {
		if !hasKeys {
			label = outer.Key(label, nil)
		}
		return hclgen.Loop{Item: "key", In: beside(called, inner.keys)}.List(func(_, key hclgen.Expr) hclgen.Expr {
			return hclgen.Template(label, hclgen.String("/"), key)
		})
	})
	return exactly(hclgen.Call("flatten", keys), union(outer.needs, inner.needs)...)
}
