package flow

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// cargo is what the text lets an expression hold, as a number or inside a collection.
type cargo uint8

const (
	position cargo = 1 << iota
	replica
	// iterator marks the variable of a dynamic block, whose key is a position while its value need not be.
	iterator
)

// names gives the cargo of each loop variable, and of "each".
type names map[string]cargo

func (n names) with(name string, c cargo) names {
	inner := names{}
	maps.Copy(inner, n)
	inner[name] = c
	return inner
}

var (
	arithmeticFunctions = []string{"floor", "ceil", "min", "max", "abs", "pow", "signum", "tonumber", "tostring"}
	// carriers hand on the values that they are given. Any other function makes something of them.
	carriers = []string{
		"merge", "concat", "flatten", "zipmap", "values", "lookup", "try", "coalesce", "coalescelist", "tolist", "tomap", "toset",
		"distinct", "slice", "reverse", "setproduct", "one", "chunklist", "compact", "nonsensitive", "element",
	}
)

// operands returns those of an arithmetic operation, and nil for any other expression.
func operands(e syntax.Expr) []syntax.Expr {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.BinaryOpExpr:
		if slices.Contains([]string{"+", "-", "*", "/", "%"}, syntax.Operator(e.Op)) {
			return syntax.Children(e)
		}
	case *hclsyntax.UnaryOpExpr:
		if e.Op == hclsyntax.OpNegate {
			return syntax.Children(e)
		}
	case *hclsyntax.FunctionCallExpr:
		if slices.Contains(arithmeticFunctions, e.Name) {
			return e.Args
		}
	}
	return nil
}

// consumes reports whether an expression makes something else of a number among its children.
func consumes(e syntax.Expr) bool {
	switch e := e.(type) {
	case *hclsyntax.FunctionCallExpr:
		return operands(e) == nil && !slices.Contains(carriers, e.Name)
	case *hclsyntax.BinaryOpExpr, *hclsyntax.UnaryOpExpr:
		return operands(e) == nil
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateJoinExpr:
		return true
	}
	return false
}

func (t *text) carries(m *config.Module, e syntax.Expr, bound names) cargo {
	if t.pinned(m, e) != nil {
		return 0
	}
	children := syntax.Children(e)
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return t.referenceCarries(m, e, bound)
	case *hclsyntax.ForExpr:
		return t.carries(m, e.ValExpr, t.inLoop(m, e, bound))
	case *hclsyntax.ConditionalExpr:
		children = children[1:]
	case *hclsyntax.IndexExpr:
		children = children[:1]
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "index" {
			return position
		}
		if e.Name == "range" { // Over a length it gives positions, and over a number replicas.
			return position | replica
		}
		if e.Name == "element" {
			children = children[:min(1, len(children))]
		}
	}
	var carried cargo
	for _, child := range children {
		if !consumes(e) {
			carried |= t.carries(m, child, bound)
		}
	}
	return carried
}

func (t *text) inLoop(m *config.Module, loop *hclsyntax.ForExpr, bound names) names {
	return bound.with(loop.KeyVar, position).with(loop.ValVar, t.carries(m, loop.CollExpr, bound))
}

func (t *text) inBlock(m *config.Module, block *config.Block) names {
	if block.ForEach == nil {
		return nil
	}
	return names{"each": t.carries(m, block.ForEach.Expr, nil)}
}

type declaration struct {
	module *config.Module
	ref    config.Ref
}

func (t *text) referenceCarries(m *config.Module, e *hclsyntax.ScopeTraversalExpr, bound names) cargo {
	if syntax.Is(e, "each", "key") {
		return 0
	}
	if carried, ok := bound[e.Traversal.RootName()]; ok {
		if carried&iterator != 0 && addr.StepName(e.Traversal, 1) != "value" {
			carried |= position
		}
		return carried &^ iterator
	}
	if syntax.Is(e, "count", "index") {
		return replica
	}
	ref, rest := config.RefOf(e.Traversal)
	if ref.Kind != config.ToBlock {
		return t.declarationCarries(declaration{m, ref})
	}
	var carried cargo
	if child := t.trees[m][0].Child(ref.Block); child != nil {
		outputs := []string{addr.StepName(rest, 0)}
		if outputs[0] == "" {
			outputs = slices.Collect(maps.Keys(child.Module.Outputs))
		}
		for _, name := range outputs {
			carried |= t.declarationCarries(declaration{child.Module, config.Ref{Kind: config.ToOutput, Name: name}})
		}
	}
	return carried
}

func (t *text) declarationCarries(d declaration) cargo {
	carried, known := t.cargoes[d]
	if known || d.ref.Kind == config.ToOther || t.isTable(d.module, d.ref) {
		return carried
	}
	t.cargoes[d] = 0 // Ends a cycle.
	for _, tree := range t.trees[d.module] {
		m, e := config.Node{Tree: tree, Ref: d.ref}.Definition()
		if e == nil {
			continue
		}
		if d.ref.Kind != config.ToVariable {
			carried = t.carries(m, e, nil)
			break
		}
		given := t.carries(m, e, t.inBlock(m, tree.Call))
		if given&position != 0 && !t.followsInto(tree, d.ref.Name) {
			given &^= position
		}
		carried |= given
	}
	t.cargoes[d] = carried
	return carried
}

// followsInto reports whether a position that a call passes is pinned inside the module, and not in the call.
// That is so if it comes inside an object or may serve as an index, since a list that is read in step needs it live.
func (t *text) followsInto(child *config.Tree, variable string) bool {
	if child == nil || child.ReadOnly || child.Module.Variables[variable] == nil {
		return false
	}
	d := declaration{child.Module, config.Ref{Kind: config.ToVariable, Name: variable}}
	follows, known := t.followed[d]
	if !known {
		follows = t.needsLive(child, d.ref)
		t.followed[d] = follows
	}
	return follows
}

func (t *text) needsLive(tree *config.Tree, variable config.Ref) bool {
	m := tree.Module
	if declared, _ := m.Variables[variable.Name].Type(); declared.IsObjectType() || declared.IsCollectionType() {
		return true
	}
	reaches := func(e syntax.Expr) bool { return slices.Contains(m.Reach(e), variable) }
	for _, block := range m.Ordered {
		if child := tree.Child(block.Addr); child != nil {
			for name, argument := range block.Body.Attributes {
				if reaches(argument.Expr) && t.followsInto(child, name) {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(m.Files, func(file *config.File) bool {
		return slices.ContainsFunc(syntax.Arguments(file.Body), func(attribute syntax.Argument) bool {
			return syntax.Contains(attribute.Expr, func(e syntax.Expr) bool {
				if ref, rest := config.RefOf(syntax.Traversal(e)); ref == variable && len(rest) > 0 {
					return true
				}
				p, ok := pickIn(e)
				return ok && reaches(p.index)
			})
		})
	})
}
