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

// body sets apart by empty lines what has several lines, and what aligning would make too long.
func (p printer) body(attributes []Attribute, blocks []Block, indent string) string {
	var out strings.Builder
	var name, value int // The widest of the lines that are aligned.
	tall := false
	add := func(part string, apart bool) {
		if several := strings.Count(part, "\n") > 1; out.Len() > 0 && (apart || tall || several) {
			out.WriteString("\n")
			name, value = 0, 0
		}
		out.WriteString(part)
		tall = strings.Count(part, "\n") > 1
	}
	for _, a := range attributes {
		head := indent + a.Name + " = "
		text := p.fitted(a.Value, room{indent: indent, before: columns(head)})
		add(comment(a.Comment, indent)+head+text+"\n", name+value <= width && max(name, columns(head))+max(value, columns(text)) > width)
		name, value = max(name, columns(head)), max(value, columns(text))
	}
	for _, b := range blocks {
		add(p.block(b, indent), true)
	}
	return out.String()
}
