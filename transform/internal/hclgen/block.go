package hclgen

import (
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
)

// Block is a new block.
type Block struct {
	Comment    string // Plain text, of any number of lines.
	Type       string
	Labels     []string
	Attributes []Attribute
	Blocks     []Block
}

// Attribute is a new argument or local value.
type Attribute struct {
	Comment string
	Name    string
	Value   Expr
}

func comment(text, indent string) string {
	var out strings.Builder
	for _, line := range strings.FieldsFunc(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
		out.WriteString(indent + "# " + line + "\n")
	}
	return out.String()
}

func (p printer) block(b Block, indent string) string {
	text := comment(b.Comment, indent) + indent + b.Type
	for _, label := range b.Labels {
		text += " " + addr.Quote(label)
	}
	return text + " {\n" + p.body(b.Attributes, b.Blocks, indent+"  ") + indent + "}\n"
}

// body sets what has several lines apart by empty ones.
func (p printer) body(attributes []Attribute, blocks []Block, indent string) string {
	longest := 0
	for _, a := range attributes {
		longest = max(longest, columns(a.Name))
	}
	var parts []string
	for _, a := range attributes {
		value := p.fitted(a.Value, room{indent: indent, before: len(indent) + longest + len(" = ")})
		parts = append(parts, comment(a.Comment, indent)+indent+a.Name+" = "+value+"\n")
	}
	for _, b := range blocks {
		parts = append(parts, p.block(b, indent))
	}
	var out strings.Builder
	for i, part := range parts {
		if i > 0 && strings.Count(parts[i-1]+part, "\n") > 2 {
			out.WriteString("\n")
		}
		out.WriteString(part)
	}
	return out.String()
}
