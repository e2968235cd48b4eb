package hclgen

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

// AddItems puts fields at the end of a written object, and leaves its items and comments as they are.
func (e *Edits) AddItems(object *hclsyntax.ObjectConsExpr, fields ...Field) {
	file, end := e.module.FileOf(object.SrcRange), object.SrcRange.End.Byte-1
	indent, alone := indentAt(file.Src, end)
	var text strings.Builder
	switch {
	case alone:
		for _, f := range fields {
			text.WriteString(indent + "  " + addr.Quote(f.Name) + " = " + e.fitted(f.Value, room{indent: indent + "  "}) + "\n")
		}
		e.insert(file, end-len(indent), text.String())
	case len(object.Items) == 0:
		indent = indent[:len(indent)-len(strings.TrimLeft(indent, " \t"))]
		e.splices[file] = append(e.splices[file], edit.Splice{Start: end, End: end + 1, Text: e.fitted(Table(fields...), room{indent: indent})[1:]})
	default:
		for _, f := range fields {
			text.WriteString(", " + addr.Quote(f.Name) + " = " + e.flat(f.Value))
		}
		e.insert(file, object.Items[len(object.Items)-1].ValueExpr.Range().End.Byte, text.String())
	}
}

// AddBelow puts blocks after the line on which a written one ends.
func (e *Edits) AddBelow(written *hclsyntax.Block, blocks ...Block) {
	file, end := e.module.FileOf(written.CloseBraceRange), written.CloseBraceRange.End.Byte
	line := bytes.IndexByte(file.Src[end:], '\n')
	if line < 0 || bytes.Contains(file.Src[end:end+line], []byte("/*")) {
		e.Append(file, blocks...)
		return
	}
	e.insert(file, end+line+1, "\n"+NewFile(e.module, nil, blocks...))
}

// AddValues puts attributes into a var file, at the start of a line or at its end.
func (e *Edits) AddValues(file *config.File, at int, attributes ...Attribute) {
	text := e.body(attributes, nil, "")
	// Formatting takes 28 kB for each line, and a table may have thousands.
	if !isPlain(text, attributes) {
		text = string(hclwrite.Format([]byte(text)))
	}
	if at > 0 {
		text = "\n" + text
	}
	if at > 0 && file.Src[at-1] != '\n' {
		text = "\n" + text
	}
	if rest := file.Src[at:]; len(bytes.TrimLeft(rest, "\r\n")) == len(rest) && len(rest) > 0 {
		text += "\n"
	}
	e.insert(file, at, text)
}

// isPlain reports whether attributes are printed as they would be formatted: tables in ASCII, with a line for each constant.
func isPlain(text string, attributes []Attribute) bool {
	computed := func(item hclsyntax.ObjectConsItem) bool { _, ok := syntax.Literal(item.ValueExpr); return !ok }
	for _, a := range attributes {
		table, ok := a.Value.(*hclsyntax.ObjectConsExpr)
		if !ok || !isTable(table) || slices.ContainsFunc(table.Items, computed) {
			return false
		}
	}
	return columns(text) == len(text)
}
