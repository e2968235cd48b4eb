// Package hclgen builds HCL as trees, and prints them.
//
// A tree is made of the parser's own nodes, so it can be matched and evaluated as it is. A node is either
// generated, or written: parsed from a file, whose text it keeps when printed, but for the parts that were
// replaced. Trees are never changed in place.
package hclgen

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Expr is a generated or written expression.
type Expr = syntax.Expr

// Name is a reference such as each.value.
func Name(root string, attributes ...string) Expr {
	var e Expr = &hclsyntax.ScopeTraversalExpr{Traversal: hcl.Traversal{hcl.TraverseRoot{Name: root}}}
	for _, name := range attributes {
		e = Attr(e, name)
	}
	return e
}

// Declared refers to a local or a variable.
func Declared(ref config.Ref) Expr {
	if ref.Kind == config.ToLocal {
		return Name("local", ref.Name)
	}
	return Name("var", ref.Name)
}

// Reference names a block.
func Reference(block addr.Block) Expr {
	switch block.Mode {
	case addr.Module:
		return Name("module", block.Name)
	case addr.Data:
		return Name("data", block.Type, block.Name)
	case addr.Managed:
		return Name(block.Type, block.Name)
	default:
		return Name("ephemeral", block.Type, block.Name)
	}
}

// Address names an instance, also one in a called module.
func Address(path addr.Path) Expr {
	var e Expr
	for _, step := range path {
		names := syntax.Traversal(Reference(step.Block))
		if e == nil {
			e = Name(names.RootName())
		} else {
			e = Attr(e, names.RootName())
		}
		if e = Steps(e, names[1:]...); step.Key.IsString() {
			e = Index(e, String(step.Key.Text()))
		} else if n, numbered := step.Key.Int(); numbered {
			e = Index(e, Int(n))
		}
	}
	return e
}

// Value spells out a known value.
func Value(v cty.Value) Expr {
	var items []Expr
	var fields []Field
	switch t := v.Type(); {
	case v.IsNull() || t.IsPrimitiveType():
		return &hclsyntax.LiteralValueExpr{Val: v}
	case t.IsMapType() || t.IsObjectType():
		for key, item := range v.Elements() {
			fields = append(fields, Field{Name: key.AsString(), Value: Value(item)})
		}
		return Object(fields...)
	}
	for _, item := range v.Elements() {
		items = append(items, Value(item))
	}
	return Tuple(items...)
}

// String is a string literal.
func String(s string) Expr { return Value(cty.StringVal(s)) }

// Int is a number literal.
func Int(n int) Expr { return Value(cty.NumberIntVal(int64(n))) }

// Null is the literal null.
func Null() Expr { return Value(cty.NullVal(cty.DynamicPseudoType)) }

// Template joins parts as a string. Literals and templates among them are spelt out in place.
func Template(parts ...Expr) Expr {
	var flat []Expr
	for _, part := range parts {
		if inner, ok := Unwrap(part).(*hclsyntax.TemplateExpr); ok && !IsWritten(inner) {
			flat = append(flat, inner.Parts...)
		} else {
			flat = append(flat, part)
		}
	}
	return &hclsyntax.TemplateExpr{Parts: flat}
}

// Call calls a function.
func Call(name string, args ...Expr) Expr { return &hclsyntax.FunctionCallExpr{Name: name, Args: args} }

// Tuple is [a, b].
func Tuple(items ...Expr) Expr { return &hclsyntax.TupleConsExpr{Exprs: items} }

// Field is one attribute of an object.
type Field struct {
	Name  string
	Value Expr
}

// Object is { a = b }, with the names quoted where they must be.
func Object(fields ...Field) Expr {
	return object(fields, func(name string) Expr {
		if hclsyntax.ValidIdentifier(name) && name != "for" {
			return Name(name)
		}
		return String(name)
	})
}

