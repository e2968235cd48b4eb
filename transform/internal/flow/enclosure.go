package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// enclosure is a loop, a dynamic block or a branch around a use.
type enclosure struct {
	loop      *hclsyntax.ForExpr
	dynamic   *hclsyntax.Block
	condition syntax.Expr
	holds     bool
}

func (e enclosure) source() (syntax.Expr, []string) {
	switch {
	case e.loop != nil:
		return e.loop.CollExpr, []string{e.loop.KeyVar, e.loop.ValVar}
	case e.dynamic != nil:
		return e.dynamic.Body.Attributes["for_each"].Expr, []string{syntax.Iterator(e.dynamic)}
	}
	return nil, nil
}

// A level is the index of an enclosure, or one of these.
const (
	instanceLevel = -1
	anyLevel      = -2
)

// levels lists the repetitions that an expression can differ by, outermost first.
func levels(e syntax.Expr, around []enclosure) []int {
	free := map[string]bool{}
	note := func(t *hclsyntax.ScopeTraversalExpr) { free[t.Traversal.RootName()] = true }
	syntax.Free(e, nil, note)
	var found []int
	for i, enclosing := range slices.Backward(around) {
		if source, variables := enclosing.source(); slices.ContainsFunc(variables, func(name string) bool { return free[name] }) {
			for _, name := range variables {
				delete(free, name)
			}
			syntax.Free(source, nil, note)
			found = append(found, i)
		}
	}
	if free["each"] || free["count"] {
		found = append(found, instanceLevel)
	}
	slices.Reverse(found)
	return found
}

func reads(e syntax.Expr, around []enclosure, level int) bool {
	found := levels(e, around)
	return level == anyLevel && len(found) > 0 || slices.Contains(found, level)
}
