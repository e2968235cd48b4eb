package shape

import (
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Tests on syntax alone, which spare most modules an evaluation.

// Suspect is a quick test: without a suspect module in it, a tree has no positional block.
func Suspect(module *config.Module) bool {
	d := &detector{module: module}
	for _, block := range module.Ordered {
		if block.Count != nil && !d.isSwitch(block.Count.Expr) && (readsPosition(block.Body) || d.measures(block.Count.Expr)) {
			return true
		}
		if block.ForEach != nil && d.reaches(block.ForEach.Expr, makesPositions) {
			return true
		}
		for _, argument := range block.Body.Attributes {
			if block.Source != "" && d.reaches(argument.Expr, makesPositions) {
				return true
			}
		}
	}
	for _, output := range module.Outputs {
		if value := output.Body.Attributes["value"]; value != nil && d.reaches(value.Expr, makesPositions) {
			return true
		}
	}
	return false
}

func readsPosition(body *hclsyntax.Body) bool {
	return slices.ContainsFunc(syntax.Arguments(body), func(argument syntax.Argument) bool { return syntax.Uses(argument.Expr, "count") })
}

func makesPositions(e syntax.Expr) bool {
	switch e := e.(type) {
	case *hclsyntax.ForExpr:
		return e.KeyVar != ""
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "range" || e.Name == "index"
	}
	return false
}

var indexName = regexp.MustCompile(`^([ijn]|idx|ix|num|pos|position|.*index|.*_idx)$`)

// countsUp reports whether the author took a collection of unknown type for a list.
func countsUp(e syntax.Expr) bool {
	if loop, ok := e.(*hclsyntax.ForExpr); ok {
		return indexName.MatchString(loop.KeyVar)
	}
	if args, ok := syntax.Call(e, "range", -1); ok {
		return slices.ContainsFunc(args, func(arg syntax.Expr) bool { _, ok := syntax.Unary(arg, "length"); return ok })
	}
	return makesPositions(e)
}

// Numbers reports whether anything that an expression is computed from, in any module of the tree,
// plainly numbers the items of a list. Only the values of inputs can show more than that.
func Numbers(graph *config.Graph, tree *config.Tree, e syntax.Expr) bool {
	for node := range graph.Closure(tree.Mentioned(e, nil)...) {
		if module, definition := node.Definition(); numbers(module, definition) {
			return true
		}
	}
	return numbers(tree.Module, e)
}

func numbers(module *config.Module, e syntax.Expr) bool {
	if e == nil {
		return false
	}
	// A position that only picks an element ends there.
	if list, _, _, ok := Indexing(e); ok {
		return numbers(module, list)
	}
	loop, isLoop := e.(*hclsyntax.ForExpr)
	passesOn := !isLoop || loop.KeyVar != "" && (syntax.Uses(loop.ValExpr, loop.KeyVar) || loop.KeyExpr != nil && syntax.Uses(loop.KeyExpr, loop.KeyVar))
	return passesOn && (countsUp(e) || isLoop && isList(module, loop.CollExpr)) ||
		slices.ContainsFunc(syntax.Children(e), func(child syntax.Expr) bool { return numbers(module, child) })
}

func isList(module *config.Module, e syntax.Expr) bool {
	d := &detector{module: module}
	switch resolved := d.resolve(e).(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.SplatExpr:
		return true
	case *hclsyntax.ForExpr:
		return resolved.KeyExpr == nil
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"flatten", "concat", "setproduct", "chunklist", "values", "slice"}, resolved.Name) {
			return true
		}
	}
	block := d.block(d.resolve(e))
	return block != nil && block.Count != nil || TypeOf(module, e, nil).IsListType()
}