// Table is an object of data: its names are quoted, and each has a line of its own.
func Table(fields ...Field) Expr {
	table := object(fields, String)
	table.SrcRange.End.Line = len(fields)
	return table
}

func object(fields []Field, key func(string) Expr) *hclsyntax.ObjectConsExpr {
	made := &hclsyntax.ObjectConsExpr{}
	for _, f := range fields {
		made.Items = append(made.Items, hclsyntax.ObjectConsItem{KeyExpr: &hclsyntax.ObjectConsKeyExpr{Wrapped: key(f.Name)}, ValueExpr: f.Value})
	}
	return made
}

// Attr is e.name, or e["odd name"].
func Attr(e Expr, name string) Expr {
	if !hclsyntax.ValidIdentifier(name) {
		return Index(e, String(name))
	}
	return Steps(e, hcl.TraverseAttr{Name: name})
}

// Index is e[key].
func Index(e, key Expr) Expr {
	if v, ok := syntax.Literal(key); ok && !v.IsNull() {
		return Steps(e, hcl.TraverseIndex{Key: v})
	}
	return &hclsyntax.IndexExpr{Collection: e, Key: key}
}

// Steps applies attribute and constant index steps, and gives the node that the parser would.
func Steps(e Expr, steps ...hcl.Traverser) Expr {
	if len(steps) == 0 {
		return e
	}
	switch e := Unwrap(e).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return &hclsyntax.ScopeTraversalExpr{Traversal: slices.Concat(e.Traversal, steps)}
	case *hclsyntax.RelativeTraversalExpr:
		return &hclsyntax.RelativeTraversalExpr{Source: e.Source, Traversal: slices.Concat(e.Traversal, steps)}
	}
	return &hclsyntax.RelativeTraversalExpr{Source: e, Traversal: steps}
}

// Splat is list[*], followed by what each makes of an element.
func Splat(list Expr, each func(element Expr) Expr) Expr {
	element := &hclsyntax.AnonSymbolExpr{}
	return &hclsyntax.SplatExpr{Source: list, Each: each(element), Item: element}
}

// Apply gives one element the steps that a splat gives to each. The splat may be nil.
func Apply(splat *hclsyntax.SplatExpr, element Expr) Expr {
	if splat == nil {
		return element
	}
	var apply func(each Expr) Expr
	apply = func(each Expr) Expr {
		switch each := Unwrap(each).(type) {
		case *hclsyntax.RelativeTraversalExpr:
			return Steps(apply(each.Source), each.Traversal...)
		case *hclsyntax.IndexExpr:
			return Index(apply(each.Collection), each.Key)
		case *hclsyntax.SplatExpr:
			return &hclsyntax.SplatExpr{Source: apply(each.Source), Each: each.Each, Item: each.Item}
		}
		return element
	}
	return apply(splat.Each)
}

// Binary applies an operator.
func Binary(left Expr, op *hclsyntax.Operation, right Expr) Expr {
	return &hclsyntax.BinaryOpExpr{LHS: left, Op: op, RHS: right}
}

// Not is the opposite of a condition, with no double negation.
func Not(e Expr) Expr {
	if not, ok := syntax.Bare(e).(*hclsyntax.UnaryOpExpr); ok && not.Op == hclsyntax.OpLogicalNot {
		return not.Val
	}
	if left, right, ok := syntax.Binary(e, hclsyntax.OpEqual); ok {
		return Binary(left, hclsyntax.OpNotEqual, right)
	}
	if left, right, ok := syntax.Binary(e, hclsyntax.OpNotEqual); ok {
		return Binary(left, hclsyntax.OpEqual, right)
	}
	return &hclsyntax.UnaryOpExpr{Op: hclsyntax.OpLogicalNot, Val: e}
}

// If is condition ? then : otherwise; or then alone, if the condition is nil.
func If(condition, then, otherwise Expr) Expr {
	if condition == nil {
		return then
	}
	return &hclsyntax.ConditionalExpr{Condition: condition, TrueResult: then, FalseResult: otherwise}
}
