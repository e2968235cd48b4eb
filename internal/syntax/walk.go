// Package syntax reads and prints HCL expressions, without knowing what they refer to.
package syntax

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Expr is a parsed expression.
type Expr = hclsyntax.Expression

// Children lists the direct sub-expressions of e in source order.
func Children(e Expr) []Expr {
	switch e := e.(type) {
	case *hclsyntax.ParenthesesExpr:
		return []Expr{e.Expression}
	case *hclsyntax.RelativeTraversalExpr:
		return []Expr{e.Source}
	case *hclsyntax.FunctionCallExpr:
		return e.Args
	case *hclsyntax.ConditionalExpr:
		return []Expr{e.Condition, e.TrueResult, e.FalseResult}
	case *hclsyntax.IndexExpr:
		return []Expr{e.Collection, e.Key}
	case *hclsyntax.TupleConsExpr:
		return e.Exprs
	case *hclsyntax.ObjectConsExpr:
		children := make([]Expr, 0, 2*len(e.Items))
		for _, item := range e.Items {
			children = append(children, item.KeyExpr, item.ValueExpr)
		}
		return children
	case *hclsyntax.ObjectConsKeyExpr:
		if _, bare := BareKey(e); !bare {
			return []Expr{e.Wrapped}
		}
	case *hclsyntax.ForExpr:
		return slices.DeleteFunc([]Expr{e.CollExpr, e.KeyExpr, e.ValExpr, e.CondExpr}, func(c Expr) bool { return c == nil })
	case *hclsyntax.SplatExpr:
		return []Expr{e.Source, e.Each}
	case *hclsyntax.BinaryOpExpr:
		return []Expr{e.LHS, e.RHS}
	case *hclsyntax.UnaryOpExpr:
		return []Expr{e.Val}
	case *hclsyntax.TemplateExpr:
		return e.Parts
	case *hclsyntax.TemplateJoinExpr:
		return []Expr{e.Tuple}
	case *hclsyntax.TemplateWrapExpr:
		return []Expr{e.Wrapped}
	}
	return nil
}

// Inspect visits e and, while visit returns true, everything below it.
func Inspect(e Expr, visit func(Expr) bool) {
	if e != nil && visit(e) {
		for _, child := range Children(e) {
			Inspect(child, visit)
		}
	}
}

// Contains reports whether e or anything below it matches.
func Contains(e Expr, match func(Expr) bool) bool {
	found := false
	Inspect(e, func(n Expr) bool {
		found = found || match(n)
		return !found
	})
	return found
}

// Names is an immutable set of the variables that enclosing loops bind.
type Names []string

// With adds names; empty ones are ignored.
func (n Names) With(names ...string) Names { return append(slices.Clip(n), names...) }

// Has reports whether name is bound.
func (n Names) Has(name string) bool { return slices.Contains(n, name) }

// Inside is what is bound in one child of parent.
func (n Names) Inside(parent, child Expr) Names {
	if loop, ok := parent.(*hclsyntax.ForExpr); ok && child != loop.CollExpr {
		return n.With(loop.KeyVar, loop.ValVar)
	}
	return n
}

// Free visits each traversal in e whose first name no loop binds.
func Free(e Expr, bound Names, visit func(*hclsyntax.ScopeTraversalExpr)) {
	if traversal, ok := e.(*hclsyntax.ScopeTraversalExpr); ok && !bound.Has(traversal.Traversal.RootName()) {
		visit(traversal)
	}
	for _, child := range Children(e) {
		Free(child, bound.Inside(e, child), visit)
	}
}

// Uses reports whether e reads one of the variables.
func Uses(e Expr, names ...string) bool {
	found := false
	Free(e, nil, func(t *hclsyntax.ScopeTraversalExpr) { found = found || slices.Contains(names, t.Traversal.RootName()) })
	return found
}

// Attributes lists a body's attributes in source order.
func Attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	attributes := make([]*hclsyntax.Attribute, 0, len(body.Attributes))
	for _, attribute := range body.Attributes {
		attributes = append(attributes, attribute)
	}
	slices.SortFunc(attributes, func(a, b *hclsyntax.Attribute) int {
		if a.SrcRange.Start.Byte == b.SrcRange.Start.Byte {
			return cmp.Compare(a.Name, b.Name)
		}
		return cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte)
	})
	return attributes
}

// Blocks lists the blocks of one type that stand directly in a body.
func Blocks(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// Preconditions lists the conditions of those in the body of an output or of a lifecycle block.
func Preconditions(body *hclsyntax.Body) []Expr {
	var conditions []Expr
	for _, block := range Blocks(body, "precondition") {
		if condition := block.Body.Attributes["condition"]; condition != nil {
			conditions = append(conditions, condition.Expr)
		}
	}
	return conditions
}

// Argument is an attribute in the blocks that hold it.
type Argument struct {
	*hclsyntax.Attribute
	// Within lists the nested blocks around the attribute, outermost first.
	Within []*hclsyntax.Block
	// Bound holds the iterators of the dynamic blocks among them.
	Bound Names
}

// In reports whether the attribute stands directly in a nested block of this type.
func (s Argument) In(blockType string) bool {
	return len(s.Within) > 0 && s.Within[len(s.Within)-1].Type == blockType
}

// Is reports whether this is the named attribute of the outermost body.
func (s Argument) Is(name string) bool { return len(s.Within) == 0 && s.Name == name }

// Arguments lists every attribute of a body and its nested blocks.
func Arguments(body *hclsyntax.Body) []Argument {
	arguments := make([]Argument, 0, len(body.Attributes))
	var walk func(body *hclsyntax.Body, within []*hclsyntax.Block, bound, inner Names)
	walk = func(body *hclsyntax.Body, within []*hclsyntax.Block, bound, inner Names) {
		for _, attribute := range Attributes(body) {
			if attribute.Name == "for_each" {
				arguments = append(arguments, Argument{attribute, within, bound})
			} else {
				arguments = append(arguments, Argument{attribute, within, inner})
			}
		}
		for _, block := range body.Blocks {
			walk(block.Body, append(slices.Clip(within), block), inner, inner.With(Iterator(block)))
		}
	}
	walk(body, nil, nil, nil)
	return arguments
}

// Iterator is the variable that a dynamic block binds, or "" for any other block.
func Iterator(block *hclsyntax.Block) string {
	if block.Type != "dynamic" || len(block.Labels) != 1 {
		return ""
	}
	if iterator, ok := block.Body.Attributes["iterator"]; ok {
		return hcl.ExprAsKeyword(iterator.Expr)
	}
	return block.Labels[0]
}
