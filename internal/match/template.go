package match

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
)

// template is a stored text with the parts that it was joined from.
type template struct {
	parts []part
	text  string
}

type partKind uint8

const (
	literalPart partKind = iota
	fieldPart            // A field of the item.
	numberPart           // The position, or arithmetic on it.
	optionPart           // One of a few known texts.
	unknownPart
)

type part struct {
	kind    partKind
	text    string // The literal, or the path of the field.
	options []string
}

var verb = regexp.MustCompile(`%[-+# 0-9.\[\]]*[a-zA-Z%]`)

// partsOf splits a symbolic string, or is nil if it is not made by joining.
func partsOf(v *eval.Value) []part {
	operands := v.Operands()
	var parts []part
	switch v.Op() {
	case eval.OpTemplate:
		for _, operand := range operands {
			parts = append(parts, piece(operand)...)
		}
	case "join":
		if glue, ok := operands[0].Text(); ok && len(operands) == 2 && operands[1].IsSequence() {
			for i, element := range operands[1].Items() {
				if i > 0 {
					parts = append(parts, part{text: glue})
				}
				parts = append(parts, piece(element)...)
			}
		}
	case "format":
		if spec, ok := operands[0].Text(); ok && !strings.Contains(spec, "%[") {
			return formatParts(spec, operands[1:])
		}
	}
	return parts
}

func formatParts(spec string, args []*eval.Value) []part {
	var parts []part
	from := 0
	for _, at := range verb.FindAllStringIndex(spec, -1) {
		parts, from = append(parts, part{text: spec[from:at[0]]}), at[1]
		switch v := spec[at[0]:at[1]]; {
		case v == "%%":
			parts = append(parts, part{text: "%"})
			continue
		case len(args) == 0:
			return nil
		case v == "%s" || v == "%v" || v == "%d":
			parts = append(parts, piece(args[0])...)
		case strings.HasSuffix(v, "d"):
			parts = append(parts, part{kind: numberPart})
		default:
			parts = append(parts, part{kind: unknownPart})
		}
		args = args[1:]
	}
	return append(parts, part{text: spec[from:]})
}

func piece(v *eval.Value) []part {
	if text, ok := v.Text(); ok {
		return []part{{text: text}}
	}
	if path, ok := itemPath(v); ok {
		return []part{{kind: fieldPart, text: path}}
	}
	if parts := partsOf(v); parts != nil {
		return parts
	}
	if slices.Contains([]string{"+", "-", "*", "%"}, v.Op()) || v.Op() == eval.OpInput && isPosition(v) {
		return []part{{kind: numberPart}}
	}
	if options := v.Options(); len(options) > 0 && len(options) < 100 {
		choice := part{kind: optionPart}
		for _, option := range options {
			if text, ok := option.Text(); ok {
				choice.options = append(choice.options, text)
			}
		}
		if len(choice.options) == len(options) {
			return []part{choice}
		}
	}
	return []part{{kind: unknownPart}}
}

// isPosition tells the symbol of a position from that of an input that was not given.
func isPosition(input *eval.Value) bool {
	name, _ := input.Operands()[0].Text()
	return input.Has(eval.Positional) || strings.Contains(name, "position") || strings.Contains(name, "index")
}

// solve gives the fields that are the same however the text is split.
func (t template) solve(known map[string]*eval.Value) map[string]string {
	s := &splitter{found: map[string]string{}, budget: 20_000}
	for path, v := range known {
		if v != nil && v.Kind() == eval.Primitive {
			s.found[path], _ = v.Text()
		}
	}
	if s.split(t.parts, t.text); s.budget <= 0 {
		return nil
	}
	maps.DeleteFunc(s.common, func(path, _ string) bool { _, bound := known[path]; return bound })
	return s.common
}

type splitter struct {
	found, common map[string]string
	budget        int
}

func (s *splitter) split(parts []part, text string) {
	if s.budget--; s.budget <= 0 {
		return
	}
	if len(parts) == 0 {
		if text == "" {
			s.record()
		}
		return
	}
	p, rest := parts[0], parts[1:]
	if value, bound := s.found[p.text]; p.kind == fieldPart && bound {
		p = part{text: value}
	}
	switch p.kind {
	case literalPart:
		p.options = []string{p.text}
		fallthrough
	case optionPart:
		for _, option := range p.options {
			if after, ok := strings.CutPrefix(text, option); ok {
				s.split(rest, after)
			}
		}
	default:
		for end := 1; end <= len(text) && (p.kind != numberPart || '0' <= text[end-1] && text[end-1] <= '9'); end++ {
			if p.kind == fieldPart {
				s.found[p.text] = text[:end]
			}
			s.split(rest, text[end:])
		}
		if p.kind == fieldPart {
			delete(s.found, p.text)
		}
	}
}

func (s *splitter) record() {
	if s.common == nil {
		s.common = maps.Clone(s.found)
	}
	maps.DeleteFunc(s.common, func(path, text string) bool { return s.found[path] != text })
}
