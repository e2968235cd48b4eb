package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// columns is the shape of concat(A[*].name, B[*].name) beside concat(A[*].mac, B[*].mac): fields of the items of concat(A, B).
func columns(f *Family) []*Source {
	d := f.Members[0].d
	var read []*hclsyntax.SplatExpr
	for _, list := range f.lists() {
		if splat := d.column(d.resolve(list)); splat != nil {
			read = append(read, splat)
		}
	}
	if !slices.ContainsFunc(read, func(other *hclsyntax.SplatExpr) bool { return splatField(other) != splatField(read[0]) }) {
		return nil
	}
	s := d.elements(read[0].Source)
	s.Noun, s.Variable = "item", "item"
	return []*Source{s}
}

// column reads concat(A[*].x, B[*].x) as concat(A, B)[*].x, or returns nil. The lists must be of one type, or concat() would convert them.
func (d *detector) column(e syntax.Expr) *hclsyntax.SplatExpr {
	parts, _ := syntax.Call(e, "concat", -1)
	var lists []hclgen.Expr
	for _, part := range parts {
		if splatField(part) == "" || splatField(part) != splatField(parts[0]) {
			return nil
		}
		lists = append(lists, syntax.Bare(part).(*hclsyntax.SplatExpr).Source)
	}
	whole := hclgen.Call("concat", lists...)
	if !TypeOf(d.module, whole, nil).IsListType() {
		return nil
	}
	splat, _ := hclgen.Splat(whole, func(item hclgen.Expr) hclgen.Expr { return hclgen.Attr(item, splatField(parts[0])) }).(*hclsyntax.SplatExpr)
	return splat
}
