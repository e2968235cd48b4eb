package rule

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// listing is all the instances of a block, or a splat over them.
type listing struct {
	*Local
	splat *hclsyntax.SplatExpr
}

// instancesIn is the INSTANCES that e names, if rules may touch it, or nil.
func (d *Draft) instancesIn(e hclgen.Expr) *Local {
	if l := d.whole(e); l != nil && l.Instances && !l.Block.General {
		return l
	}
	return nil
}

// listingOf reads INSTANCES and INSTANCES[*].x; for a block that had a for_each, with values() around INSTANCES.
func (d *Draft) listingOf(e hclgen.Expr) (listing, bool) {
	splat, _ := syntax.Bare(e).(*hclsyntax.SplatExpr)
	if splat != nil {
		e = splat.Source
	}
	mapped, isValues := syntax.Unary(e, "values")
	if isValues {
		e = mapped
	}
	l := d.instancesIn(e)
	return listing{l, splat}, l != nil && isValues == (l.Block.Loop != nil)
}

// pick is list[index] or element(list, index), with some steps after it.
type pick struct {
	list, index hclgen.Expr
	wraps       bool
	steps       hcl.Traversal
}

func (d *Draft) pickOf(e hclgen.Expr) (pick, bool) {
	if list, index, wraps, ok := shape.Indexing(e); ok {
		return pick{list, index, wraps, nil}, true
	}
	var p pick
	if l, rest := d.LocalOf(e); l != nil {
		p.list, p.steps = l.Reference(), rest
	} else if relative, ok := e.(*hclsyntax.RelativeTraversalExpr); ok {
		p.list, p.steps = relative.Source, relative.Traversal
	}
	if len(p.steps) == 0 {
		return p, false
	}
	switch step := p.steps[0].(type) {
	case hcl.TraverseIndex:
		p.index = hclgen.Value(step.Key)
	case hcl.TraverseAttr:
		p.index = hclgen.Value(cty.StringVal(step.Name))
	}
	p.steps = p.steps[1:]
	return p, p.index != nil
}

// from picks in the same way from another list.
func (p pick) from(list hclgen.Expr) hclgen.Expr {
	if p.wraps {
		return hclgen.Call("element", list, p.index)
	}
	return hclgen.Index(list, p.index)
}

// runOver makes a loop run over another collection, with a new variable from which old gives the one that it had.
func runOver(loop *hclsyntax.ForExpr, collection hclgen.Expr, variable string, old func(hclgen.Expr) hclgen.Expr) *hclsyntax.ForExpr {
	const unnamed = "the new variable"
	body := hclgen.InBody(loop, func(e hclgen.Expr) hclgen.Expr { return hclgen.Substitute(e, loop.ValVar, old(hclgen.Name(unnamed))) })
	children := syntax.Children(body)
	children[0] = collection
	made := *hclgen.With(body, children...).(*hclsyntax.ForExpr)
	made.ValVar = unnamed
	return hclgen.Rename(&made, unnamed, variable)
}

// withoutUnusedIndex drops the first variable of a loop if nothing reads it.
func withoutUnusedIndex(loop *hclsyntax.ForExpr) *hclsyntax.ForExpr {
	if loop.KeyVar == "" || hclgen.Reads(loop, loop.KeyVar) {
		return loop
	}
	made := *loop
	made.KeyVar = ""
	return &made
}
