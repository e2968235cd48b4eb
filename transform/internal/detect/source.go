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
	// Rows: an object for each item of the first of Parts, with a field for what each part has at that position.
	Rows
	// Rounds: for each element of List, which loops repeat, a string of the element and which repetition it is.
	Rounds
	// Range: the numbers below Count. It is only ever a part of a Product.
	Range
)

// Source is an ordered collection with one item for each position of a family.
type Source struct {
	Form  Form
	List  syntax.Expr
	Count syntax.Expr
	Parts []*Source
	// Wraps is set on a part of Rows that is read with element().
	Wraps bool
	// Noun names one item, such as "public_subnet"; Variable is a short form for loops.
	Noun, Variable string
	// Guards keep the source from being evaluated where the count would not have read it.
	Guards Guards
	// Unmasked is set where the user has said that the keys of a sensitive list are no secret.
	Unmasked bool

	loops [2]*hclsyntax.ForExpr // Of Rounds.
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
	case Rows:
		return s.rows(text)
	case Rounds:
		return s.roundsText(text)
	case Range:
		return "range(" + text(s.Count) + ")"
	default:
		return text(s.List)
	}
}

// Describe words the source for people.
func (s *Source) Describe(text Texter) string {
	parts := make([]string, len(s.Parts))
	for i, part := range s.Parts {
		parts[i] = part.Describe(text)
	}
	switch s.Form {
	case Longest:
		return strings.Join(parts, ", and past its end ")
	case Product:
		return strings.Join(parts, " × ")
	case Rows:
		return strings.Join(parts, " beside ")
	case Rounds:
		return text(s.List) + ", numbered by repetition"
	default:
		return s.list(text)
	}
}

// IsDerived reports whether the items serve only as keys, so that a block still reads its lists by position.
func (s *Source) IsDerived() bool { return s.Form == Longest || s.Form == Rounds }

// MakesObjects reports whether the items are objects that tfmod makes, with a field for each part.
func (s *Source) MakesObjects() bool { return s.Form == Product || s.Form == Rows }

// IsUnique reports whether the items are strings that differ by construction.
func (s *Source) IsUnique() bool { return s.Form == MapKeys || s.Form == Rounds }

// Combines reports whether the items are all combinations of their fields, so that each field is needed to tell them apart.
func (s *Source) Combines() bool { return s.Form == Product }

// Limit is the number of items that are taken from a list that may have more, or nil.
func (s *Source) Limit() syntax.Expr {
	if s.Form != Prefix {
		return nil
	}
	return s.Count
}

// Written is the collection in the configuration whose elements are the items, or nil.
func (s *Source) Written() syntax.Expr {
	switch s.Form {
	case Elements, SetMembers, Prefix:
		return s.List
	case Longest:
		return s.Parts[0].Written()
	default:
		return nil
	}
}

// Fields lists the sources of the fields, each named by its Noun, if tfmod makes the items.
func (s *Source) Fields() []*Source {
	if !s.MakesObjects() {
		return nil
	}
	return s.Parts
}

func (s *Source) rows(text Texter) string {
	first := s.Parts[0]
	fields := []string{first.Noun + " = " + first.Noun}
	for _, part := range s.Parts[1:] {
		read := syntax.Operand(text(part.List)) + "[i]"
		if part.Wraps {
			read = "element(" + text(part.List) + ", i)"
		}
		fields = append(fields, part.Noun+" = "+read)
	}
	return "[\nfor i, " + first.Noun + " in " + syntax.Clause(first.Text(text)) + " : { " + strings.Join(fields, ", ") + " }\n]"
}

// Positions is the start of a for expression over a Longest source, and the item within it.
func (s *Source) Positions(text Texter) (header, item string) {
	reads := make([]string, len(s.Parts))
	for i, part := range s.Parts {
		reads[i] = syntax.Operand(part.Text(text)) + "[i]"
	}
	if item = reads[0]; len(reads) > 1 {
		item = "try(" + strings.Join(reads, ", ") + ")"
	}
	return "for i in range(" + text(s.Count) + ")", item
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
	if inner, ok := syntax.Unary(list, "tolist"); ok && s.Form == Elements && TypeOf(d.module, inner, nil).IsSetType() {
		s.Form, s.List = SetMembers, syntax.Bare(inner)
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
	return s.named(s.List)
}

// sourcesOf lists a collection and those that it is made from, which may have keys where it has none.
func (d *detector) sourcesOf(list syntax.Expr) []*Source {
	if rounds := d.rounds(list); rounds != nil {
		return []*Source{rounds}
	}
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
