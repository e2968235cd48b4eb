package shape

import (
	"slices"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// sideBySide is the shape of several lists that are read at one position. They make
// one list of rows, for when the first alone does not tell the items apart.
func sideBySide(f *Family) []*Source {
	if len(f.Sources) == 0 || f.Sources[0].Written == nil || f.Sources[0].element == nil {
		return nil
	}
	d, first := f.Members[0].d, f.Sources[0]
	members := f.servedBy(first)
	parts, reads := []*Source{first}, []lookup{{list: first.Written}}
	for _, reader := range members {
		// The rows must exist whenever any member has instances.
		if slices.ContainsFunc(members, func(m *Member) bool { return !m.implies(reader) }) {
			continue
		}
		for _, l := range reader.lookups {
			known := slices.ContainsFunc(reads, func(other lookup) bool { return d.orderOf(other.list) == d.orderOf(l.list) })
			// A list that element() wraps around, such as zones, has no entry for each item.
			if !known && !l.optional && !l.padded && reader.IsPosition(l.index) && d.counted(l.list) == nil && (!l.wraps || d.oracle.SameLength(l.list, first.Written)) {
				parts, reads = append(parts, d.elements(l.list)), append(reads, l)
			}
		}
	}
	if len(parts) == 1 {
		return nil
	}
	s := objectsOf(parts, " beside ")
	for i, l := range reads {
		s.Fields[i].Shared = l.wraps || !d.oracle.SameLength(l.list, first.Written)
	}
	s.Variable, s.Guards, s.serves, s.Evaluated = "row", first.Guards, first.serves, false
	s.Items = hclgen.Loop{Item: s.Fields[0].Name, In: first.Items}.List(func(i, item hclgen.Expr) hclgen.Expr {
		values := []hclgen.Expr{item}
		for _, l := range reads[1:] {
			values = append(values, l.at(i))
		}
		return s.object(values)
	})
	s.read = func(m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
		l, ok := m.lookupAt(e, bound)
		for i, field := range s.Fields {
			if ok && m.atPosition(l.index) && (l.wraps && !l.padded || !reads[i].wraps) {
				if value := (part{Source: field.Source}).atItem(m, l, hclgen.Attr(in.Item, field.Name), in); value != nil {
					return value
				}
			}
		}
		return nil
	}
	return []*Source{s}
}
