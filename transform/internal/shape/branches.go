package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// branches is the shape count = C ? 1 : length(L), or any other choice among counts. Each branch has keys of its
// own. A single instance takes the key of the first item if it reads that, and a branch with no list keeps its numbers.
func branches(f *Family) []*Source {
	m := f.Members[0]
	top := m.d.choice(m.size)
	if top == nil {
		return nil
	}
	b := &branching{Family: f, d: m.d, parts: map[syntax.Expr]part{}}
	if b.collect(top, true); len(b.named) == 0 {
		return nil
	}
	b.findFirst()
	s := &Source{
		Items: b.keys(top), Evaluated: config.ExactRef(m.size.number).Kind == config.ToLocal,
		Noun: "item", Variable: "key", joint: " or ", read: b.read, Picked: b.isPicked(),
	}
	for _, p := range b.named {
		s.parts = append(s.parts, p.Source)
	}
	return []*Source{s.keyedByItem("a condition chooses the count, and each branch has keys of its own: switching it changes the keys")}
}

func branchesOrder(m *Member) string {
	if m.d.choice(m.size) != nil && m.d.measures(m.size.number) {
		return m.size.id
	}
	return ""
}

// choice is the conditional that a size is, or nil.
func (d *detector) choice(s size) *hclsyntax.ConditionalExpr {
	conditional, _ := d.resolve(s.number).(*hclsyntax.ConditionalExpr)
	if s.atMostOne || len(s.lists) > 0 || s.op != "" || conditional == nil || d.sizeOf(conditional).id != s.id {
		return nil
	}
	return conditional
}

// singles lists the conditions under which a count is at most 1, so that the position is 0.
func (d *detector) singles(s size) (ids []string) {
	c := d.choice(s)
	if c == nil {
		return nil
	}
	for i, branch := range []syntax.Expr{c.TrueResult, c.FalseResult} {
		if isBit(branch) {
			ids = append(ids, guardsOf(c.Condition, i == 0).ID())
		} else if d.descend() {
			ids = append(ids, d.singles(d.sizeOf(branch))...)
			d.depth--
		}
	}
	return ids
}

type branching struct {
	*Family
	d *detector
	// parts has the keys of each branch that has a list, and named lists them.
	parts map[syntax.Expr]part
	named []part
	// taken lists those whose branch some input in sight takes.
	taken []part
	// single is set if a branch has one instance, and numbered if one has no list.
	single, numbered bool
	// first is the part whose first item a single instance reads; surely is set if each member's must.
	first  *part
	surely bool
}

func (b *branching) collect(c *hclsyntax.ConditionalExpr, reached bool) {
	for i, branch := range []syntax.Expr{c.TrueResult, c.FalseResult} {
		s, taken := b.d.sizeOf(branch), reached && !b.d.oracle.Never(c.Condition, i == 0)
		if inner := b.d.choice(s); inner != nil && len(s.guards) == 0 {
			b.collect(inner, taken)
		} else if syntax.IsInt(branch, 1) {
			b.single = true
		} else if p, ok := b.keysOf(s, nil); ok {
			if b.parts[branch], b.named = p, append(b.named, p); taken {
				b.taken = append(b.taken, p)
			}
		} else {
			b.numbered = true
		}
	}
}

func (b *branching) findFirst() {
	for i, p := range b.named {
		readers := slices.DeleteFunc(slices.Clone(b.Members), func(m *Member) bool {
			return !slices.ContainsFunc(m.lookups, func(l lookup) bool { return !l.optional && !l.padded && m.atPosition(l.index) && b.follows(m, l, p) })
		})
		if len(readers) > 0 && b.first == nil {
			b.first = &b.named[i]
			b.surely = !slices.ContainsFunc(b.Members, func(m *Member) bool { return !slices.ContainsFunc(readers, m.implies) })
		}
	}
}

// isPicked reports whether the blocks of a branch's items pick from the family by their own position, as an association
// picks its route table.
func (b *branching) isPicked() bool {
	for _, p := range b.taken {
		for _, m := range p.members {
			if slices.ContainsFunc(m.lookups, func(l lookup) bool { return !l.dormant && b.isListedBy(l.list) && m.canBeAtPosition(l.index) }) {
				return true
			}
		}
	}
	return false
}

