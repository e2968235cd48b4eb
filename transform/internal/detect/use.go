package detect

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// UseKind says what a member uses its position for.
type UseKind uint8

// The kinds. The first four mean the same item whatever its position.
const (
	// ItemUse reads the item of the source.
	ItemUse UseKind = iota + 1
	// MapValueUse reads the value that the item is the key of.
	MapValueUse
	// SiblingUse reads the instance of another member that has the same item.
	SiblingUse
	// AlignedUse reads a list that is made from the same items.
	AlignedUse
	// ParallelUse reads another list, which must be kept in step.
	ParallelUse
	// NumberUse takes the position as data: in arithmetic, in text, or to wrap around another list.
	NumberUse
)

// Use is an expression that depends on the position of an instance.
type Use struct {
	Kind UseKind
	Expr syntax.Expr
	// List is what is read, or nil.
	List syntax.Expr
	// Splat holds the steps to apply to the item or sibling, or is nil.
	Splat *hclsyntax.SplatExpr
	// Factor is the part of a Product or of Rows whose item is read.
	Factor  *Source
	Sibling *Member
	// Relative is set if List changes when the source does, as where an instance reads its neighbour.
	Relative bool
	// Site is set by Uses.
	Site syntax.Site
}

// UseAt classifies an expression that reads a collection by position, or is the position itself.
// A NumberUse or ParallelUse with a List has the position further inside it.
func (m *Member) UseAt(e syntax.Expr, bound syntax.Names, f *Family, s *Source) (Use, bool) {
	if _, plain := e.(*hclsyntax.ScopeTraversalExpr); plain && m.IsPosition(e) {
		return Use{Kind: NumberUse, Expr: e}, true
	}
	if use, ok := m.mapValueAt(e, bound, f, s); ok {
		return use, true
	}
	if factor := m.numberAt(e, s); factor != nil {
		return Use{Kind: ItemUse, Expr: e, List: factor.Count, Factor: factor}, true
	}
	l, ok := m.lookupAt(e, bound)
	if !ok || m.numberAt(l.index, s) != nil {
		return Use{}, false
	}
	use := Use{Kind: NumberUse, Expr: e, List: l.list, Relative: m.shrinksWith(l.list, f, s)}
	if s.Form == Product {
		for i, factor := range s.Parts {
			if factor.Form != Range && m.picks(l, factor, s.Parts[i+1:], i == 0) {
				use.Factor = factor
				return m.read(use, l, factor), true
			}
		}
	}
	if !m.atPosition(l.index) {
		return use, true
	}
	if sibling := m.d.counted(l.list); sibling != nil && slices.Contains(f.Members, sibling) {
		return m.readSibling(use, l, sibling), true
	}
	if s.Form == Rows {
		for _, part := range s.Parts {
			if m.d.orderOf(l.list) == m.d.orderOf(part.List) && (l.wraps && !l.padded || !part.Wraps) {
				use.Factor = part
				return m.read(use, l, part), true
			}
		}
	}
	switch {
	case m.Loop != nil && !m.Loop.byPosition:
		if syntax.Same(l.list, m.Loop.List) {
			use.Kind = AlignedUse
		} else if !l.wraps {
			use.Kind = ParallelUse
		}
	case s.Form == Longest && m.d.orderOf(l.list) == m.d.orderOf(s.Parts[0].List), s.Form == Rounds && m.d.orderOf(l.list) == m.d.orderOf(s.List):
		use.Kind = AlignedUse
	case s.List != nil && m.d.orderOf(l.list) == m.d.orderOf(s.List):
		return m.read(use, l, s), true
	case !l.wraps || l.padded || m.d.lengthOf(l.list).id == m.size.id:
		use.Kind = ParallelUse
	}
	return use, true
}

func (m *Member) shrinksWith(list syntax.Expr, f *Family, s *Source) bool {
	reached := m.d.module.Reach(list)
	if slices.ContainsFunc(f.Members, func(other *Member) bool { return slices.Contains(reached, config.BlockRef(other.Block.Addr)) }) {
		return true
	}
	return slices.ContainsFunc(append([]*Source{s}, s.Parts...), func(part *Source) bool {
		if part.List == nil {
			return false
		}
		own := m.d.module.Reach(part.List)
		return len(own) > 0 && slices.Contains(reached, own[0])
	})
}

// read classifies a lookup in a list that is aligned with the source.
func (m *Member) read(use Use, l lookup, s *Source) Use {
	d := m.d
	use.Kind = AlignedUse
	list := l.list
	if splat, ok := d.resolve(list).(*hclsyntax.SplatExpr); ok && d.name(list) != d.name(s.List) {
		use.Splat, list = splat, splat.Source
	}
	keysOf, isKeys := syntax.Unary(d.resolve(list), "keys")
	valuesOf, isValues := syntax.Unary(d.resolve(list), "values")
	members, isMembers := syntax.Unary(d.resolve(list), "tolist")
	switch {
	case s.Form == MapKeys && isValues && d.name(valuesOf) == d.name(s.List) && use.Factor == nil:
		use.Kind = MapValueUse
	case s.Form == MapKeys && isKeys && d.name(keysOf) == d.name(s.List),
		s.Form == SetMembers && isMembers && d.name(members) == d.name(s.List),
		s.Form != MapKeys && d.name(list) == d.name(s.List):
		use.Kind = ItemUse
	}
	return use
}

func (m *Member) readSibling(use Use, l lookup, sibling *Member) Use {
	use.Kind = AlignedUse
	list := m.d.resolve(l.list)
	if splat, ok := list.(*hclsyntax.SplatExpr); ok {
		use.Splat, list = splat, m.d.resolve(splat.Source)
	}
	// Padding is read where the sibling is switched off.
	if m.d.block(list) == sibling.Block && (!l.padded || m.implies(sibling)) {
		use.Kind, use.Sibling = SiblingUse, sibling
	}
	return use
}

// mapValueAt reads M[k] and lookup(M, k), where k is the item and M the map that it is a key of.
func (m *Member) mapValueAt(e syntax.Expr, bound syntax.Names, f *Family, s *Source) (Use, bool) {
	var from, key syntax.Expr
	switch e := e.(type) {
	case *hclsyntax.IndexExpr:
		from, key = e.Collection, e.Key
	case *hclsyntax.FunctionCallExpr:
		if args, ok := syntax.Call(e, "lookup", 2); ok {
			from, key = args[0], args[1]
		}
	}
	if s.Form != MapKeys || from == nil || m.d.name(from) != m.d.name(s.List) {
		return Use{}, false
	}
	inner, ok := m.UseAt(syntax.Bare(key), bound, f, s)
	return Use{Kind: MapValueUse, Expr: e, List: from}, ok && inner.Kind == ItemUse && inner.Splat == nil
}

// Uses lists the outermost uses of the position in the member.
func (m *Member) Uses(f *Family, s *Source) []Use {
	var uses []Use
	for _, site := range m.Sites() {
		var walk func(e syntax.Expr, bound syntax.Names)
		walk = func(e syntax.Expr, bound syntax.Names) {
			if use, ok := m.UseAt(e, bound, f, s); ok {
				use.Site = site
				uses = append(uses, use)
				if use.Splat == nil || !syntax.Contains(use.Splat, m.IsPosition) {
					return
				}
			}
			for _, child := range syntax.Children(e) {
				walk(child, bound.Inside(e, child))
			}
		}
		walk(site.Expr, site.Bound)
	}
	return uses
}
