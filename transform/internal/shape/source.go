package shape

import (
	"strings"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// The variables of a key: the element, and the key or the position that it had.
const (
	Item   = "item"
	OldKey = "key"
)

// Source says what a family's positions stand for.
type Source struct {
	// Items has one element for each instance, in the order of positions.
	Items hclgen.Expr
	// AnyOrder is a simpler expression for the same elements in another order, or nil.
	AnyOrder hclgen.Expr
	// ByKey is the items as a map from their Key, if the configuration has one.
	ByKey hclgen.Expr
	// Guards keep Items from being evaluated where the count would not have read it.
	Guards Guards
	// Evaluated is set if Items works wherever the original does, even where no member has instances.
	Evaluated bool
	// Noun names one item, such as "public_subnet"; Variable is a short form for loops.
	Noun, Variable string

	// Key tells the items apart by construction, for the reason Why. If it is nil, one must be chosen.
	Key hclgen.Expr
	Why string
	// Plain is set once the items are their own keys, and known to hold no separator.
	Plain bool
	// MayBePositions is set if Key may hold the position, for the callers that have no names to pass.
	MayBePositions bool
	// Fields describes the items if they are objects that tfmod makes. With Combined, all are needed to tell them apart.
	Fields   []Field
	Combined bool
	// Picked is set if a block that stands for the items picks the instance at its own position, which so belongs to the item.
	Picked bool
	// Written is the collection in the configuration whose elements are the items, or nil.
	Written syntax.Expr
	// Limit is the number of items that are taken from a collection that may have more, or nil.
	Limit syntax.Expr

	// element is what a list holds where the source has an item, or nil if that takes the position.
	element func(list syntax.Expr, item hclgen.Expr) hclgen.Expr
	// read gives any other expression of the position in terms of the item, or nil.
	read func(m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr
	// serves reports whether Items has an element for each instance of a member. Nil means all.
	serves func(*Member) bool
	// parts and joint describe it, if Items would not.
	parts []*Source
	joint string
}

// Field is a field of the items, with the source of its values.
type Field struct {
	Name string
	*Source
	// Shared is set if they are picked from it in turn, as by element() or from a longer list.
	Shared bool
}

// KeyOf applies a key to an item, and to the key that it had, which may be nil if the key does not read it.
func KeyOf(key, item, old hclgen.Expr) hclgen.Expr {
	if old != nil {
		key = hclgen.Substitute(key, OldKey, old)
	}
	return hclgen.Substitute(key, Item, item)
}

// Describe words the source for people.
func (s *Source) Describe(text func(hclgen.Expr) string) string {
	if s.parts == nil {
		return text(s.Items)
	}
	parts := make([]string, len(s.parts))
	for i, part := range s.parts {
		parts[i] = part.Describe(text)
	}
	return strings.Join(parts, s.joint)
}

// Unmasked is the source of a sensitive list whose keys are no secret. Blocks still read the list itself, which stays sensitive.
func (s *Source) Unmasked() *Source {
	return &Source{Items: hclgen.Call("nonsensitive", s.Items), Guards: s.Guards, Noun: s.Noun, Variable: s.Variable, parts: []*Source{s}}
}

// loop is the head of a for expression over the items.
func (s *Source) loop() hclgen.Loop { return hclgen.Loop{Item: s.Variable, In: s.Items} }

// keyedByItem marks items as strings that differ by construction.
func (s *Source) keyedByItem(why string) *Source {
	s.Key, s.Why = hclgen.Name(Item), why
	return s
}
