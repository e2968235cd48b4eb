package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// setProduct is the shape count = length(setproduct(R[*].id, L)). The ids are no keys, but the items of R are.
func setProduct(f *Family) []*Source {
	d := f.Members[0].d
	for _, list := range f.lists() {
		factors, _ := syntax.Call(d.resolve(list), "setproduct", -1)
		if !slices.ContainsFunc(factors, func(factor syntax.Expr) bool { return d.counted(factor) != nil }) {
			continue
		}
		parts := make([]part, len(factors))
		for i, factor := range factors {
			parts[i] = part{Source: d.collection(factor)}
			if sibling := d.counted(factor); sibling != nil {
				p, ok := d.keyedPart(sibling.ordering())
				if guards := d.lengthOf(factor).guards; !ok {
					return nil
				} else if parts[i] = p; len(guards)+len(p.Guards) > 0 {
					parts[i] = p.byKey(d, guards)
				}
			}
		}
		s := combinationsOf(parts)
		s.read = func(m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
			member, ok := e.(*hclsyntax.RelativeTraversalExpr)
			if !ok {
				return nil
			}
			l, isLookup := m.lookupAt(syntax.Bare(member.Source), bound)
			step, isIndex := member.Traversal[0].(hcl.TraverseIndex)
			if !isLookup || !isIndex || !m.atPosition(l.index) || d.name(l.list) != d.name(list) {
				return nil
			}
			for i, p := range parts {
				if key, _ := addr.KeyOf(step.Key); key == addr.IntKey(i) {
					if value := p.atItem(m, lookup{list: factors[i]}, hclgen.Attr(in.Item, s.Fields[i].Name), in); value != nil {
						return hclgen.Steps(value, member.Traversal[1:]...)
					}
				}
			}
			return nil
		}
		return []*Source{s}
	}
	return nil
}
