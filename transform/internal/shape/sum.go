package shape

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// sum is the shape count = length(concat(A, B)) or length(A) + length(B), where A and B may be the
// instances of blocks, and one term may be 1 or a switch. Each item keeps the key that it has in its own part, after the name of that part.
func sum(f *Family) []*Source {
	d := f.Members[0].d
	summands, reads := f.summands()
	s := &Source{joint: " + "}
	var keys []hclgen.Expr
	var names []string
	name := func(e syntax.Expr) hclgen.Expr {
		names = append(names, syntax.FreshName(d.partName(e), func(name string) bool { return slices.Contains(names, name) }))
		return hclgen.String(names[len(names)-1])
	}
	for _, summand := range summands {
		term := d.lengthOf(summand)
		if syntax.IsInt(summand, 1) {
			keys, s.parts = append(keys, hclgen.Tuple(hclgen.String("single"))), append(s.parts, &Source{Items: summand})
		} else if tuple, spelt := syntax.Bare(summand).(*hclsyntax.TupleConsExpr); spelt {
			// A literal among them is an item like any other, and a name for its position would not follow it.
			if slices.ContainsFunc(tuple.Exprs, func(e syntax.Expr) bool { return syntax.Traversal(e) == nil }) {
				return nil
			}
			var own []hclgen.Expr
			for _, e := range tuple.Exprs {
				own = append(own, name(e))
			}
			keys, s.parts = append(keys, hclgen.Tuple(own...)), append(s.parts, &Source{Items: summand})
		} else if term.atMostOne {
			keys = append(keys, hclgen.Loop{Item: "_", In: summand}.List(func(_, _ hclgen.Expr) hclgen.Expr { return name(summand) }))
			s.parts = append(s.parts, &Source{Items: summand})
		} else if p, ok := f.keysOf(term, reads); ok {
			prefix := name(summand)
			keys = append(keys, p.loop().List(func(_, key hclgen.Expr) hclgen.Expr { return hclgen.Template(prefix, hclgen.String("/"), key) }))
			s.parts, s.Noun = append(s.parts, p.Source), "item"
		} else {
			return nil
		}
	}
	if s.Noun == "" {
		return nil
	}
	s.Items, s.Variable = hclgen.Call("concat", keys...), "key"
	return []*Source{s.keyedByItem("each part of the list has keys of its own, which follow the name of the part")}
}

// summands lists the parts in their order, and tells which lookups read an item of any of them.
func (f *Family) summands() ([]syntax.Expr, func(*Member, lookup) bool) {
	d, s := f.Members[0].d, f.Members[0].size
	for _, list := range f.lists() {
		chain := d.chain(list, false)
		if parts, ok := syntax.Call(chain[len(chain)-1], "concat", -1); ok && len(parts) > 1 {
			return parts, func(m *Member, l lookup) bool { return m.atPosition(l.index) && d.name(l.list) == d.name(list) }
		}
	}
	if s.op != "+" || len(s.terms) != 2 {
		return nil, nil
	}
	// With no concat() to show the order, the second part is read at count.index - length(FIRST).
	for i, first := range s.terms {
		second := s.terms[1-i]
		reads := func(m *Member, l lookup) bool {
			// A single instance at the end reads no list, and keeps the others from reading theirs at its position.
			if second.atMostOne {
				return l.optional && m.atPosition(l.index) && d.lengthOf(l.list).id == first.id
			}
			position, offset, ok := syntax.Binary(l.index, hclsyntax.OpSubtract)
			return ok && m.IsPosition(position) && d.sizeOf(offset).id == first.id && d.lengthOf(l.list).id == second.id
		}
		for _, m := range f.Members {
			at := slices.IndexFunc(m.lookups, func(l lookup) bool { return reads(m, l) })
			switch {
			case at < 0 || first.summand() == nil || second.summand() == nil:
			case second.atMostOne:
				return []syntax.Expr{m.lookups[at].list, second.summand()}, reads
			default:
				return []syntax.Expr{first.summand(), m.lookups[at].list}, reads
			}
		}
	}
	return nil, nil
}

// summand is a list as long as the size, or the number 1; or nil.
func (s size) summand() syntax.Expr {
	switch {
	case len(s.lists) > 0:
		return s.lists[0]
	case syntax.IsInt(s.number, 1):
		return s.number
	case s.atMostOne:
		return hclgen.Call("range", s.number)
	}
	return nil
}

// partName is the name of the block, variable or local that an expression starts from.
func (d *detector) partName(e syntax.Expr) string {
	if refs := d.module.Reach(e); len(refs) > 0 {
		return cmp.Or(refs[0].Block.Name, refs[0].Name)
	}
	return "item"
}
