package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

type originOf struct {
	tree *config.Tree
	expr syntax.Expr
}

// dataOrigin starts the origins that a data source gives.
const dataOrigin = "?"

// originsOf names the lists, as people edit them, that give a collection its elements. Two that are equal today stay two.
func (c *classifier) originsOf(tree *config.Tree, e syntax.Expr) []string {
	found, known := c.origins[originOf{tree, e}]
	if !known {
		c.origins[originOf{tree, e}] = nil // Ends a cycle.
		found = c.trace(tree, syntax.Bare(e))
		slices.Sort(found)
		found = slices.Compact(found)
		c.origins[originOf{tree, e}] = found
	}
	return found
}

func (c *classifier) trace(tree *config.Tree, e syntax.Expr) []string {
	own := func() []string { return []string{tree.Path.String() + " " + syntax.Canonical(e)} }
	children := syntax.Children(e)
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		ref, rest := config.RefOf(e.Traversal)
		node := config.Node{Tree: tree, Ref: ref}
		if child := tree.Child(ref.Block); child != nil && addr.StepName(rest, 0) != "" {
			node, rest = config.Node{Tree: child, Ref: config.Ref{Kind: config.ToOutput, Name: addr.StepName(rest, 0)}}, rest[1:]
		}
		_, definition := node.Definition()
		if ref.Kind == config.ToVariable {
			node.Tree = tree.Parent
		}
		switch {
		case definition != nil && len(rest) == 0:
			if found := c.originsOf(node.Tree, definition); len(found) > 0 {
				return slices.Clone(found)
			}
		case ref.Kind == config.ToBlock && ref.Block.Mode == addr.Data:
			return []string{dataOrigin + own()[0]}
		}
		return own()
	case *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return own()
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		// Only a list of lists has its elements from elsewhere.
		children = slices.DeleteFunc(slices.Clone(children), func(child syntax.Expr) bool { return syntax.Traversal(child) != nil && len(children) > 1 })
	case *hclsyntax.ForExpr:
		children = []syntax.Expr{e.CollExpr}
		syntax.Inspect(e.ValExpr, func(part syntax.Expr) bool {
			switch inner := part.(type) {
			case *hclsyntax.ForExpr:
				children = append(children, inner.CollExpr)
			case *hclsyntax.ObjectConsExpr:
				return false
			}
			return true
		})
	case *hclsyntax.ConditionalExpr:
		children = children[1:]
	case *hclsyntax.SplatExpr:
		children = children[:1]
	case *hclsyntax.FunctionCallExpr:
		switch e.Name {
		case "lookup", "element", "file", "templatefile", "fileset":
			return own()
		case "slice", "chunklist":
			children = children[:min(1, len(children))]
		}
	}
	var found []string
	for _, child := range children {
		found = append(found, c.originsOf(tree, child)...)
	}
	return found
}

// itemOrigins names the lists that the items of a use come from.
func (c *classifier) itemOrigins(u *Use, tree *config.Tree) []string {
	var found []string
	for _, level := range levels(u.Term, u.around) {
		var source syntax.Expr
		if level != instanceLevel {
			source, _ = u.around[level].source()
		} else if repeat := u.Block.Repeat(); repeat != nil {
			source = repeat.Expr
		} else {
			continue
		}
		origins := c.originsOf(tree, source)
		if len(origins) == 0 {
			origins = []string{source.Range().String()}
		}
		found = append(found, origins...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(origin string) bool { return slices.Contains(b, origin) })
}

// Listed is the keyed block whose instances give a list its elements, padding aside; or nil.
// Unlike Repeated, it also sees arguments, whose values do not show where they were read.
func Listed(m *config.Module, list syntax.Expr) *config.Block {
	return listed(m, list, maxDepth)
}

const maxDepth = 8

func listed(m *config.Module, list syntax.Expr, depth int) *config.Block {
	var parts []syntax.Expr
	switch e := syntax.Bare(list).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if local := Local(m, e); local != nil && depth > 0 {
			return listed(m, local, depth-1)
		}
		return KeyedBlock(m, e)
	case *hclsyntax.ForExpr:
		if read := InstanceIn(m, e.ValExpr); read != nil {
			return KeyedBlock(m, read.Collection)
		}
		parts = []syntax.Expr{e.CollExpr}
	case *hclsyntax.SplatExpr:
		parts = []syntax.Expr{e.Source}
	case *hclsyntax.ConditionalExpr:
		parts = []syntax.Expr{e.TrueResult, e.FalseResult}
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains([]string{"concat", "coalescelist", "values", "tolist", "reverse"}, e.Name) {
			parts = e.Args
		}
	}
	for _, part := range parts {
		if block := listed(m, part, depth); block != nil {
			return block
		}
	}
	return nil
}

// KeyedBlock is the block that a reference names, if it has for_each.
func KeyedBlock(m *config.Module, e syntax.Expr) *config.Block {
	if block := m.Blocks[config.ExactRef(e).Block]; block != nil && block.ForEach != nil {
		return block
	}
	return nil
}

// InstanceIn finds R[key] at the start of an expression, where R has a for_each.
func InstanceIn(m *config.Module, e syntax.Expr) *hclsyntax.IndexExpr {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return InstanceIn(m, e.Source)
	case *hclsyntax.IndexExpr:
		if KeyedBlock(m, e.Collection) != nil {
			return e
		}
		return InstanceIn(m, e.Collection)
	}
	return nil
}

// Owner is the instance that a value is read from, or nil.
func Owner(v *eval.Value) *eval.Instance {
	for depth := 0; v != nil && depth < maxDepth; depth++ {
		if instance := v.Instance(); instance != nil {
			return instance
		}
		parts := append(slices.Clip(v.Operands()), v.Items()...)
		at := slices.IndexFunc(parts, func(part *eval.Value) bool { return !part.Known() })
		if at < 0 {
			return nil
		}
		v = parts[at]
	}
	return nil
}

// Repeated is the outermost repeated instance that a value is read from, as seen from a scope; or nil.
func Repeated(v *eval.Value, from *eval.Scope) *eval.Instance {
	var found *eval.Instance
	for instance := Owner(v); instance != nil; instance = instance.Scope.Call {
		if instance.Block.Addr.Mode == addr.Module && from.Path.HasPrefix(instance.Path()) {
			break
		}
		if !instance.Key.IsZero() {
			found = instance
		}
	}
	return found
}

// named reports whether an instance has a key that is no position.
func named(instance *eval.Instance) bool {
	return instance != nil && instance.Key.IsString() && !instance.Env().Key.Has(eval.Positional)
}
