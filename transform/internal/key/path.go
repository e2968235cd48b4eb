package key

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// step reads a field, parses a string, or else reads the member of a row at an index.
type step struct {
	field string
	index int
	// parser is a function such as yamldecode or split, and operands are its other arguments.
	parser   string
	operands [2]string
}

// anyElement is a step that is not constant.
var anyElement = step{index: -1}

// path leads into a value. It is empty for the value itself.
type path []step

func stepOf(key cty.Value) step {
	v := eval.FromCty(key)
	if index, ok := v.Int(); ok && index >= 0 && !v.IsString() {
		return step{index: index}
	}
	if field, ok := v.Text(); ok && field != "" {
		return step{field: field}
	}
	return anyElement
}

func pathOf(steps hcl.Traversal) path {
	var p path
	for _, s := range steps {
		switch s := s.(type) {
		case hcl.TraverseAttr:
			p = append(p, step{field: s.Name})
		case hcl.TraverseIndex:
			p = append(p, stepOf(s.Key))
		}
	}
	return p
}

func (p path) startsWith(prefix path) bool {
	return len(prefix) <= len(p) && slices.Equal(p[:len(prefix)], prefix)
}

// parserAt is the index of the step that parses a string, or -1.
func (p path) parserAt() int {
	return slices.IndexFunc(p, func(s step) bool { return s.parser != "" })
}

// depth counts the steps that lead inwards.
func (p path) depth() int {
	return len(slices.DeleteFunc(slices.Clone(p), func(s step) bool { return s.parser != "" }))
}

func (p path) fields() []string {
	var fields []string
	for _, s := range p {
		if s.field != "" {
			fields = append(fields, s.field)
		}
	}
	return fields
}

func (p path) from(e hclgen.Expr) hclgen.Expr {
	for _, s := range p {
		switch {
		case s.field != "":
			e = hclgen.Attr(e, s.field)
		case s.parser != "":
			e = s.call(e)
		default:
			e = hclgen.Index(e, hclgen.Int(s.index))
		}
	}
	return e
}

func (p path) in(scope *eval.Scope, v *eval.Value) *eval.Value {
	for _, s := range p {
		switch {
		case s.field != "":
			v = v.Attr(s.field)
		case s.parser != "":
			v = scope.Env().With(Item, v).Eval(path{s}.from(hclgen.Name(Item)))
		default:
			v = v.Index(eval.Int(s.index))
		}
	}
	return v
}