// isListedBy reports whether a list holds the instances of a member, whenever that has any.
func (b *branching) isListedBy(list syntax.Expr) bool {
	if alternatives, ok := syntax.Call(b.d.resolve(list), "coalescelist", -1); ok && len(alternatives) > 0 {
		list = alternatives[0]
	}
	return slices.Contains(b.Members, b.d.counted(list))
}

// canBeAtPosition reports whether an index, or a branch of it, is the member's own position.
func (m *Member) canBeAtPosition(index syntax.Expr) bool {
	if c, ok := syntax.Bare(index).(*hclsyntax.ConditionalExpr); ok {
		return m.canBeAtPosition(c.TrueResult) || m.canBeAtPosition(c.FalseResult)
	}
	return m.atPosition(index)
}

// follows reports whether a lookup reads the items of a part, or the blocks that have its keys.
func (b *branching) follows(m *Member, l lookup, p part) bool {
	whole := part{Source: p.parts[0], members: p.members}
	return whole.at(m, l, Instance{hclgen.Null(), hclgen.Null(), func(_ *config.Block, key hclgen.Expr) hclgen.Expr { return key }}) != nil
}

func (b *branching) keys(count syntax.Expr) hclgen.Expr {
	s := b.d.sizeOf(count)
	if c := b.d.choice(s); c != nil && len(s.guards) == 0 {
		return hclgen.If(c.Condition, b.keys(c.TrueResult), b.keys(c.FalseResult))
	}
	switch p, named := b.parts[count]; {
	case named:
		return p.Items
	case !syntax.IsInt(count, 1):
		return hclgen.Loop{Item: "i", In: hclgen.Call("range", count)}.List(func(_, i hclgen.Expr) hclgen.Expr { return hclgen.Call("tostring", i) })
	case b.first == nil:
		return hclgen.Tuple(hclgen.String("single"))
	case b.surely:
		return hclgen.Tuple(hclgen.Index(b.first.Items, hclgen.Int(0)))
	}
	return hclgen.Tuple(hclgen.Call("try", hclgen.Index(b.first.Items, hclgen.Int(0)), hclgen.String("single")))
}

func (b *branching) read(m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
	// The positions are those of a part if no other branch has keys of its own.
	var everywhere []part
	if len(b.named) == 1 && !b.numbered && (b.first != nil || !b.single) {
		everywhere = b.named
	}
	top := b.d.choice(m.size)
	c, ok := e.(*hclsyntax.ConditionalExpr)
	if !ok || !syntax.Same(c.Condition, top.Condition) || !syntax.Contains(c, m.IsPosition) {
		return b.readIn(everywhere, m, e, bound, in)
	}
	within := func(result, branch syntax.Expr) hclgen.Expr {
		parts := everywhere
		if p, named := b.parts[branch]; named {
			parts = []part{p}
		}
		return hclgen.Replace(result, bound, func(e hclgen.Expr, bound syntax.Names) hclgen.Expr { return b.readIn(parts, m, e, bound, in) })
	}
	then, otherwise := within(c.TrueResult, top.TrueResult), within(c.FalseResult, top.FalseResult)
	switch {
	case then == c.TrueResult && otherwise == c.FalseResult:
		return nil
	case syntax.Same(then, otherwise):
		return then
	}
	return hclgen.With(c, c.Condition, then, otherwise)
}

// readIn reads a lookup where the positions are those of the family and of some parts.
func (b *branching) readIn(parts []part, m *Member, e syntax.Expr, bound syntax.Names, in Instance) hclgen.Expr {
	l, ok := m.lookupAt(e, bound)
	if !ok || !m.atPosition(l.index) {
		return nil
	}
	for _, p := range append([]part{{Source: &Source{}, members: b.Members}}, parts...) {
		if value := p.at(m, l, in); value != nil {
			return value
		}
	}
	return nil
}
