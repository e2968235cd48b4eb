package config

import (
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
)

// Variable is an input variable.
type Variable struct {
	Name  string
	Range hcl.Range
	// Default is nil if the variable is required.
	Default syntax.Expr
	// Sensitive includes ephemeral, which cannot be a key either.
	Sensitive, Ephemeral, Nullable bool

	body       *hclsyntax.Body
	constraint func() (cty.Type, *typeexpr.Defaults)
}

// Type is the type constraint, with the defaults of its optional attributes (or nil).
func (v *Variable) Type() (cty.Type, *typeexpr.Defaults) { return v.constraint() }

// TakesText reports whether -var and TF_VAR_ text is the value itself, and not HCL to be parsed.
func (v *Variable) TakesText() bool {
	t, _ := v.Type()
	return v.body.Attributes["type"] == nil || t.IsPrimitiveType()
}

func (m *Module) declareVariable(file *File, block *hclsyntax.Block) error {
	name, body := block.Labels[0], block.Body
	if earlier := m.Variables[name]; earlier != nil {
		if !file.Override {
			return invalid(block.TypeRange, "var.%s is declared twice", name)
		}
		body = merge(earlier.body, body)
	}
	v := &Variable{
		Name: name, Range: block.DefRange(), body: body,
		Sensitive: flag(body, "sensitive", false) || flag(body, "ephemeral", false), Ephemeral: flag(body, "ephemeral", false),
		Nullable:   flag(body, "nullable", true),
		constraint: sync.OnceValues(func() (cty.Type, *typeexpr.Defaults) { return decodeType(body.Attributes["type"]) }),
	}
	if attribute := body.Attributes["default"]; attribute != nil {
		v.Default = attribute.Expr
	}
	m.Variables[name] = v
	return nil
}

// decodeType also reads the spellings of Terraform 0.11. A type that it cannot read constrains nothing.
func decodeType(attribute *hclsyntax.Attribute) (cty.Type, *typeexpr.Defaults) {
	if attribute == nil {
		return cty.DynamicPseudoType, nil
	}
	keyword, quoted := syntax.String(attribute.Expr)
	if !quoted {
		keyword = hcl.ExprAsKeyword(attribute.Expr)
	}
	switch keyword {
	case "string":
		return cty.String, nil
	case "list":
		return cty.List(cty.DynamicPseudoType), nil
	case "map":
		return cty.Map(cty.DynamicPseudoType), nil
	}
	t, defaults, diags := typeexpr.TypeConstraintWithDefaults(attribute.Expr)
	if diags.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return t, defaults
}
