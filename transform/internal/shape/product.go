package shape

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// product is the shape count = A * B, of lengths or numbers, whose members take the
// position apart by floor(count.index / B) and count.index % B. Its items are the combinations.
func product(f *Family) []*Source {
	if len(f.Sources) > 0 {
		return nil
	}
	return f.productOf(factorOrder(f.Members, "floor"), "floor")
}

func productOrder(m *Member) string {
	if m.size.op != "*" {
		return ""
	}
	order := m.size.id
	for _, factor := range factorOrder([]*Member{m}, "floor") {
		order += " by " + factor.id
	}
	return order
}

// factorOrder sorts the factors by how the members divide their position, the slowest first. It is nil if they do not.
func factorOrder(members []*Member, rounding string) []size {
	if members[0].size.op != "*" {
		return nil
	}
	var ordered []size
	for factors := slices.Clone(members[0].size.terms); len(factors) > 0; {
		next := slices.IndexFunc(factors, func(factor size) bool {
			digit := digit{factor, ordered, len(factors) == 1, rounding}
			return slices.ContainsFunc(members, func(m *Member) bool {
				return slices.ContainsFunc(m.lookups, func(l lookup) bool { return digit.picks(m, l) }) ||
					len(factor.lists) == 0 && m.contains(func(e syntax.Expr) bool { return digit.is(m, e, false) })
			})
		})
		if next < 0 {
			return nil
		}
		ordered = slices.Insert(ordered, 0, factors[next])
		factors = slices.Delete(factors, next, next+1)
	}
	return ordered
}

func (f *Family) productOf(factors []size, rounding string) []*Source {
	parts := make([]part, len(factors))
	for i, factor := range factors {
		if parts[i] = f.factor(factor); parts[i].Source == nil {
			return nil
		}
	}
	if len(parts) == 0 {
		return nil
	}
	s := combinationsOf(parts)
	s.read = func(m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
		l, isLookup := m.lookupAt(e, bound)
		for i, p := range parts {
			digit, item := digit{factors[i], factors[i+1:], i == 0, rounding}, hclgen.Attr(in.Item, s.Fields[i].Name)
			switch isNumber := p.Limit != nil && p.Written == nil; {
			case isNumber && digit.is(m, e, false):
				return item
			case !isLookup || !digit.picks(m, l):
			case isNumber && !l.padded && !digit.is(m, l.index, false):
				if splat, ok := syntax.Bare(l.list).(*hclsyntax.SplatExpr); ok && config.ExactRef(splat.Source).Kind == config.ToBlock {
					return hclgen.Apply(splat, hclgen.Index(splat.Source, item))
				}
				return hclgen.Index(l.list, item)
			default:
				if value := p.atItem(m, l, item, in); value != nil {
					return value
				}
			}
		}
		return nil
	}
	return []*Source{s}
}

// factor gives the items of one factor: with the keys of their own family if a member reads that. It is zero if there are none.
func (f *Family) factor(s size) part {
	d := f.Members[0].d
	for _, m := range f.Members {
		for _, l := range m.lookups {
			if sibling := d.counted(l.list); sibling != nil && sibling.size.id == s.id {
				if p, ok := d.keyedPart(sibling.ordering()); ok && len(s.guards)+len(p.Guards) > 0 {
					return p.byKey(d, s.guards)
				} else if ok {
					return p
				}
			}
		}
	}
	switch {
	case len(s.lists) > 0 && len(s.guards) == 0:
		return part{Source: d.collection(s.lists[0])}
	case len(s.lists) > 0 || s.leader == nil && (d.measures(s.number) || d.mayBeFraction(s.number)):
		return part{}
	}
	number := s.number
	if s.leader != nil && s.leader.Count != nil && len(s.guards) == 0 {
		number = s.leader.Count.Expr // Unlike a length, it shows whether the numbers can shift.
	}
	numbers := named(s.number, &Source{Items: hclgen.Call("range", number), Limit: number})
	numbers.Variable = numbers.Variable[strings.LastIndexByte(numbers.Variable, '_')+1:] + "_index"
	return part{Source: numbers}
}

// mayBeFraction reports whether a number comes from a division. range() would round it up, and the product does not.
func (d *detector) mayBeFraction(number syntax.Expr) bool {
	_, rounded := syntax.Unary(d.resolve(number), "floor", "ceil")
	return !rounded && d.reaches(number, func(e syntax.Expr) bool { _, _, ok := syntax.Binary(e, hclsyntax.OpDivide); return ok })
}

// digit is the position within one factor.
type digit struct {
	factor    size
	inner     []size // The factors that vary faster.
	outermost bool
	rounding  string
}

// picks reports whether a lookup reads, at the digit, a list that is as long as the factor.
func (g digit) picks(m *Member, l lookup) bool {
	return m.d.lengthOf(l.list).id == g.factor.id && g.is(m, l.index, l.wraps)
}

// is reports whether an index is the digit. With wraps, it needs no remainder.
func (g digit) is(m *Member, index syntax.Expr, wraps bool) bool {
	if left, right, ok := syntax.Binary(index, hclsyntax.OpModulo); ok && m.d.sizeOf(right).id == g.factor.id {
		index, wraps = left, true
	}
	if len(g.inner) == 0 {
		return wraps && m.IsPosition(index)
	}
	quotient, _ := syntax.Unary(index, g.rounding)
	position, divisor, ok := syntax.Binary(quotient, hclsyntax.OpDivide)
	if !ok || !wraps && (!g.outermost || g.rounding != "floor") || !m.IsPosition(position) {
		return false
	}
	return m.d.sizeOf(divisor).id == combine(size{}, "*", g.inner).id
}
