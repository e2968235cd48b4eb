package hazard

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/syntax"
)

// nestedLoops takes apart [for a in A : [for b in B : innermost]], outermost first.
func nestedLoops(e syntax.Expr) (loops []*hclsyntax.ForExpr, innermost syntax.Expr) {
	for {
		e = syntax.Bare(e)
		if inner := wrapped(e); inner != nil {
			e = inner
			continue
		}
		loop, ok := e.(*hclsyntax.ForExpr)
		if !ok || loop.KeyExpr != nil {
			return loops, e
		}
		loops, e = append(loops, loop), loop.ValExpr
	}
}

// wrapped is x in [x], flatten(x) and `c ? x : []`, or nil.
func wrapped(e syntax.Expr) syntax.Expr {
	if inner, ok := syntax.Unary(e, "flatten", "distinct", "tolist"); ok {
		return inner
	}
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		if len(e.Exprs) == 1 {
			return e.Exprs[0]
		}
	case *hclsyntax.ConditionalExpr:
		if syntax.IsEmpty(e.FalseResult) {
			return e.TrueResult
		}
		if syntax.IsEmpty(e.TrueResult) {
			return e.FalseResult
		}
	}
	return nil
}

// omittedLoop finds a loop whose rounds differ in the item and not in the key, or returns nil.
func omittedLoop(loops []*hclsyntax.ForExpr, keyParts []syntax.Expr, item syntax.Expr) *hclsyntax.ForExpr {
	if slices.ContainsFunc(keyParts, namesOneObject) {
		return nil
	}
	for i, loop := range loops {
		reads := func(e syntax.Expr) bool {
			return e != nil && (syntax.Uses(e, loop.ValVar) || loop.KeyVar != "" && syntax.Uses(e, loop.KeyVar))
		}
		if slices.ContainsFunc(keyParts, reads) || !reads(item) || isSingle(loop.CollExpr) {
			continue
		}
		// A comparison joins two loops, or picks one round.
		joined := slices.ContainsFunc(loops[i:], func(l *hclsyntax.ForExpr) bool { return picks(l.CondExpr, reads) })
		if !joined {
			return loop
		}
	}
	return nil
}

// namesOneObject knows by its name a value that a provider makes unique everywhere.
func namesOneObject(e syntax.Expr) bool {
	t := syntax.Traversal(e)
	if len(t) == 0 {
		return false
	}
	name := "_" + addr.StepName(t, len(t)-1)
	return strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_arn") || name == "_self_link"
}

// picks reports whether a filter asks for equality or membership of what a loop gives.
func picks(filter syntax.Expr, reads func(syntax.Expr) bool) bool {
	return syntax.Contains(filter, func(e syntax.Expr) bool {
		_, _, equality := syntax.Binary(e, hclsyntax.OpEqual)
		_, membership := syntax.Call(e, "contains", 2)
		return (equality || membership) && reads(e)
	})
}

// isSingle reports whether a collection is written with one element at most, as in `for name in [expression]`.
func isSingle(e syntax.Expr) bool {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) <= 1
	case *hclsyntax.ObjectConsExpr:
		return len(e.Items) <= 1
	case *hclsyntax.ConditionalExpr:
		return isSingle(e.TrueResult) && isSingle(e.FalseResult)
	}
	return false
}

// indexText is the key of a step such as [0] or ["name"], or "".
func indexText(step hcl.Traverser) string {
	if index, ok := step.(hcl.TraverseIndex); ok {
		if key, ok := addr.KeyOf(index.Key); ok {
			return key.Text()
		}
	}
	return ""
}
