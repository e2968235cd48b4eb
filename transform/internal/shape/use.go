package shape

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Use is a lookup by position that Read cannot do without it.
type Use struct {
	List syntax.Expr
	// Aligned is set if the list is made from the items of the source, or else from those of its Field.
	Aligned bool
	Field   string
}

// UseAt reads e as a lookup by the member's position.
func (m *Member) UseAt(s *Source, e syntax.Expr, bound syntax.Names) (Use, bool) {
	l, ok := m.lookupAt(e, bound)
	if !ok {
		return Use{}, false
	}
	d, use := m.d, Use{List: l.list}
	isMadeFrom := func(s *Source) bool {
		return slices.ContainsFunc(s.Expressions(), func(list syntax.Expr) bool { return d.orderOf(list) == d.orderOf(l.list) })
	}
	for _, field := range s.Fields {
		if isMadeFrom(field.Source) && (s.Combined || m.atPosition(l.index)) {
			return Use{l.list, true, field.Name}, true
		}
	}
	switch {
	case m.Loop != nil && !m.Loop.byPosition:
		use.Aligned = m.atPosition(l.index) && syntax.Same(l.list, m.Loop.List)
	case s.Key != nil && len(s.parts) > 0:
		use.Aligned = isMadeFrom(s) || d.orderOf(l.list) == m.ordering() || d.counted(l.list) != nil
	case m.atPosition(l.index):
		use.Aligned = slices.Contains(m.family.Members, d.counted(l.list)) || len(s.Expressions()) > 0 && d.orderOf(s.Expressions()[0]) == d.orderOf(l.list)
	}
	return use, true
}

// Expressions lists the collections and numbers in the configuration that the items are made from.
func (s *Source) Expressions() []syntax.Expr {
	var found []syntax.Expr
	var walk func(e hclgen.Expr)
	walk = func(e hclgen.Expr) {
		_, chooses := e.(*hclsyntax.ConditionalExpr)
		for i, child := range syntax.Children(e) {
			switch {
			case chooses && i == 0:
			case !hclgen.IsWritten(child):
				walk(child)
			case !slices.Contains(found, child):
				found = append(found, child)
			}
		}
	}
	walk(hclgen.Tuple(cmp.Or(s.Written, s.Items), s.Items))
	return found
}
