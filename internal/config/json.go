package config

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/syntax"
)

// A JSON file is given the syntax tree of its native form, so that no pass needs a second code path.

// jsonString ties a decoded string in Text to its encoded form in Src.
type jsonString struct {
	encoded    hcl.Range
	start, end int
	template   syntax.Expr // Nil if the string is read as an expression.
}

var (
	// jsonBlocks gives the block types that each block type holds, with their number of labels.
	jsonBlocks = map[string]map[string]int{
		"": {
			"resource": 2, "data": 2, "ephemeral": 2, "action": 2, "module": 1, "variable": 1, "output": 1, "provider": 1, "check": 1,
			"run": 1, "locals": 0, "terraform": 0, "moved": 0, "import": 0, "removed": 0,
		},
		"resource":    {"lifecycle": 0, "provisioner": 1, "connection": 0, "dynamic": 1},
		"data":        {"lifecycle": 0, "dynamic": 1},
		"ephemeral":   {"lifecycle": 0, "dynamic": 1},
		"dynamic":     {"content": 0},
		"content":     {"dynamic": 1},
		"lifecycle":   {"precondition": 0, "postcondition": 0},
		"output":      {"precondition": 0},
		"variable":    {"validation": 0},
		"check":       {"assert": 0, "data": 2},
		"run":         {"assert": 0, "module": 0, "plan_options": 0},
		"provisioner": {"connection": 0},
		"terraform":   {"backend": 1, "cloud": 0, "state_store": 1, "encryption": 0, "required_providers": 0},
		"encryption":  {"state": 0},
		"backend":     {"workspaces": 0},
		"cloud":       {"workspaces": 0},
	}
	// In these arguments a string holds an expression and not a template.
	jsonExpressions = []string{
		"resource.depends_on", "data.depends_on", "module.depends_on", "output.depends_on", "resource.provider", "data.provider",
		"lifecycle.ignore_changes", "lifecycle.replace_triggered_by", "moved.from", "moved.to", "import.to", "removed.from",
		"variable.type", "provisioner.when", "dynamic.iterator", "run.expect_failures", "plan_options.target", "plan_options.replace",
		"ephemeral.depends_on", "ephemeral.provider",
	}
)

type jsonMode int

const (
	asTemplate jsonMode = iota
	asExpression
	asText
)

type jsonParser struct {
	*Content
	diags hcl.Diagnostics
}

// parseJSON reads the body of a block of this type, or with "" a whole configuration file.
func (c *Content) parseJSON(blockType string) error {
	root, diags := hcljson.ParseExpression(c.Src, c.Path)
	if diags.HasErrors() {
		return SyntaxError(c.Path, diags)
	}
	c.Text = slices.Clone(c.Src)
	p := &jsonParser{Content: c}
	c.Body = p.body(root, blockType)
	return SyntaxError(c.Path, p.diags)
}

// members lists the properties of an object, or of each object in an array.
func (p *jsonParser) members(e hcl.Expression, visit func(name string, pair hcl.KeyValuePair)) {
	if p.isNull(e) {
		return
	}
	if items, diags := hcl.ExprList(e); !diags.HasErrors() {
		for _, item := range items {
			p.members(item, visit)
		}
		return
	}
	pairs, diags := hcl.ExprMap(e)
	p.diags = append(p.diags, diags...)
	for _, pair := range pairs {
		if name, _ := pair.Key.Value(nil); name.AsString() != "//" {
			visit(name.AsString(), pair)
		}
	}
}

func (p *jsonParser) isNull(e hcl.Expression) bool { return p.Src[e.Range().Start.Byte] == 'n' }

func (p *jsonParser) body(e hcl.Expression, blockType string) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: e.Range()}
	p.members(e, func(name string, pair hcl.KeyValuePair) {
		if labels, ok := jsonBlocks[blockType][name]; ok {
			body.Blocks = append(body.Blocks, p.blocks(pair, name, nil, labels)...)
			return
		}
		mode := asTemplate
		if slices.Contains(jsonExpressions, blockType+"."+name) {
			mode = asExpression
		} else if blockType == "variable" || name == "description" && blockType == "output" {
			mode = asText
		}
		attribute := &hclsyntax.Attribute{
			Name: name, Expr: p.expression(pair.Value, mode), NameRange: pair.Key.Range(),
			SrcRange: hcl.RangeBetween(pair.Key.Range(), pair.Value.Range()),
		}
		// A repeated name makes several nested blocks, and each may hold references.
		if earlier := body.Attributes[name]; earlier != nil {
			attribute.Expr = &hclsyntax.TupleConsExpr{Exprs: append(nestedBodies(earlier.Expr), nestedBodies(attribute.Expr)...), SrcRange: attribute.SrcRange}
		}
		body.Attributes[name] = attribute
	})
	return body
}

func nestedBodies(e syntax.Expr) []syntax.Expr {
	if tuple, ok := e.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs
	}
	return []syntax.Expr{e}
}

func (p *jsonParser) blocks(pair hcl.KeyValuePair, blockType string, labels []string, missing int) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	if missing > 0 {
		p.members(pair.Value, func(label string, inner hcl.KeyValuePair) {
			blocks = append(blocks, p.blocks(inner, blockType, append(slices.Clip(labels), label), missing-1)...)
		})
		return blocks
	}
	bodies, diags := hcl.ExprList(pair.Value)
	if diags.HasErrors() {
		bodies = []hcl.Expression{pair.Value}
	}
	for _, body := range bodies {
		if !p.isNull(body) {
			blocks = append(blocks, &hclsyntax.Block{
				Type: blockType, Labels: labels, Body: p.body(body, blockType), TypeRange: pair.Key.Range(),
				OpenBraceRange: body.StartRange(), CloseBraceRange: body.Range(),
			})
		}
	}
	return blocks
}

func (p *jsonParser) expression(e hcl.Expression, mode jsonMode) syntax.Expr {
	if items, diags := hcl.ExprList(e); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: e.Range(), OpenRange: e.StartRange()}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, p.expression(item, mode))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(e); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: e.Range(), OpenRange: e.StartRange()}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: p.expression(pair.Key, mode), ValueExpr: p.expression(pair.Value, mode)})
		}
		return object
	}
	value, _ := e.Value(nil)
	if value.Type() != cty.String || mode == asText || mode == asTemplate && !strings.Contains(value.AsString(), "{") {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: e.Range()}
	}
	return p.decoded(e.Range(), mode)
}

func (p *jsonParser) decoded(encoded hcl.Range, mode jsonMode) syntax.Expr {
	var text string
	_ = json.Unmarshal(encoded.SliceBytes(p.Src), &text) // hcl has already read it as a string.
	start := encoded.Start
	start.Byte = len(p.Text)
	p.Text = append(append(p.Text, text...), '\n')
	p.strings = append(p.strings, jsonString{encoded: encoded, start: start.Byte, end: start.Byte + len(text)})
	isTemplate := mode != asExpression || strings.HasPrefix(text, "${")
	check, parse := syntax.CheckTemplateNesting, hclsyntax.ParseTemplate
	if !isTemplate {
		check, parse = syntax.CheckNesting, hclsyntax.ParseExpression
	}
	if err := check([]byte(text)); err != nil {
		p.diags = append(p.diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: err.Error(), Subject: &encoded})
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: encoded}
	}
	e, diags := parse([]byte(text), p.Path, start)
	p.diags = append(p.diags, diags...)
	if isTemplate {
		p.strings[len(p.strings)-1].template = e
	}
	return e
}
