package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// lists is the shape count = length(L), where L is a list, a set or a map. It also offers
// the collections that L is made from, which may have keys where L has none.
func lists(f *Family) []*Source {
	d := f.Members[0].d
	var sources []*Source
	for _, list := range f.lists() {
		chain := d.chain(list, false)
		if d.numbersReplicas(chain) {
			continue
		}
		for i, link := range chain {
			_, isSplat := link.(*hclsyntax.SplatExpr)
			named := i > 0 && d.definition(chain[i-1]) != nil
			if block := d.block(link); !named && !isSplat && !isCounter(link) && (block == nil || block.Count == nil) {
				sources = append(sources, d.collection(link))
			}
		}
	}
	return sources
}

// lists gives the collections that have an element for each position: first those that are both counted and read.
func (f *Family) lists() []syntax.Expr {
	var both, read, counted []syntax.Expr
	for _, m := range f.Members {
		for _, list := range m.ownLists() {
			if slices.ContainsFunc(m.size.lists, func(other syntax.Expr) bool { return syntax.Same(list, other) }) {
				both = append(both, list)
			} else {
				read = append(read, list)
			}
		}
		counted = append(counted, m.size.lists...)
	}
	first := f.Members[0]
	return slices.DeleteFunc(slices.Concat(both, read, counted), func(list syntax.Expr) bool { return first.d.orderOf(list) != first.ordering() })
}

// collection takes a list, a set or the keys of a map whole.
func (d *detector) collection(list syntax.Expr) *Source {
	list = syntax.Bare(list)
	if inner, ok := syntax.Unary(d.resolve(list), "keys", "values"); ok {
		return d.mapKeys(syntax.Bare(inner))
	}
	if inner, ok := syntax.Unary(list, "tolist"); ok && TypeOf(d.module, inner, nil).IsSetType() {
		return d.setMembers(syntax.Bare(inner))
	}
	switch d.oracle.Kind(list) {
	case eval.Object, eval.Map:
		return d.mapKeys(list)
	case eval.Set:
		return d.setMembers(list)
	default:
		return d.elements(list)
	}
}

func (d *detector) elements(list syntax.Expr) *Source {
	return named(list, &Source{Items: list, Written: list, Evaluated: NeverNull(d.module, list), element: func(read syntax.Expr, item hclgen.Expr) hclgen.Expr {
		if d.name(read) == d.name(list) {
			return item
		}
		return nil
	}})
}

func (d *detector) setMembers(set syntax.Expr) *Source {
	s := d.elements(set)
	s.Items, s.element = hclgen.Call("tolist", set), func(read syntax.Expr, item hclgen.Expr) hclgen.Expr {
		if d.calls(read, "tolist", set) {
			return item
		}
		return nil
	}
	return s
}

func (d *detector) mapKeys(of syntax.Expr) *Source {
	s := named(of, &Source{Items: hclgen.Call("keys", of), Evaluated: NeverNull(d.module, of), element: func(read syntax.Expr, item hclgen.Expr) hclgen.Expr {
		switch {
		case d.calls(read, "keys", of):
			return item
		case d.calls(read, "values", of):
			return hclgen.Index(of, item)
		}
		return nil
	}})
	s.Variable = "key"
	return s.keyedByItem("the keys of a map are unique by construction")
}

// calls reports whether e is a function of one value.
func (d *detector) calls(e syntax.Expr, function string, value syntax.Expr) bool {
	argument, ok := syntax.Unary(d.resolve(e), function)
	return ok && d.name(argument) == d.name(value)
}
