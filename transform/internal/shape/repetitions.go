package shape

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// repetitions is the shape count = length(flatten([for z in L : [for n in range(N) : z]])), whose
// items repeat as soon as N is 2. Each is named by the item and the number of its repetition.
func repetitions(f *Family) []*Source {
	d := f.Members[0].d
	for _, list := range f.lists() {
		chain := d.chain(list, false)
		built, guards := unguarded(chain[len(chain)-1])
		nested, _ := syntax.Unary(built, "flatten")
		outer, ok := syntax.Bare(nested).(*hclsyntax.ForExpr)
		if !ok || outer.KeyExpr != nil || outer.CondExpr != nil || outer.KeyVar != "" {
			continue
		}
		inner, ok := syntax.Bare(outer.ValExpr).(*hclsyntax.ForExpr)
		if !ok || inner.KeyExpr != nil || inner.CondExpr != nil || inner.ValVar == outer.ValVar || !syntax.Is(inner.ValExpr, outer.ValVar) {
			continue
		}
		if _, counts := syntax.Call(inner.CollExpr, "range", -1); !counts {
			continue
		}
		name := hclgen.Template(hclgen.Name(outer.ValVar), hclgen.String("-"), hclgen.Name(inner.ValVar))
		items := &hclsyntax.ForExpr{ValVar: outer.ValVar, CollExpr: outer.CollExpr, ValExpr: &hclsyntax.ForExpr{ValVar: inner.ValVar, CollExpr: inner.CollExpr, ValExpr: name}}
		s := named(list, &Source{
			Items: hclgen.Call("flatten", items), Guards: guards, Evaluated: config.ExactRef(list).Kind == config.ToLocal,
			parts: []*Source{{Items: list}},
		})
		return []*Source{s.keyedByItem("the list repeats its items, so each has the number of its repetition after it")}
	}
	return nil
}
