package detect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Form is how a Source makes its items of the expressions in it.
type Form uint8

// The forms.
const (
	// Elements: those of List.
	Elements Form = iota
	// MapKeys: the keys of List, which is a map.
	MapKeys
	// SetMembers: those of List, which is a set.
	SetMembers
	// Prefix: the first Count elements of List.
	Prefix
	// Longest: for each of Count positions, the element of the first of Parts that has one.
	Longest
	// Product: an object for each combination of Parts, with a field for each; the last varies fastest.
	Product
)

// Source is an ordered collection with one item for each position of a family.
type Source struct {
	Form  Form
	List  syntax.Expr
	Count syntax.Expr
	Parts []*Source
	// Noun names one item, such as "subnet".
	Noun string
	// Guards keep the source from being evaluated where the count would not have read it.
	Guards Guards
	// Unmasked is set where the user has said that the keys of a sensitive list are no secret.
	Unmasked bool
}

// Text is the source as a list.
func (s *Source) Text(text Texter) string {
	if s.Unmasked {
		return "nonsensitive(" + s.list(text) + ")"
	}
	return s.list(text)
}

func (s *Source) list(text Texter) string {
	switch s.Form {
	case MapKeys:
		return "keys(" + text(s.List) + ")"
	case SetMembers:
		return "tolist(" + text(s.List) + ")"
	case Prefix:
		return fmt.Sprintf("slice(%s, 0, %s)", text(s.List), text(s.Count))
	case Longest:
		header, item := s.Positions(text)
		return "[" + header + " : " + item + "]"
	case Product:
		return s.product(text)
	default:
		return text(s.List)
	}
}

// Positions is the start of a for expression over a Longest source, and the item within it.
func (s *Source) Positions(text Texter) (header, item string) {
	reads := make([]string, len(s.Parts))
	for i, part := range s.Parts {
		reads[i] = syntax.Operand(part.Text(text)) + "[i]"
	}
	return "for i in range(" + text(s.Count) + ")", "try(" + strings.Join(reads, ", ") + ")"
}

func (s *Source) product(text Texter) string {
	fields := make([]string, len(s.Parts))
	for i, part := range s.Parts {
		fields[i] = part.Noun + " = " + part.Noun
	}
	loops := "{ " + strings.Join(fields, ", ") + " }"
	for i, part := range slices.Backward(s.Parts) {
		loops = "for " + part.Noun + " in " + syntax.Clause(part.Text(text)) + " : " + loops
		if i == len(s.Parts)-1 {
			loops = "[" + loops + "]"
		} else {
			loops = "[\n" + loops + "\n]"
		}
	}
	return "flatten(" + loops + ")"
}

// Expressions lists what the source is made of.
func (s *Source) Expressions() []syntax.Expr {
	all := slices.DeleteFunc([]syntax.Expr{s.List, s.Count}, func(e syntax.Expr) bool { return e == nil })
	for _, part := range s.Parts {
		all = append(all, part.Expressions()...)
	}
	return all
}

// sourceOf takes a collection whole.
func (d *detector) sourceOf(list syntax.Expr) *Source {
	s := &Source{List: syntax.Bare(list)}
	for _, link := range d.chain(list, false) {
		if inner, ok := syntax.Unary(link, "keys", "values"); ok {
			s.Form, s.List = MapKeys, syntax.Bare(inner)
		}
		if d.definition(link) == nil {
			break
		}
	}
	if s.Form == Elements {
		switch kind := d.oracle.Kind(list); kind {
		case eval.Object, eval.Map:
			s.Form = MapKeys
		case eval.Set:
			s.Form = SetMembers
		default:
		}
	}
	s.Noun = noun(s.List)
	return s
}

// sourcesOf lists a collection and those that it is made from, which may have keys where it has none.
func (d *detector) sourcesOf(list syntax.Expr) []*Source {
	var sources []*Source
	chain := d.chain(list, false)
	for i, link := range chain {
		_, isSplat := link.(*hclsyntax.SplatExpr)
		named := i > 0 && d.definition(chain[i-1]) != nil
		if block := d.block(link); !named && !isSplat && (block == nil || block.Count == nil) {
			sources = append(sources, d.sourceOf(link))
		}
	}
	return sources
}

// noun names an element of a collection after the last name in its first reference.
func noun(list syntax.Expr) string {
	name := ""
	syntax.Free(list, nil, func(t *hclsyntax.ScopeTraversalExpr) {
		if parts := strings.Split(syntax.Canonical(t), "."); name == "" && len(parts) > 1 && parts[0] != "path" {
			name, _, _ = strings.Cut(parts[len(parts)-1], "[")
		}
	})
	name = strings.ToLower(strings.ReplaceAll(name, "-", "_"))
	for _, suffix := range []string{"_list", "_map", "_set", "_flat", "_flattened"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if name = singular(strings.TrimPrefix(name, "all_")); !hclsyntax.ValidIdentifier(name) || name == "this" {
		return "item"
	}
	return syntax.FreshName(name, func(string) bool { return false })
}

func singular(word string) string {
	for _, rule := range [][2]string{
		{"people", "person"}, {"aliases", "alias"}, {"ies", "y"}, {"sses", "ss"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"},
		{"ss", "ss"}, {"us", "us"}, {"dns", "dns"}, {"s", ""},
	} {
		if stem, ok := strings.CutSuffix(word, rule[0]); ok && !strings.HasSuffix(word, "caches") {
			return stem + rule[1]
		}
	}
	return strings.TrimSuffix(word, "s")
}
