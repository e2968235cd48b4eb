package hclgen

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// IsWritten reports whether a node is from a file, though parts of it may have been replaced.
func IsWritten(e Expr) bool { return Unwrap(e).Range().Filename != "" }

// A part of a written node that was replaced is held in parentheses that are never printed. They have the
// range of the old part, with this for its column; to matching and evaluation they make no difference.
const replacedColumn = -1

func isReplacement(e Expr) bool {
	parentheses, ok := e.(*hclsyntax.ParenthesesExpr)
	return ok && parentheses.SrcRange.End.Column == replacedColumn
}

// Unwrap is the node itself that stands in a tree. Unlike syntax.Bare, it keeps written parentheses.
func Unwrap(e Expr) Expr {
	for isReplacement(e) {
		e = e.(*hclsyntax.ParenthesesExpr).Expression
	}
	return e
}

func replacing(old, with Expr) Expr {
	span := old.Range()
	if with = Unwrap(with); span.Filename == "" || with.Range() == span {
		return with
	}
	span.End.Column = replacedColumn
	return &hclsyntax.ParenthesesExpr{Expression: with, SrcRange: span}
}

// With is a node with other children, in the order of syntax.Children. It is e itself if none differs.
func With(e Expr, children ...Expr) Expr {
	old := syntax.Children(e)
	if slices.Equal(old, children) {
		return e
	}
	if isReplacement(e) {
		return replacing(e, children[0])
	}
	c := slices.Clone(children)
	for i := range c {
		if IsWritten(e) && c[i] != old[i] {
			c[i] = replacing(old[i], c[i])
		}
	}
	switch e := e.(type) {
	case *hclsyntax.ParenthesesExpr:
		return changed(e, func(n *hclsyntax.ParenthesesExpr) { n.Expression = c[0] })
	case *hclsyntax.RelativeTraversalExpr:
		if !IsWritten(e) {
			return Steps(c[0], e.Traversal...)
		}
		return changed(e, func(n *hclsyntax.RelativeTraversalExpr) { n.Source = c[0] })
	case *hclsyntax.FunctionCallExpr:
		return changed(e, func(n *hclsyntax.FunctionCallExpr) { n.Args = c })
	case *hclsyntax.ConditionalExpr:
		return changed(e, func(n *hclsyntax.ConditionalExpr) { n.Condition, n.TrueResult, n.FalseResult = c[0], c[1], c[2] })
	case *hclsyntax.IndexExpr:
		return changed(e, func(n *hclsyntax.IndexExpr) { n.Collection, n.Key = c[0], c[1] })
	case *hclsyntax.TupleConsExpr:
		return changed(e, func(n *hclsyntax.TupleConsExpr) { n.Exprs = c })
	case *hclsyntax.ObjectConsExpr:
		return changed(e, func(n *hclsyntax.ObjectConsExpr) {
			n.Items = nil
			for pair := range slices.Chunk(c, 2) {
				n.Items = append(n.Items, hclsyntax.ObjectConsItem{KeyExpr: pair[0], ValueExpr: pair[1]})
			}
		})
	case *hclsyntax.ObjectConsKeyExpr:
		return changed(e, func(n *hclsyntax.ObjectConsKeyExpr) { n.Wrapped, n.ForceNonLiteral = c[0], true })
	case *hclsyntax.ForExpr:
		return changed(e, func(n *hclsyntax.ForExpr) {
			for _, child := range []*Expr{&n.CollExpr, &n.KeyExpr, &n.ValExpr, &n.CondExpr} {
				if *child != nil {
					*child, c = c[0], c[1:]
				}
			}
		})
	case *hclsyntax.SplatExpr:
		return changed(e, func(n *hclsyntax.SplatExpr) { n.Source, n.Each = c[0], c[1] })
	case *hclsyntax.BinaryOpExpr:
		return changed(e, func(n *hclsyntax.BinaryOpExpr) { n.LHS, n.RHS = c[0], c[1] })
	case *hclsyntax.UnaryOpExpr:
		return changed(e, func(n *hclsyntax.UnaryOpExpr) { n.Val = c[0] })
	case *hclsyntax.TemplateExpr:
		return changed(e, func(n *hclsyntax.TemplateExpr) { n.Parts = c })
	case *hclsyntax.TemplateJoinExpr:
		return changed(e, func(n *hclsyntax.TemplateJoinExpr) { n.Tuple = c[0] })
	case *hclsyntax.TemplateWrapExpr:
		return changed(e, func(n *hclsyntax.TemplateWrapExpr) { n.Wrapped = c[0] })
	}
	return e
}

func changed[Node any](node *Node, change func(*Node)) *Node {
	copied := *node
	change(&copied)
	return &copied
}

// Map changes each child of a node.
func Map(e Expr, change func(child Expr) Expr) Expr {
	children := slices.Clone(syntax.Children(e))
	for i, child := range children {
		children[i] = change(child)
	}
	return With(e, children...)
}

// Replace changes a tree from the top down. It looks inside the nodes for which with returns nil.
func Replace(e Expr, bound syntax.Names, with func(e Expr, bound syntax.Names) Expr) Expr {
	if !isReplacement(e) {
		if replacement := with(e, bound); replacement != nil {
			return replacement
		}
	}
	return Map(e, func(child Expr) Expr { return Replace(child, bound.Inside(e, child), with) })
}

// IsEdited reports whether an expression differs from what its file has.
func IsEdited(e Expr) bool { return !IsWritten(e) || syntax.Contains(e, isReplacement) }
