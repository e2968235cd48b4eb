package detect

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// combinations makes the sources for a count that is the largest, or the product, of several lengths.
// One factor of a product may be a plain number.
func (d *detector) combinations(f *Family) []*Source {
	s := f.Members[0].size
	if s.op != "max" && s.op != "*" {
		return nil
	}
	parts := make([]*Source, len(s.terms))
	numbered := false
	for i, term := range s.terms {
		switch {
		case len(term.implied) > 0:
			return nil
		case len(term.lists) > 0:
			parts[i] = d.sourceOf(term.lists[0])
		case s.op == "*" && !numbered && !d.measures(term.number) && !d.mayBeFraction(term.number):
			parts[i], numbered = (&Source{Form: Range, Count: term.number}).named(term.number), true
		default:
			return nil
		}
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

// mayBeFraction reports whether a number comes from a division. range() would round it up, and the product does not.
func (d *detector) mayBeFraction(number syntax.Expr) bool {
	_, rounded := syntax.Unary(d.resolve(number), "floor", "ceil")
	return !rounded && d.reaches(number, func(e syntax.Expr) bool { _, _, ok := syntax.Binary(e, hclsyntax.OpDivide); return ok })
}

// factorOrder spells the order in which a member's own reads make the factors vary, or is "".
func (m *Member) factorOrder() string {
	order := ""
	for _, source := range m.d.combinations(&Family{Members: []*Member{m}}) {
		for i := 0; source != nil && i < len(source.Parts); i++ {
			if part := source.Parts[i]; part.Form == Range {
				order += " by " + m.d.factorSize(part).id
			} else {
				order += " by " + m.d.orderOf(part.List)
			}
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
	if m.d.lengthOf(l.list).id == m.d.factorSize(factor).id {
		return m.isDigit(l.index, factor, inner, l.wraps || outermost)
	}
	return factor.Form == Range && m.isDigit(l.index, factor, inner, outermost)
}

func (d *detector) factorSize(factor *Source) size {
	if factor.Form == Range {
		return d.sizeOf(factor.Count)
	}
	return d.lengthOf(factor.List)
}

// numberAt is the plain number of a product whose digit e is, or nil.
func (m *Member) numberAt(e syntax.Expr, s *Source) *Source {
	for i, factor := range s.Parts {
		if factor.Form == Range && m.isDigit(e, factor, s.Parts[i+1:], i == 0) {
			return factor
		}
	}
	return nil
}

// isDigit reports whether an index is a factor's digit of the position. With wraps, it needs no remainder.
func (m *Member) isDigit(index syntax.Expr, factor *Source, inner []*Source, wraps bool) bool {
	d := m.d
	if left, right, ok := syntax.Binary(index, hclsyntax.OpModulo); ok && d.sizeOf(right).id == d.factorSize(factor).id {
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
		strides[i] = d.factorSize(part)
	}
	if len(strides) > 1 {
		strides[0] = combine(size{}, "*", strides)
	}
	return d.sizeOf(divisor).id == strides[0].id
}
