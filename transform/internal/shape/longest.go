package shape

import (
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// longest is the shape count = max(length(A), length(B)). Each position takes its item from the first list that has one there.
func longest(f *Family) []*Source {
	m := f.Members[0]
	if m.size.op != "max" || len(f.Sources) > 0 {
		return nil
	}
	var parts []*Source
	for _, term := range m.size.terms {
		if len(term.implied) > 0 || len(term.lists) == 0 {
			return nil
		}
		parts = append(parts, m.d.collection(term.lists[0]))
	}
	sources := make([]*Source, len(parts))
	for i, first := range parts {
		sources[i] = firstAt(m.size.number, append([]*Source{first}, slices.Delete(slices.Clone(parts), i, i+1)...))
	}
	return sources
}

func longestOrder(m *Member) string {
	if m.size.op == "max" {
		return m.size.id
	}
	return ""
}

// firstAt has, for each of some positions, the item of the first part that has one there.
func firstAt(count syntax.Expr, parts []*Source) *Source {
	items := hclgen.Loop{Item: "i", In: hclgen.Call("range", count)}.List(func(_, i hclgen.Expr) hclgen.Expr {
		reads := make([]hclgen.Expr, len(parts))
		for n, part := range parts {
			reads[n] = hclgen.Index(part.Items, i)
		}
		if len(reads) == 1 {
			return reads[0]
		}
		return hclgen.Call("try", reads...)
	})
	return &Source{
		Items: items, Written: parts[0].Written, Evaluated: config.ExactRef(count).Kind == config.ToLocal,
		Noun: parts[0].Noun, Variable: parts[0].Variable, parts: parts, joint: ", and past its end ",
	}
}
