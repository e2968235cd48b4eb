package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Names says what the items of a list are called, where they are unknown until apply.
type Names interface {
	// Key is that of the item at a position.
	Key(position, item hclgen.Expr) hclgen.Expr
	// Whole gives all the keys in order and the list by key. Each is nil unless the configuration has it.
	Whole() (keys, byKey hclgen.Expr)
	// MayBePositions reports whether some callers may keep their positions as keys.
	MayBePositions() bool
}

// Named is one of the family's sources with keys that come from beside its list.
func (f *Family) Named(s *Source, names Names) *Source {
	named := s.withNames(names)
	if s.Limit != nil {
		// A number beside the list lets callers pass one whose very length is unknown, and so would a slice of it be.
		named.Items = hclgen.Loop{Item: "i", In: hclgen.Call("range", s.Limit)}.List(func(_, i hclgen.Expr) hclgen.Expr { return hclgen.Call("element", s.Written, i) })
		named.Guards, named.parts = nil, []*Source{s}
	}
	keys, byKey := names.Whole()
	if _, splat := keys.(*hclsyntax.SplatExpr); keys != nil && !splat && syntax.Traversal(keys) == nil && s.Limit == nil && f.Members[0].Loop == nil {
		// Keys that have to be computed are computed once, and not for each item.
		named.Items, named.Key, named.Variable = keys, hclgen.Name(Item), "key"
		named.Written, named.element, named.parts, named.Evaluated = nil, nil, []*Source{s}, false
		return &named
	}
	if byKey == nil || s.Limit != nil || f.Members[0].Loop != nil || slices.ContainsFunc(f.Members, s.needsMoreThanItems) {
		named.Key = names.Key(hclgen.Name(OldKey), hclgen.Name(Item))
		if s.Limit == nil {
			named.ByKey = byKey
		}
		return &named
	}
	named.Items, named.AnyOrder, named.Key, named.Variable = keys, hclgen.Call("keys", byKey), hclgen.Name(Item), "key"
	named.Written, named.parts = nil, []*Source{s}
	named.element = func(list syntax.Expr, key hclgen.Expr) hclgen.Expr { return s.element(list, hclgen.Index(byKey, key)) }
	return &named
}

func (s *Source) withNames(names ...Names) Source {
	named := *s
	named.MayBePositions, named.Why = true, "its items are unknown until apply, and these are the names behind them"
	if slices.ContainsFunc(names, func(n Names) bool { return n != nil && n.MayBePositions() }) {
		named.Why = "its items may be unknown until apply, so each caller passes their names; one that passes none keeps positions"
	}
	return named
}

// NamedFactors is a product whose combinations hold their key. names has an entry for each field, which is nil if its items name themselves.
func (s *Source) NamedFactors(names []Names) *Source {
	named := s.withNames(names...)
	named.Key = hclgen.Name(Item, "key")
	named.Items = s.nested(func(indexes, items []hclgen.Expr) hclgen.Expr {
		var template []hclgen.Expr
		var fields []hclgen.Field
		for i, field := range s.Fields {
			key := items[i]
			if names[i] != nil {
				key = names[i].Key(indexes[i], items[i])
			} else if field.Key != nil {
				key = KeyOf(field.Key, items[i], indexes[i])
			}
			if i < len(s.Fields)-1 {
				key = hclgen.Call("urlencode", key)
			}
			template, fields = append(template, hclgen.String("/"), key), append(fields, hclgen.Field{Name: field.Name, Value: items[i]})
		}
		return hclgen.Object(slices.Insert(fields, 0, hclgen.Field{Name: "key", Value: hclgen.Template(template[1:]...)})...)
	})
	return &named
}

// needsMoreThanItems reports whether a member has a guard, or reads its position other than to find its item or a sibling.
func (s *Source) needsMoreThanItems(m *Member) bool {
	item := hclgen.Name(Item)
	in := Instance{Item: item, Key: item, Sibling: func(*config.Block, hclgen.Expr) hclgen.Expr { return item }}
	return len(m.Guards) > 0 || slices.ContainsFunc(m.InstanceArguments(), func(argument syntax.Argument) bool {
		read := hclgen.Replace(argument.Expr, argument.Bound, func(e hclgen.Expr, bound syntax.Names) hclgen.Expr { return m.Read(s, e, bound, in) })
		return syntax.Contains(read, m.IsPosition)
	})
}

// TakesNames reports whether the family's positions are those of a source's written list.
func (f *Family) TakesNames(s *Source) bool {
	loop := f.Members[0].Loop
	return s.Written != nil && s.Key == nil && s.element != nil && (s.Items == s.Written || s.Limit != nil) && (loop == nil || loop.byPosition)
}

// Keys lists the keys that a source and a key give to the member's instances, in their order; or returns nil.
func (m *Member) Keys(s *Source, key hclgen.Expr) hclgen.Expr {
	keys := s.Items
	switch {
	case m.Loop != nil && m.Leader != nil:
		return nil
	case m.Loop != nil:
		old := m.Loop.OldKey()
		keys = hclgen.Call("values", m.Loop.Map(old, KeyOf(key, hclgen.Name(m.Loop.Item), old)))
	case !syntax.Is(key, Item):
		keys = s.loop().List(func(i, item hclgen.Expr) hclgen.Expr { return KeyOf(key, item, i) })
	}
	return hclgen.If(m.Guards.And(s.Guards).Condition(), keys, hclgen.Tuple())
}
