package detect

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// combinations makes the sources for a count that is the largest, or the product, of several lengths.
func (d *detector) combinations(f *Family) []*Source {
	s := f.Members[0].size
	if s.op != "max" && s.op != "*" {
		return nil
	}
	parts := make([]*Source, len(s.terms))
	for i, term := range s.terms {
		if len(term.lists) == 0 || len(term.implied) > 0 {
			return nil
		}
		parts[i] = d.sourceOf(term.lists[0])
	}
	if s.op == "*" {
		return []*Source{d.product(f, parts)}
	}
	sources := make([]*Source, len(parts))
	for i, first := range parts {
		ordered := append([]*Source{first}, slices.Delete(slices.Clone(parts), i, i+1)...)
		sources[i] = &Source{Form: Longest, Count: s.number, Parts: ordered, Noun: first.Noun, Variable: first.Variable}
	}
	return sources
}

// factorOrder spells the order in which a member's own reads make the factors vary, or is "".
func (m *Member) factorOrder() string {
	order := ""
	for _, source := range m.d.combinations(&Family{Members: []*Member{m}}) {
		for i := 0; source != nil && i < len(source.Parts); i++ {
			order += " by " + m.d.orderOf(source.Parts[i].List)
		}
	}
	return order
}

// product orders the factors by how the members divide their position. It returns nil if they do not.
func (d *detector) product(f *Family, factors []*Source) *Source {
	var ordered []*Source
	for len(factors) > 0 {
		next := slices.IndexFunc(factors, func(factor *Source) bool {
			return slices.ContainsFunc(f.Members, func(m *Member) bool {
				return slices.ContainsFunc(m.lookups, func(l lookup) bool { return m.picks(l, factor, ordered, len(factors) == 1) })
			})
		})
		if next < 0 {
			return nil
		}
		ordered = slices.Insert(ordered, 0, factors[next])
		factors = slices.Delete(factors, next, next+1)
	}
	return objectsOf(Product, ordered)
}

// objectsOf gives each part a field name of its own.
func objectsOf(form Form, parts []*Source) *Source {
	for i, part := range parts {
		taken := func(name string) bool {
			return name == "i" || slices.ContainsFunc(parts[:i], func(other *Source) bool { return other.Noun == name })
		}
		if !taken(part.Variable) {
			part.Noun = part.Variable
		}
		part.Noun = syntax.FreshName(part.Noun, taken)
	}
	variable := "pair"
	if len(parts) > 2 || form == Rows {
		variable = "row"
	}
	return &Source{Form: form, Parts: parts, Noun: parts[0].Noun + "_" + parts[len(parts)-1].Noun, Variable: variable}
}

// addRows offers the lists that are read side by side as one, for when the first alone does not tell the items apart.
func (f *Family) addRows() {
	first := *f.Sources[0]
	if first.Form != Elements && first.Form != Prefix || slices.ContainsFunc(f.Members, func(m *Member) bool { return m.Loop != nil }) {
		return
	}
	parts := []*Source{&first}
	for _, reader := range f.Members {
		// The rows must exist whenever any member has instances.
		if slices.ContainsFunc(f.Members, func(m *Member) bool { return !m.implies(reader) }) {
			continue
		}
		d := reader.d
		for _, l := range reader.lookups {
			known := slices.ContainsFunc(parts, func(part *Source) bool { return d.orderOf(part.List) == d.orderOf(l.list) })
			if !known && !l.optional && !l.padded && reader.IsPosition(l.index) && d.counted(l.list) == nil && d.inStep(l, first.List) {
				parts = append(parts, (&Source{List: l.list, Wraps: l.wraps}).named(l.list))
			}
		}
	}
	if len(parts) > 1 {
		rows := objectsOf(Rows, parts)
		rows.Guards = first.Guards
		at := slices.IndexFunc(f.Sources[1:], func(s *Source) bool { return s.Form == Prefix })
		if at < 0 {
			at = len(f.Sources) - 1
		}
		f.Sources = slices.Insert(f.Sources, at+1, rows)
	}
}

// inStep tells a list that has an entry for each item from one that element() wraps around, such as zones.
func (d *detector) inStep(l lookup, items syntax.Expr) bool {
	return !l.wraps || d.oracle.SameLength(l.list, items)
}

// picks reports whether a lookup reads a factor's digit of the position, where inner are the factors that vary faster.
func (m *Member) picks(l lookup, factor *Source, inner []*Source, outermost bool) bool {
	d := m.d
	length := d.lengthOf(factor.List).id
	if d.lengthOf(l.list).id != length {
		return false
	}
	index, wraps := l.index, l.wraps || outermost
	if left, right, ok := syntax.Binary(index, hclsyntax.OpModulo); ok && d.sizeOf(right).id == length {
		index, wraps = left, true
	}
	if len(inner) == 0 {
		return wraps && m.IsPosition(index)
	}
	quotient, floored := syntax.Unary(index, "floor")
	if !floored {
		return false
	}
	position, divisor, ok := syntax.Binary(quotient, hclsyntax.OpDivide)
	if !ok || !wraps || !m.IsPosition(position) {
		return false
	}
	strides := make([]size, len(inner))
	for i, part := range inner {
		strides[i] = d.lengthOf(part.List)
	}
	if len(strides) > 1 {
		strides[0] = combine(size{}, "*", strides)
	}
	return d.sizeOf(divisor).id == strides[0].id
}
