package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

// nativeText spells an expression of a JSON file in native syntax.
func (c *Content) nativeText(e syntax.Expr) string {
	if r := e.Range(); r.Start.Byte >= len(c.Src) {
		return c.decodedText(e)
	}
	var parts []string
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		for _, item := range e.Exprs {
			parts = append(parts, c.nativeText(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			key := c.nativeText(item.KeyExpr)
			if _, constant := item.KeyExpr.(*hclsyntax.LiteralValueExpr); !constant {
				key = "(" + key + ")"
			}
			parts = append(parts, key+" = "+c.nativeText(item.ValueExpr))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case *hclsyntax.LiteralValueExpr:
		if e.Val.Type() == cty.String {
			return addr.Quote(e.Val.AsString())
		}
	}
	return c.Text.Text(e)
}

var quotedEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// decodedText gives a template that makes up a whole JSON string the quotes that it lacks.
func (c *Content) decodedText(e syntax.Expr) string {
	i, starts := slices.BinarySearchFunc(c.strings, e.Range().Start.Byte, func(s jsonString, at int) int { return cmp.Compare(s.start, at) })
	if !starts || c.strings[i].template != e {
		return c.Text.Text(e)
	}
	if wrapper, ok := e.(*hclsyntax.TemplateWrapExpr); ok {
		return c.Text.Text(wrapper.Wrapped)
	}
	src := c.Text[c.strings[i].start:c.strings[i].end]
	tokens, _ := hclsyntax.LexTemplate(src, "", hcl.InitialPos)
	var text strings.Builder
	done, depth := 0, 0
	for _, token := range tokens {
		switch {
		case token.Type == hclsyntax.TokenTemplateInterp || token.Type == hclsyntax.TokenTemplateControl:
			depth++
		case token.Type == hclsyntax.TokenTemplateSeqEnd:
			depth--
		case token.Type == hclsyntax.TokenStringLit && depth == 0:
			text.WriteString(string(src[done:token.Range.Start.Byte]) + quotedEscapes.Replace(string(token.Bytes)))
			done = token.Range.End.Byte
		}
	}
	return `"` + text.String() + string(src[done:]) + `"`
}

// encodeSplices turns splices into decoded strings into splices that replace the encoded ones.
func (c *Content) encodeSplices(splices []edit.Splice) ([]edit.Splice, error) {
	var encoded []edit.Splice
	applied := 0
	for _, s := range c.strings {
		var inner []edit.Splice
		for _, splice := range splices {
			if s.start <= splice.Start && splice.End <= s.end {
				inner = append(inner, edit.Splice{Start: splice.Start - s.start, End: splice.End - s.start, Text: splice.Text})
			}
		}
		if applied += len(inner); len(inner) == 0 {
			continue
		}
		text, err := edit.Apply(c.Text[s.start:s.end], inner)
		if err != nil {
			return nil, err
		}
		var out bytes.Buffer
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(string(text)); err != nil {
			return nil, err
		}
		encoded = append(encoded, edit.Splice{Start: s.encoded.Start.Byte, End: s.encoded.End.Byte, Text: strings.TrimSpace(out.String())})
	}
	if applied != len(splices) {
		return nil, errors.New("only the strings of a JSON file can be edited")
	}
	return encoded, nil
}
