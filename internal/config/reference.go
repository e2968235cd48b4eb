package config

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/syntax"
)

// RefKind is the kind of thing that a reference names.
type RefKind uint8

// The kinds. ToOther covers count, each, self, path and the like.
const (
	ToOther RefKind = iota
	ToVariable
	ToLocal
	ToBlock
	ToOutput // Only in a Graph.
)

// Ref names a declaration within one module.
type Ref struct {
	Kind  RefKind
	Name  string     // Of a variable, local or output.
	Block addr.Block // Of a block.
}

// BlockRef names a resource, data source or module call.
func BlockRef(block addr.Block) Ref { return Ref{Kind: ToBlock, Block: block} }

func (r Ref) String() string {
	switch r.Kind {
	case ToVariable:
		return "var." + r.Name
	case ToLocal:
		return "local." + r.Name
	case ToOutput:
		return "output." + r.Name
	case ToBlock:
		return r.Block.String()
	}
	return r.Name
}

// RefOf splits a traversal into the declaration that it names and the steps after that.
func RefOf(t hcl.Traversal) (Ref, hcl.Traversal) {
	if len(t) < 2 {
		return Ref{}, nil
	}
	switch t.RootName() {
	case "var":
		return Ref{Kind: ToVariable, Name: fieldAt(t, 1)}, t[2:]
	case "local":
		return Ref{Kind: ToLocal, Name: fieldAt(t, 1)}, t[2:]
	case "count", "each", "self", "path", "terraform", "tofu":
		return Ref{}, nil
	}
	if block, used := addr.BlockOf(t); used > 0 {
		return BlockRef(block), t[used:]
	}
	return Ref{}, nil
}

// ExactRef returns what e names if it is a reference with no steps after it.
func ExactRef(e syntax.Expr) Ref {
	if ref, rest := RefOf(syntax.Traversal(e)); len(rest) == 0 {
		return ref
	}
	return Ref{}
}

// fieldAt is the name that step i reads, as .name or ["name"], or "".
func fieldAt(t hcl.Traversal, i int) string {
	if i < len(t) {
		if index, ok := t[i].(hcl.TraverseIndex); ok && index.Key.Type() == cty.String && !index.Key.IsNull() {
			return index.Key.AsString()
		}
	}
	return addr.StepName(t, i)
}

// Refs visits each reference that e makes, with the steps that follow it.
func Refs(e syntax.Expr, bound syntax.Names, visit func(ref Ref, rest hcl.Traversal)) {
	syntax.Free(e, bound, func(t *hclsyntax.ScopeTraversalExpr) {
		if ref, rest := RefOf(t.Traversal); ref.Kind != ToOther {
			visit(ref, rest)
		}
	})
}

// Reach lists what the expressions refer to, directly or through locals and the counts of blocks.
func (m *Module) Reach(expressions ...syntax.Expr) []Ref {
	var found []Ref
	seen := map[Ref]bool{}
	var follow func(ref Ref, _ hcl.Traversal)
	follow = func(ref Ref, _ hcl.Traversal) {
		if seen[ref] {
			return
		}
		seen[ref] = true
		found = append(found, ref)
		if local := m.Locals[ref.Name]; ref.Kind == ToLocal && local != nil {
			Refs(local.Expr, nil, follow)
		}
		if block := m.Blocks[ref.Block]; block != nil && block.Repeat() != nil {
			Refs(block.Repeat().Expr, nil, follow)
		}
	}
	for _, e := range expressions {
		Refs(e, nil, follow)
	}
	return found
}
