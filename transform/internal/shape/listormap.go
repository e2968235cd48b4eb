package shape

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// listOrMap is the shape for_each = { for k, v in var.x : k => v } in a module that takes a map, and to
// which a caller passes a list. The items of a list get names, and those of a map keep their keys.
func listOrMap(f *Family) []*Source {
	for _, m := range f.Members {
		if m.Loop == nil || m.Leader != nil || !m.Loop.takesMaps {
			continue
		}
		isMap := hclgen.Call("can", hclgen.Call("keys", m.Loop.List))
		listed := &Family{Sources: []*Source{m.d.elements(m.Loop.List)}}
		listed.Sources[0].Items = hclgen.Loop{
			Item: Item, In: m.Loop.List, If: func(_, _ hclgen.Expr) hclgen.Expr { return hclgen.Not(isMap) },
		}.List(func(_, item hclgen.Expr) hclgen.Expr { return item })
		for _, member := range f.Members {
			copied := *member
			copied.family, copied.partial = listed, true
			listed.Members = append(listed.Members, &copied)
		}
		s := m.d.elements(m.Loop.List)
		s.element, s.Key = nil, hclgen.Name(OldKey)
		if p, ok := listed.keyed(); ok {
			s.Key, s.Why = hclgen.If(isMap, s.Key, p.key), "the keys of a map stay, and the items of a list get their names"
		}
		return []*Source{s}
	}
	return nil
}

// takesMaps reports whether a loop passes on the keys of an input that is a map for some caller, or by default.
func (d *detector) takesMaps(loop *Loop) bool {
	if loop.Written == nil || !syntax.Is(loop.Key, loop.Index) || TypeOf(d.module, loop.List, nil) != unknownType {
		return false
	}
	for _, ref := range d.module.Reach(loop.List) {
		if variable := d.module.Variables[ref.Name]; variable != nil && syntax.Is(loop.List, "var", ref.Name) {
			if _, isObject := syntax.Bare(variable.Default).(*hclsyntax.ObjectConsExpr); isObject {
				return true
			}
		}
	}
	return d.oracle.Mixed(loop.List)
}
