package bridge

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// fieldNames lists the attributes that some steps read. It reports false if one is an index.
func fieldNames(steps hcl.Traversal) (fields []string, ok bool) {
	for i, step := range steps {
		if _, ok := step.(hcl.TraverseAttr); !ok {
			return nil, false
		}
		fields = append(fields, addr.StepName(steps, i))
	}
	return fields, true
}

// fieldOf is the expression for a field of an object, or nil if that is not written.
func fieldOf(object syntax.Expr, fields []string) syntax.Expr {
	if len(fields) == 0 {
		return object
	}
	if syntax.Traversal(object) != nil {
		return fieldOf(hclgen.Attr(syntax.Bare(object), fields[0]), fields[1:])
	}
	if written, ok := syntax.Bare(object).(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range written.Items {
			if name, _ := syntax.FieldName(item.KeyExpr); name == fields[0] {
				return fieldOf(item.ValueExpr, fields[1:])
			}
		}
	}
	return nil
}
