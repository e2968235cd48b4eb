package shape

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// objectsOf starts a source whose items are objects with a field for each part.
func objectsOf(parts []*Source, joint string) *Source {
	s := &Source{Variable: "pair", Evaluated: true, parts: parts, joint: joint}
	if len(parts) > 2 {
		s.Variable = "row"
	}
	taken := func(name string) bool {
		return name == "i" || name == "index" || name == "key" || slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Name == name })
	}
	for _, part := range parts {
		name := part.Variable
		if taken(name) {
			name = part.Noun
		}
		s.Fields, s.Evaluated = append(s.Fields, Field{Name: syntax.FreshName(name, taken), Source: part}), s.Evaluated && part.Evaluated
	}
	s.Noun = strings.ReplaceAll(s.Fields[0].Name+"_"+s.Fields[len(parts)-1].Name, "_index", "")
	return s
}

func (s *Source) object(values []hclgen.Expr) hclgen.Expr {
	fields := make([]hclgen.Field, len(values))
	for i, value := range values {
		fields[i] = hclgen.Field{Name: s.Fields[i].Name, Value: value}
	}
	return hclgen.Object(fields...)
}

// combinationsOf has an object for each combination of the parts' items; the last part varies fastest.
func combinationsOf(parts []part) *Source {
	sources := make([]*Source, len(parts))
	for i, p := range parts {
		keyed := *p.Source
		if p.key != nil {
			keyed.Key = p.key
		}
		sources[i] = &keyed
	}
	s := objectsOf(sources, " × ")
	s.Combined, s.Items = true, s.nested(func(_, items []hclgen.Expr) hclgen.Expr { return s.object(items) })
	return s
}

// nested lists what is made of each combination of the fields' positions and items.
func (s *Source) nested(combine func(indexes, items []hclgen.Expr) hclgen.Expr) hclgen.Expr {
	var loops func(indexes, items []hclgen.Expr) hclgen.Expr
	loops = func(indexes, items []hclgen.Expr) hclgen.Expr {
		if len(items) == len(s.Fields) {
			return combine(indexes, items)
		}
		field := s.Fields[len(items)]
		return hclgen.Loop{Index: string(rune('i' + len(items))), Item: field.Name, In: field.Items}.List(func(i, item hclgen.Expr) hclgen.Expr {
			return loops(append(indexes, i), append(items, item))
		})
	}
	return hclgen.Call("flatten", loops(nil, nil))
}
