package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// prefixes is the shape count = N with L[count.index], which takes the first N items of L.
func prefixes(f *Family) []*Source {
	var sources []*Source
	for _, m := range f.Members {
		d := m.d
		for _, list := range m.boundingLists() {
			// A map that is looked up by number has no first items.
			if whole := d.collection(list); d.lengthOf(list).id == m.size.id || m.Leader != nil || d.isKeysOf(whole, list) {
				continue
			}
			s := d.elements(list)
			s.Items, s.Limit, s.Evaluated = hclgen.Call("slice", list, hclgen.Int(0), m.size.number), m.size.number, false
			// A list that is switched off may be null, unless the count takes its length.
			if !m.size.constant && !NeverNull(d.module, list) && !d.isCapped(m.size.number, list) {
				s.Guards = Guards{derived(hclgen.Binary(m.size.number, hclsyntax.OpGreaterThan, hclgen.Int(0)), m.size.number)}
			}
			s.serves = func(served *Member) bool {
				return slices.ContainsFunc(f.Members, func(reader *Member) bool {
					return served.implies(reader) && slices.ContainsFunc(reader.boundingLists(), func(other syntax.Expr) bool { return syntax.Same(list, other) })
				})
			}
			sources = append(sources, s)
		}
	}
	return sources
}

// isCapped reports whether a number is min(…, length(list)).
func (d *detector) isCapped(number, list syntax.Expr) bool {
	args, _ := syntax.Call(d.resolve(number), "min", -1)
	return slices.ContainsFunc(args, func(arg syntax.Expr) bool { return d.calls(arg, "length", list) })
}

func (d *detector) isKeysOf(s *Source, collection syntax.Expr) bool {
	return d.calls(s.Items, "keys", collection) || d.calls(s.Items, "tolist", collection)
}

// boundingLists lists what must have an item for each instance, since the member fails otherwise.
func (m *Member) boundingLists() []syntax.Expr {
	var lists []syntax.Expr
	for _, l := range m.lookups {
		if l.optional || l.padded || m.Loop != nil || !m.IsPosition(l.index) || m.d.counted(l.list) != nil {
			continue
		}
		if !l.wraps || slices.Contains(m.size.bounds, m.d.lengthOf(l.list).id) || m.isGivenLength(l.list) {
			lists = append(lists, l.list)
		}
	}
	return lists
}

// isGivenLength reports whether the count is an input that callers set to the length of the list.
func (m *Member) isGivenLength(list syntax.Expr) bool {
	number := m.d.resolve(m.size.number)
	if args, ok := syntax.Call(number, "coalesce", 2); ok {
		number = args[0]
	}
	return config.ExactRef(number).Kind == config.ToVariable && m.d.oracle.Measures(m.size.number, list)
}
