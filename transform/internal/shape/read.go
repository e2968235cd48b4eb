package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Instance is what an instance has in place of its position.
type Instance struct {
	Item, Key hclgen.Expr
	// Sibling is a block's instance with a key, or nil if that block keeps its positions. It may itself be nil.
	Sibling func(block *config.Block, key hclgen.Expr) hclgen.Expr
}

// Read gives an expression of the member's position in terms of its item or key, or nil if it is none.
// The result may still hold the position further inside.
func (m *Member) Read(s *Source, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
	if e != syntax.Bare(e) {
		return nil
	}
	if l, ok := m.lookupAt(e, bound); ok && m.atPosition(l.index) {
		if value := (part{Source: s, members: m.family.Members}).at(m, l, in); value != nil {
			return value
		}
	}
	if s.read == nil {
		return nil
	}
	return s.read(m, e, bound, in)
}

// part is a source with the blocks that have its keys. It may be one of several that make up a larger source.
type part struct {
	*Source
	// key is an expression of Item, or nil if none was chosen.
	key     hclgen.Expr
	members []*Member
}

// at is what a lookup finds at the position where the part has the item and the key of an instance, or nil.
func (p part) at(m *Member, l lookup, in Instance) hclgen.Expr {
	d := m.d
	if p.element != nil {
		if value := p.element(l.list, in.Item); value != nil {
			return value
		}
	}
	list := d.resolve(l.list)
	if inner, guards := unguarded(list); guards != nil && m.isGuardedBy(guards) {
		list = d.resolve(inner)
	}
	if splat := d.column(list); splat != nil {
		list = splat
	}
	if splat, ok := list.(*hclsyntax.SplatExpr); ok {
		l.list = splat.Source
		if value := p.at(m, l, in); value != nil {
			return hclgen.Apply(splat, value)
		}
	}
	// [for x in R : x.id] is a splat in another spelling.
	if loop, ok := list.(*hclsyntax.ForExpr); ok && d.counted(loop) != nil && syntax.StartsWith(syntax.Traversal(loop.ValExpr), loop.ValVar) {
		l.list = loop.CollExpr
		if value := p.at(m, l, in); value != nil {
			return hclgen.Steps(value, syntax.Traversal(loop.ValExpr)[1:]...)
		}
	}
	at := slices.IndexFunc(p.members, func(sibling *Member) bool { return sibling.Block == d.block(list) })
	// Padding is read where the sibling is switched off.
	if at < 0 || in.Sibling == nil || in.Key == nil || l.padded && !m.implies(p.members[at]) {
		return nil
	}
	return in.Sibling(p.members[at].Block, in.Key)
}

// atItem is at, for an item of the part.
func (p part) atItem(m *Member, l lookup, item hclgen.Expr, in Instance) hclgen.Expr {
	if in.Item, in.Key = item, nil; p.key != nil && !syntax.Uses(p.key, OldKey) {
		in.Key = KeyOf(p.key, item, nil)
	}
	return p.at(m, l, in)
}

// byKey is the part as the list of its keys, which is empty unless some guards hold.
func (p part) byKey(d *detector, guards Guards) part {
	keys, guards := p.Items, guards.And(p.Guards)
	s := (&Source{Noun: p.Noun, Variable: "key", Evaluated: p.Evaluated, parts: []*Source{p.Source}}).keyedByItem("")
	isText := TypeOf(d.module, p.loop().List(func(i, item hclgen.Expr) hclgen.Expr { return KeyOf(p.key, item, i) }), nil).Equals(textList)
	if isText && syntax.Is(p.key, Item) {
		s.element, s.Variable = p.element, p.Variable
	} else {
		keys = p.loop().List(func(i, item hclgen.Expr) hclgen.Expr {
			if isText {
				return KeyOf(p.key, item, i)
			}
			return hclgen.Call("tostring", KeyOf(p.key, item, i))
		})
	}
	s.Items = hclgen.If(guards.Condition(), keys, hclgen.Tuple())
	return part{s, s.Key, p.members}
}

// keyedPart is the family with an order, if it has a key.
func (d *detector) keyedPart(order string) (part, bool) {
	for _, f := range d.group(order).families {
		if f.Members[0].Loop == nil {
			return f.keyed()
		}
	}
	return part{}, false
}

func (f *Family) keyed() (part, bool) {
	if f.chosen == nil {
		source, key := f.Members[0].d.choose(f)
		f.chosen = &part{source, key, f.Members}
	}
	return *f.chosen, f.chosen.Source != nil
}

// keysOf lists a key for each position of one term of the family's count: that of the family which has this term
// for its count, or else one that is chosen for it here. reads may say what else a member reads its items by.
func (f *Family) keysOf(term size, reads func(*Member, lookup) bool) (part, bool) {
	d := f.Members[0].d
	alone := &Family{}
	for _, m := range f.Members {
		copied := *m
		copied.size, copied.Leader, copied.order, copied.family, copied.partial = term, term.leader, "", alone, true
		alone.Members = append(alone.Members, &copied)
	}
	p, ok := d.keyedPart(alone.Members[0].ordering())
	if !ok && term.leader == nil {
		alone.Sources = lists(alone)
		for _, s := range alone.Sources {
			s.read = func(m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
				if l, ok := m.lookupAt(e, bound); ok && reads != nil && reads(m, l) {
					return in.Item
				}
				return nil
			}
		}
		if len(alone.Sources) > 0 {
			p, ok = alone.keyed()
			p.members = nil
		}
	}
	if !ok {
		return part{}, false
	}
	return p.byKey(d, term.guards), true
}
