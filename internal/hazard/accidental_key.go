package hazard

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// accidentalKeys is the rule accidental-key: nested loops build the items of a for_each, and the
// key leaves out one of the loops, though the items tell its rounds apart.
func (c *checker) accidentalKeys() {
	for s := range blocks(c.root) {
		if s.block.ForEach == nil || s.block.Count != nil {
			continue
		}
		search := keySearch{origins: origins{}, found: func(key syntax.Expr, omitted, outcome string) {
			c.report(s.block, finding.Hazard{
				Rule:   "accidental-key",
				Cause:  fmt.Sprintf("its key leaves out %s, so it is unique only while no two items share the rest; %s", omitted, outcome),
				Remedy: "make the key from every loop that builds the collection, then run `tfmod moved` to keep the existing objects",
				At:     finding.At(key.Range()),
			})
		}}
		search.mapping(s.tree, s.block.ForEach.Expr)
	}
}

const (
	planFails = "then the plan fails"
	itemLost  = "then merge() silently keeps only the last"
)

type keySearch struct {
	origins
	found func(key syntax.Expr, omitted, outcome string)
}

func (k keySearch) mapping(tree *config.Tree, e syntax.Expr) {
	k.visit(tree, e, keepKeys, func(tree *config.Tree, e syntax.Expr) {
		switch e := e.(type) {
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "merge" && e.ExpandFinal {
				k.visit(tree, e.Args[len(e.Args)-1], keepItems, k.merged)
			}
		case *hclsyntax.ForExpr:
			switch {
			case e.KeyExpr == nil || e.Group:
			case e.KeyVar != "" && syntax.Is(e.KeyExpr, e.KeyVar):
				k.mapping(tree, e.CollExpr)
			case e.KeyVar == "" || !syntax.Uses(e.KeyExpr, e.KeyVar):
				// Several loops may key one list, each in its own way.
				origins{}.visit(tree, e.CollExpr, keepItems, func(_ *config.Tree, list syntax.Expr) { k.keyed(e, list) })
			}
		}
	})
}

// merged checks merge([for a in A : { for b in a.B : KEY => … }]...).
func (k keySearch) merged(_ *config.Tree, list syntax.Expr) {
	loops, innermost := nestedLoops(list)
	if last, ok := innermost.(*hclsyntax.ForExpr); ok && len(loops) > 0 && !last.Group {
		if loop := omittedLoop(append(loops, last), []syntax.Expr{last.KeyExpr}, last.ValExpr); loop != nil && loop != last {
			k.found(last.KeyExpr, "the loop variable "+loop.ValVar, itemLost)
		}
	}
}

// keyed checks { for item in LIST : KEY => … }, where the list is a product or nested loops that make objects.
func (k keySearch) keyed(keying *hclsyntax.ForExpr, list syntax.Expr) {
	read, ok := partsRead(keying.KeyExpr, keying.ValVar)
	// A filter may leave just one round of a loop.
	if !ok || keying.CondExpr != nil && syntax.Uses(keying.CondExpr, keying.ValVar) {
		return
	}
	if factors, isProduct := syntax.Call(list, "setproduct", -1); isProduct {
		for i, factor := range factors {
			if !slices.Contains(read, fmt.Sprint(i)) && !isSingle(factor) {
				k.found(keying.KeyExpr, fmt.Sprintf("%s[%d] of the product", keying.ValVar, i), planFails)
			}
		}
		return
	}
	loops, innermost := nestedLoops(list)
	item, isObject := innermost.(*hclsyntax.ObjectConsExpr)
	if len(loops) < 2 || !isObject {
		return
	}
	var keyParts []syntax.Expr
	for _, field := range item.Items {
		if name, _ := syntax.FieldName(field.KeyExpr); slices.Contains(read, name) {
			keyParts = append(keyParts, field.ValueExpr)
		}
	}
	if loop := omittedLoop(loops, keyParts, item); loop != nil && len(keyParts) == len(read) {
		k.found(keying.KeyExpr, "the loop variable "+loop.ValVar, planFails)
	}
}

// partsRead lists the fields or positions of a variable that e reads. It is not ok if e uses all of it.
func partsRead(e syntax.Expr, variable string) (parts []string, ok bool) {
	ok = true
	syntax.Free(e, nil, func(t *hclsyntax.ScopeTraversalExpr) {
		if t.Traversal.RootName() != variable {
			return
		}
		part := addr.StepName(t.Traversal, 1)
		if len(t.Traversal) > 1 && part == "" {
			part = indexText(t.Traversal[1])
		}
		if ok = ok && part != ""; !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	})
	return parts, ok && len(parts) > 0
}
