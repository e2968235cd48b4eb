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
		sources[i] = &Source{Form: Longest, Count: s.number, Parts: ordered, Noun: first.Noun}
	}
	return sources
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
	for i, factor := range ordered {
		factor.Noun = syntax.FreshName(factor.Noun, func(name string) bool {
			return slices.ContainsFunc(ordered[:i], func(other *Source) bool { return other.Noun == name })
		})
	}
	return &Source{Form: Product, Parts: ordered, Noun: ordered[0].Noun + "_" + ordered[len(ordered)-1].Noun}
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
