package shape

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// chain lists a collection and those that it is made from, element for element.
// With anyOrder it also looks through what reorders them.
func (d *detector) chain(e syntax.Expr, anyOrder bool) []syntax.Expr {
	chain := []syntax.Expr{syntax.Bare(e)}
	for range maxDepth {
		inner := d.upstream(chain[len(chain)-1], anyOrder)
		if inner == nil {
			break
		}
		chain = append(chain, syntax.Bare(inner))
	}
	return chain
}

func (d *detector) upstream(e syntax.Expr, anyOrder bool) syntax.Expr {
	if definition := d.definition(e); definition != nil {
		return definition
	}
	if inner, ok := syntax.Unary(e, "keys", "values", "tolist", "tomap"); ok {
		return inner
	}
	if inner, ok := syntax.Unary(e, "sort", "reverse"); ok && anyOrder {
		return inner
	}
	switch e := e.(type) {
	case *hclsyntax.ForExpr:
		if e.KeyExpr == nil && e.CondExpr == nil {
			return e.CollExpr
		}
	case *hclsyntax.SplatExpr:
		// A bare x[*] may be there to wrap what is not a list.
		if _, bare := e.Each.(*hclsyntax.AnonSymbolExpr); !bare || d.block(e.Source) != nil {
			return e.Source
		}
	}
	return nil
}

// terminalName identifies the end of a chain, by the local that holds it if there is one.
func (d *detector) terminalName(chain []syntax.Expr) string {
	last := len(chain) - 1
	if last > 0 && syntax.Traversal(chain[last]) == nil && d.definition(chain[last-1]) != nil {
		last--
	}
	return syntax.Canonical(chain[last])
}

// orderOf is the same for collections whose elements correspond by position.
func (d *detector) orderOf(e syntax.Expr) string {
	chain := d.chain(e, false)
	last := chain[len(chain)-1]
	if d.descend() {
		defer func() { d.depth-- }()
		if block := d.block(last); block != nil && block.Count != nil && d.member(block) != nil {
			return d.member(block).ordering()
		}
		if parts, ok := syntax.Call(last, "concat", -1); ok {
			orders := make([]string, len(parts))
			for i, part := range parts {
				orders[i] = d.orderOf(part)
			}
			return "concat(" + strings.Join(orders, ", ") + ")"
		}
	}
	return d.terminalName(chain)
}

// unpadded is L in concat(L, [""]), which old code writes so that element() never sees an empty list.
func (d *detector) unpadded(e syntax.Expr) (syntax.Expr, bool) {
	if parts, ok := syntax.Call(e, "concat", 2); ok {
		_, literal := syntax.Bare(parts[1]).(*hclsyntax.TupleConsExpr)
		if _, old := syntax.Call(parts[1], "list", -1); literal || old {
			return syntax.Bare(parts[0]), true
		}
		if inner, ok := syntax.Unary(parts[1], "tolist"); ok {
			if _, literal := syntax.Bare(inner).(*hclsyntax.TupleConsExpr); literal {
				return syntax.Bare(parts[0]), true
			}
		}
	}
	return e, false
}

// counted is the block whose instances a collection is made from, also under a guard; or nil.
func (d *detector) counted(e syntax.Expr) *Member {
	chain := d.chain(e, false)
	if inner, guards := unguarded(chain[len(chain)-1]); guards != nil {
		chain = d.chain(inner, false)
	}
	if block := d.block(chain[len(chain)-1]); block != nil {
		return d.member(block)
	}
	return nil
}
