package bridge

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// loop names the results of [for k, v in C : …] by what each round looks up, or else by the names of C.
func (c context) loop(loop *hclsyntax.ForExpr) Names {
	if loop.KeyExpr != nil {
		return Names{}
	}
	for _, key := range c.lookups(loop) {
		if n := c.byRound(loop, key); n.useful {
			return n
		}
	}
	if block := c.module.Blocks[config.ExactRef(loop.CollExpr).Block]; block != nil && c.Keys(block) != nil {
		return c.filtered(loop, c.instances(loop.CollExpr, block))
	}
	if c.isEver(loop.CollExpr, eval.Map, eval.Object) {
		loop = hclgen.WithIndex(loop, "key")
		return c.byRound(loop, hclgen.Name(loop.KeyVar))
	}
	if c.namesItself(loop.CollExpr) {
		return c.byRound(loop, hclgen.Name(loop.ValVar))
	}
	if n := c.byRound(loop, hclgen.Name(loop.ValVar, "name")); n.useful && c.isFilled(n.keys) {
		return n
	}
	if loop.CondExpr != nil {
		c.wish = nil
	}
	return c.filtered(loop, c.derive(loop.CollExpr))
}

// lookups lists the keys by which the value of a loop is read from something that is the same in each round.
func (c context) lookups(loop *hclsyntax.ForExpr) (keys []syntax.Expr) {
	varies := func(e syntax.Expr) bool { return syntax.Uses(e, loop.ValVar) || syntax.Uses(e, loop.KeyVar) }
	for e := loop.ValExpr; ; {
		switch step := syntax.Bare(e).(type) {
		case *hclsyntax.RelativeTraversalExpr:
			e = step.Source
		case *hclsyntax.IndexExpr:
			if e = step.Collection; !varies(e) && varies(step.Key) {
				keys = append(keys, step.Key)
			}
		default:
			if args, ok := syntax.Call(step, "lookup", -1); ok && len(args) > 1 && !varies(args[0]) && varies(args[1]) {
				keys = append(keys, args[1])
			}
			// What several items may look up, such as the network of each host, does not name them.
			return slices.DeleteFunc(keys, func(key syntax.Expr) bool { return !isWholeItem(loop, key) && !c.keysBlock(loop, key) })
		}
	}
}

func isWholeItem(loop *hclsyntax.ForExpr, key syntax.Expr) bool {
	return syntax.Is(key, loop.ValVar) || loop.KeyVar != "" && syntax.Is(key, loop.KeyVar)
}

// keysBlock reports whether a block that the loop reads gives the same items the same key, which is then unique.
func (c context) keysBlock(loop *hclsyntax.ForExpr, key syntax.Expr) bool {
	same := func(e syntax.Expr) bool {
		other, ok := e.(*hclsyntax.ForExpr)
		return ok && other.KeyExpr != nil && !other.Group && syntax.Same(other.CollExpr, loop.CollExpr) &&
			syntax.Same(hclgen.Substitute(other.KeyExpr, other.ValVar, hclgen.Name(loop.ValVar)), key)
	}
	return slices.ContainsFunc(c.module.Reach(loop.ValExpr), func(ref config.Ref) bool {
		_, definition := config.Node{Tree: &config.Tree{Module: c.module}, Ref: ref}.Definition()
		return syntax.Contains(definition, same)
	})
}

// byRound names the results of a loop by an expression of its variables.
func (c context) byRound(loop *hclsyntax.ForExpr, key hclgen.Expr) Names {
	keys := rounds(loop, nil, key)
	switch {
	case loop.CondExpr != nil:
	case syntax.Is(key, loop.ValVar) && !c.isEver(loop.CollExpr, eval.Map, eval.Object, eval.Set):
		keys = loop.CollExpr
	case loop.KeyVar != "" && syntax.Is(key, loop.KeyVar) && c.isEver(loop.CollExpr, eval.Map, eval.Object):
		keys = hclgen.Call("keys", loop.CollExpr)
	}
	n := c.checked(loop, keys)
	if n.useful {
		n.byKey = rounds(loop, key, loop.ValExpr)
	}
	return n
}

// filtered gives the names of a loop's collection to the results that pass its condition.
func (c context) filtered(loop *hclsyntax.ForExpr, n Names) Names {
	if loop.CondExpr == nil {
		return mapped(n)
	}
	if !n.useful || c.isEver(loop.CollExpr, eval.Map, eval.Object, eval.Set) {
		return Names{}
	}
	loop, n.own = hclgen.WithIndex(loop, "i"), nil
	return exactly(rounds(loop, nil, n.Key(hclgen.Name(loop.KeyVar), nil)), n.needs...)
}

// rounds is a loop with the same rounds and another result.
func rounds(loop *hclsyntax.ForExpr, key, value hclgen.Expr) hclgen.Expr {
	made := &hclsyntax.ForExpr{ValVar: loop.ValVar, CollExpr: loop.CollExpr, KeyExpr: key, ValExpr: value, CondExpr: loop.CondExpr}
	if hclgen.Reads(made, loop.KeyVar) {
		made.KeyVar = loop.KeyVar
	}
	return made
}
