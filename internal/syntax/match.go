package syntax

import (
	"math/big"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Bare strips what does not change a value: parentheses and "${…}".
func Bare(e Expr) Expr {
	for {
		switch wrapper := e.(type) {
		case *hclsyntax.ParenthesesExpr:
			e = wrapper.Expression
		case *hclsyntax.TemplateWrapExpr:
			e = wrapper.Wrapped
		default:
			return e
		}
	}
}

// Call returns the arguments if e calls the function name with that many of them; -1 takes any number.
func Call(e Expr, name string, arity int) ([]Expr, bool) {
	call, ok := Bare(e).(*hclsyntax.FunctionCallExpr)
	if !ok || call.ExpandFinal || strings.TrimPrefix(call.Name, "core::") != name || arity >= 0 && len(call.Args) != arity {
		return nil, false
	}
	return call.Args, true
}

// Unary returns the argument if e calls one of the functions with a single one.
func Unary(e Expr, names ...string) (Expr, bool) {
	for _, name := range names {
		if args, ok := Call(e, name, 1); ok {
			return args[0], true
		}
	}
	return nil, false
}

// Binary returns the operands if e applies op.
func Binary(e Expr, op *hclsyntax.Operation) (left, right Expr, ok bool) {
	if b, ok := Bare(e).(*hclsyntax.BinaryOpExpr); ok && b.Op == op {
		return b.LHS, b.RHS, true
	}
	return nil, nil, false
}

// Operands splits a chain of one operator, such as a && b && c.
func Operands(e Expr, op *hclsyntax.Operation) []Expr {
	if left, right, ok := Binary(e, op); ok {
		return append(Operands(left, op), Operands(right, op)...)
	}
	return []Expr{e}
}

// Traversal returns the steps if e is a plain reference.
func Traversal(e Expr) hcl.Traversal {
	if t, ok := Bare(e).(*hclsyntax.ScopeTraversalExpr); ok {
		return t.Traversal
	}
	return nil
}

// Is reports whether e is exactly the reference made of these names.
func Is(e Expr, names ...string) bool {
	t := Traversal(e)
	return len(t) == len(names) && StartsWith(t, names...)
}

// StartsWith reports whether a traversal begins with these names.
func StartsWith(t hcl.Traversal, names ...string) bool {
	if len(t) < len(names) || len(names) == 0 || t.RootName() != names[0] {
		return false
	}
	for i, name := range names[1:] {
		if step, ok := t[i+1].(hcl.TraverseAttr); !ok || step.Name != name {
			return false
		}
	}
	return true
}

// Literal returns the value of a literal or of a string without interpolation.
func Literal(e Expr) (cty.Value, bool) {
	switch e := Bare(e).(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val, true
	case *hclsyntax.TemplateExpr:
		var text strings.Builder
		for _, part := range e.Parts {
			literal, ok := part.(*hclsyntax.LiteralValueExpr)
			if !ok || literal.Val.Type() != cty.String {
				return cty.NilVal, false
			}
			text.WriteString(literal.Val.AsString())
		}
		return cty.StringVal(text.String()), true
	}
	return cty.NilVal, false
}

// String returns the text of a string literal.
func String(e Expr) (string, bool) {
	if v, ok := Literal(e); ok && v.Type() == cty.String && !v.IsNull() {
		return v.AsString(), true
	}
	return "", false
}

// Int returns the value of a whole-number literal; old code quotes 0 and 1.
func Int(e Expr) (int, bool) {
	v, ok := Literal(e)
	switch {
	case !ok || v.IsNull():
	case v.Type() == cty.Number:
		n, accuracy := v.AsBigFloat().Int64()
		return int(n), accuracy == big.Exact
	case v.Type() == cty.String && (v.AsString() == "0" || v.AsString() == "1"):
		return int(v.AsString()[0] - '0'), true
	}
	return 0, false
}

// IsInt reports whether e is the literal n.
func IsInt(e Expr, n int) bool {
	got, ok := Int(e)
	return ok && got == n
}

// IsEmpty reports whether e is an empty collection: [], {} or toset([]).
func IsEmpty(e Expr) bool {
	if inner, ok := Unary(e, "toset", "tomap", "tolist"); ok {
		e = inner
	}
	switch e := Bare(e).(type) {
	case *hclsyntax.TupleConsExpr:
		return len(e.Exprs) == 0
	case *hclsyntax.ObjectConsExpr:
		return len(e.Items) == 0
	}
	return false
}

// BareKey returns the name if e is an object key written without quotes.
func BareKey(e Expr) (string, bool) {
	key, ok := e.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || key.ForceNonLiteral {
		return "", false
	}
	name := hcl.ExprAsKeyword(key.Wrapped)
	return name, name != ""
}

// FieldName returns the name if e is a constant object key.
func FieldName(e Expr) (string, bool) {
	if name, ok := BareKey(e); ok {
		return name, true
	}
	if key, ok := e.(*hclsyntax.ObjectConsKeyExpr); ok {
		e = key.Wrapped
	}
	return String(e)
}
