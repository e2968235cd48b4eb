package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// lookup is a place where a member reads a collection by something that holds its position.
type lookup struct {
	list, index syntax.Expr
	wraps       bool // It is element().
	padded      bool // The list stood in concat(list, [""]).
	optional    bool // It is not always evaluated, or its failure is caught.
	dormant     bool // It stands in a branch that no input in sight takes.
}

// at reads the list in the same way, at another index.
func (l lookup) at(index hclgen.Expr) hclgen.Expr {
	if l.wraps {
		return hclgen.Call("element", l.list, index)
	}
	return hclgen.Index(l.list, index)
}

// Indexing splits L[i], element(L, i) and lookup(L, i).
func Indexing(e syntax.Expr) (list, index syntax.Expr, wraps, ok bool) {
	switch e := e.(type) {
	case *hclsyntax.IndexExpr:
		return syntax.Bare(e.Collection), e.Key, false, true
	case *hclsyntax.FunctionCallExpr:
		if args, ok := syntax.Call(e, "element", 2); ok {
			return syntax.Bare(args[0]), args[1], true, true
		}
		if args, ok := syntax.Call(e, "lookup", 2); ok {
			return syntax.Bare(args[0]), args[1], false, true
		}
	}
	return nil, nil, false, false
}

// IsPosition reports whether e is the reference that gives the member its old key.
func (m *Member) IsPosition(e syntax.Expr) bool {
	if m.Loop == nil {
		return syntax.Is(e, "count", "index")
	}
	return syntax.Is(e, "each", "key") || m.Loop.IsSet && syntax.Is(e, "each", "value")
}

// atPosition reports whether an index is the member's own position and nothing else.
func (m *Member) atPosition(index syntax.Expr) bool {
	if inner, ok := syntax.Unary(index, "tonumber", "tostring"); ok {
		return m.atPosition(inner)
	}
	// In SINGLE ? 0 : count.index, the single instance is at 0.
	if c, ok := syntax.Bare(index).(*hclsyntax.ConditionalExpr); ok {
		return syntax.IsInt(c.TrueResult, 0) && slices.Contains(m.singles, guardsOf(c.Condition, true).ID()) && m.atPosition(c.FalseResult) ||
			syntax.IsInt(c.FalseResult, 0) && slices.Contains(m.singles, guardsOf(c.Condition, false).ID()) && m.atPosition(c.TrueResult)
	}
	if left, right, ok := syntax.Binary(index, hclsyntax.OpModulo); ok && m.Loop == nil {
		return m.IsPosition(left) && m.d.sizeOf(right).id == m.size.id
	}
	return m.IsPosition(index)
}

// lookupAt reads e as a lookup. The list may not depend on a loop variable or on the instance.
func (m *Member) lookupAt(e syntax.Expr, bound syntax.Names) (lookup, bool) {
	list, index, wraps, ok := Indexing(e)
	if !ok || !m.computesWithPosition(index) || !closed(list, bound) {
		return lookup{}, false
	}
	if inner, guards := unguarded(list); guards != nil && guards.Within(m.Guards) {
		list = inner
	}
	l := lookup{list: list, index: index, wraps: wraps}
	if inner, padded := m.d.unpadded(list); padded && m.d.lengthOf(list).id != m.size.id {
		l.list, l.padded = inner, true
	}
	return l, true
}

// computesWithPosition reports whether the position is in e other than as the index of an inner lookup.
func (m *Member) computesWithPosition(e syntax.Expr) bool {
	found := false
	syntax.Inspect(e, func(part syntax.Expr) bool {
		_, _, _, inner := Indexing(part)
		found = found || m.IsPosition(part)
		return !inner
	})
	return found
}

func closed(e syntax.Expr, bound syntax.Names) bool {
	ok := !syntax.Contains(e, func(part syntax.Expr) bool {
		_, inSplat := part.(*hclsyntax.AnonSymbolExpr)
		return inSplat && !withinSplat(e, part)
	})
	syntax.Free(e, nil, func(t *hclsyntax.ScopeTraversalExpr) {
		root := t.Traversal.RootName()
		ok = ok && !bound.Has(root) && root != "count" && root != "each" && root != "self"
	})
	return ok
}

func withinSplat(e, item syntax.Expr) bool {
	return syntax.Contains(e, func(part syntax.Expr) bool {
		splat, ok := part.(*hclsyntax.SplatExpr)
		return ok && syntax.Expr(splat.Item) == item
	})
}

// InstanceArguments lists the attributes in which the member's instances can read their position.
func (m *Member) InstanceArguments() []syntax.Argument {
	var arguments []syntax.Argument
	for _, argument := range m.Block.Arguments() {
		if !argument.Is("count") && !argument.Is("for_each") && !argument.Is("depends_on") {
			arguments = append(arguments, argument)
		}
	}
	return arguments
}

// contains reports whether a part of an argument matches.
func (m *Member) contains(match func(syntax.Expr) bool) bool {
	return slices.ContainsFunc(m.InstanceArguments(), func(argument syntax.Argument) bool { return syntax.Contains(argument.Expr, match) })
}

func (m *Member) findLookups() []lookup {
	var found []lookup
	var walk func(e syntax.Expr, bound syntax.Names, optional, dormant bool)
	walk = func(e syntax.Expr, bound syntax.Names, optional, dormant bool) {
		if l, ok := m.lookupAt(e, bound); ok {
			l.optional, l.dormant = optional, dormant
			found = append(found, l)
		}
		branches, _ := e.(*hclsyntax.ConditionalExpr)
		for i, child := range syntax.Children(e) {
			off := branches != nil && i > 0 && syntax.Contains(child, m.IsPosition) && closed(branches.Condition, bound) && m.d.oracle.Never(branches.Condition, i == 1)
			walk(child, bound.Inside(e, child), optional || maySkip(e, i), dormant || off)
		}
	}
	for _, argument := range m.InstanceArguments() {
		// A provisioner runs only once, and an error message only on failure.
		late := argument.Name == "error_message" || len(argument.Within) > 0 && (argument.Within[0].Type == "provisioner" || argument.Within[0].Type == "connection")
		inDynamic := slices.ContainsFunc(argument.Bound, func(iterator string) bool { return iterator != "" })
		walk(argument.Expr, argument.Bound, late || inDynamic, false)
	}
	return found
}

// maySkip reports whether e can succeed though its child i would fail.
func maySkip(e syntax.Expr, i int) bool {
	switch e := e.(type) {
	case *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr, *hclsyntax.SplatExpr:
		return i > 0
	case *hclsyntax.BinaryOpExpr:
		return e.Op == hclsyntax.OpLogicalAnd || e.Op == hclsyntax.OpLogicalOr
	case *hclsyntax.FunctionCallExpr:
		return e.Name == "try" || e.Name == "can"
	}
	return false
}

// Deciding lists what may have a say in which instances a repeated block has, and in what their keys would be.
func Deciding(tree *config.Tree, block *config.Block) []config.Node {
	nodes := tree.Mentioned(block.Repeat().Expr, nil)
	if block.Count != nil && (&detector{module: tree.Module}).isSwitch(block.Count.Expr) && block.Addr.Mode != addr.Module {
		return nil
	}
	for _, argument := range syntax.Arguments(block.Body) {
		syntax.Inspect(argument.Expr, func(e syntax.Expr) bool {
			if list, index, _, ok := Indexing(e); ok && syntax.Uses(index, "count") {
				nodes = append(nodes, tree.Mentioned(list, argument.Bound)...)
			}
			return true
		})
	}
	return nodes
}
