package hclgen

import (
	"cmp"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// Loop is the head of a for expression. Its names are wishes: one that would hide another gets a number.
type Loop struct {
	// Index is by default "i", and is left out where nothing reads it.
	Index, Item string
	In          Expr
	// If is the filter, or nil.
	If func(index, item Expr) Expr
}

// List is [for index, item in In : value].
func (l Loop) List(value func(index, item Expr) Expr) Expr {
	return l.Map(func(index, item Expr) (Expr, Expr) { return nil, value(index, item) })
}

// unnamed numbers the variables of loops that are still being built.
var unnamed atomic.Int64

// Map is { for index, item in In : key => value }.
func (l Loop) Map(entry func(index, item Expr) (key, value Expr)) Expr {
	number := strconv.FormatInt(unnamed.Add(1), 10)
	loop := &hclsyntax.ForExpr{KeyVar: "index " + number, ValVar: "item " + number, CollExpr: l.In}
	index, item := Name(loop.KeyVar), Name(loop.ValVar)
	if loop.KeyExpr, loop.ValExpr = entry(index, item); l.If != nil {
		loop.CondExpr = l.If(index, item)
	}
	loop = Rename(loop, loop.ValVar, l.Item)
	if !Reads(loop, loop.KeyVar) {
		loop.KeyVar = ""
		return loop
	}
	return Rename(loop, loop.KeyVar, cmp.Or(l.Index, "i"))
}

// Reads reports whether what follows the head of a loop reads a variable.
func Reads(loop *hclsyntax.ForExpr, name string) bool {
	return slices.ContainsFunc(syntax.Children(loop)[1:], func(child Expr) bool { return syntax.Uses(child, name) })
}

// Rename gives a variable of a loop the wanted name, or one like it that neither the loop nor avoid reads.
func Rename(loop *hclsyntax.ForExpr, variable, wanted string, avoid ...Expr) *hclsyntax.ForExpr {
	name := syntax.FreshName(wanted, func(name string) bool {
		return name != variable && (name == loop.KeyVar || name == loop.ValVar || Reads(loop, name)) ||
			slices.ContainsFunc(avoid, func(e Expr) bool { return syntax.Uses(e, name) })
	})
	renamed := *InBody(loop, func(e Expr) Expr { return Substitute(e, variable, Name(name)) })
	if variable == loop.KeyVar {
		renamed.KeyVar = name
	} else {
		renamed.ValVar = name
	}
	return &renamed
}

// WithIndex gives a loop a first variable if it has none, by a name that hides no other.
func WithIndex(loop *hclsyntax.ForExpr, wanted string) *hclsyntax.ForExpr {
	if loop.KeyVar != "" {
		return loop
	}
	name := syntax.FreshName(wanted, func(name string) bool { return name == loop.ValVar || Reads(loop, name) })
	return &hclsyntax.ForExpr{KeyVar: name, ValVar: loop.ValVar, CollExpr: loop.CollExpr, ValExpr: loop.ValExpr, CondExpr: loop.CondExpr}
}

// InBody changes the key, value and filter of a loop.
func InBody(loop *hclsyntax.ForExpr, change func(Expr) Expr) *hclsyntax.ForExpr {
	children := syntax.Children(loop)
	for i := 1; i < len(children); i++ {
		children[i] = change(children[i])
	}
	return With(loop, children...).(*hclsyntax.ForExpr)
}

// Substitute puts a value in place of a free variable. A loop whose variable would hide one of the value's is renamed.
func Substitute(e Expr, name string, value Expr) Expr {
	switch node := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		if node.Traversal.RootName() == name {
			return Steps(value, node.Traversal[1:]...)
		}
	case *hclsyntax.ForExpr:
		if node.KeyVar == name || node.ValVar == name || !Reads(node, name) {
			return With(node, append([]Expr{Substitute(node.CollExpr, name, value)}, syntax.Children(node)[1:]...)...)
		}
		for _, variable := range []string{node.KeyVar, node.ValVar} {
			if syntax.Uses(value, variable) {
				node = Rename(node, variable, variable, value)
			}
		}
		e = node
	}
	return Map(e, func(child Expr) Expr { return Substitute(child, name, value) })
}
