package detect

import (
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// ordering is the same for members whose positions mean the same items. It is "" if there are none.
func (m *Member) ordering() string {
	if m.order == "" {
		m.order = "of " + m.Block.Addr.String() // Blocks can read each other.
		m.order = m.findOrder()
	}
	return m.order
}

func (m *Member) findOrder() string {
	d := m.d
	if own := m.ownLists(); len(own) > 0 {
		return d.orderOf(own[0])
	}
	for _, l := range m.lookups {
		if sibling := d.counted(l.list); sibling != nil && sibling != m && m.atPosition(l.index) && sibling.size.id == m.size.id {
			return sibling.ordering()
		}
	}
	switch {
	case m.Leader != nil:
		return d.member(m.Leader).ordering()
	case len(m.size.lists) > 0:
		return d.orderOf(m.size.lists[0])
	case m.size.op == "*":
		return m.size.id + m.factorOrder()
	case m.size.op == "max":
		return m.size.id
	}
	if bounding := m.boundingLists(); len(bounding) > 0 {
		return m.size.id + " of " + d.orderOf(bounding[0])
	}
	return m.order
}

// ownLists lists what the member reads at its position that is as long as its count, other than blocks.
// What it reads today comes first, since that is what its objects stand for.
func (m *Member) ownLists() []syntax.Expr {
	var lists, dormant []syntax.Expr
	for _, l := range m.lookups {
		switch {
		case !m.atPosition(l.index) || m.d.counted(l.list) != nil || m.d.lengthOf(l.list).id != m.size.id:
		case l.dormant:
			dormant = append(dormant, l.list)
		default:
			lists = append(lists, l.list)
		}
	}
	return append(lists, dormant...)
}

// boundingLists lists what must have an item for each instance, since the member fails otherwise.
func (m *Member) boundingLists() []syntax.Expr {
	var lists []syntax.Expr
	for _, l := range m.lookups {
		if l.optional || l.padded || m.Loop != nil || !m.IsPosition(l.index) || m.d.counted(l.list) != nil {
			continue
		}
		if !l.wraps || slices.Contains(m.size.bounds, m.d.lengthOf(l.list).id) || m.isGivenLength(l.list) {
			lists = append(lists, l.list)
		}
	}
	return lists
}

// isGivenLength reports whether the count is an input that callers set to the length of the list.
func (m *Member) isGivenLength(list syntax.Expr) bool {
	number := m.d.resolve(m.size.number)
	if args, ok := syntax.Call(number, "coalesce", 2); ok {
		number = args[0]
	}
	return config.ExactRef(number).Kind == config.ToVariable && m.d.oracle.Measures(m.size.number, list)
}

func (d *detector) sources(f *Family) []*Source {
	if len(f.Members) == 0 {
		return nil
	}
	var sources []*Source
	add := func(list syntax.Expr) {
		if d.orderOf(list) == f.Members[0].ordering() {
			sources = append(sources, d.sourcesOf(list)...)
		}
	}
	for _, m := range f.Members {
		if m.Loop != nil && m.Leader == nil {
			// The keys must come from the loop's own variable.
			return []*Source{(&Source{List: m.Loop.List}).named(m.Loop.List)}
		}
	}
	for _, m := range f.Members {
		for _, list := range m.ownLists() {
			// Before 0.12, a map with the keys "0", "1" and so on stood in for a list.
			if kind := d.oracle.Kind(list); (kind == eval.Object || kind == eval.Map) && m.Loop == nil {
				return []*Source{(&Source{Form: Longest, Count: m.size.number, Parts: []*Source{{List: list}}}).named(list)}
			}
		}
	}
	for _, counted := range []bool{true, false} {
		for _, m := range f.Members {
			for _, list := range m.ownLists() {
				if counted == slices.ContainsFunc(m.size.lists, func(other syntax.Expr) bool { return syntax.Same(list, other) }) {
					add(list)
				}
			}
		}
	}
	for _, m := range f.Members {
		for _, list := range m.size.lists {
			add(list)
		}
	}
	if len(sources) == 0 {
		sources = d.combinations(f)
	}
	for _, m := range f.Members {
		for _, list := range m.boundingLists() {
			if d.lengthOf(list).id != m.size.id && m.Leader == nil {
				sources = append(sources, m.prefix(list))
			}
		}
	}
	var distinct []*Source
	for _, s := range sources {
		if s != nil && !slices.ContainsFunc(distinct, func(other *Source) bool { return other.Text(d.module.Text) == s.Text(d.module.Text) }) {
			distinct = append(distinct, s)
		}
	}
	return distinct
}

func (m *Member) prefix(list syntax.Expr) *Source {
	if kind := m.d.sourceOf(list); kind.Form != Elements && syntax.Same(kind.List, list) {
		return nil // A map that is looked up by number.
	}
	s := (&Source{Form: Prefix, List: list, Count: m.size.number}).named(list)
	if !m.size.constant && !NeverNull(m.d.module, list) {
		s.Guards = Guards{{Expr: m.size.number, test: positive}}
	}
	return s
}

// SourceOf is the source that a member itself counts over or reads, or else the family's first.
func (f *Family) SourceOf(m *Member) *Source {
	for _, list := range slices.Concat(m.size.lists, m.ownLists()) {
		for _, s := range f.Sources {
			if s.Form == f.Sources[0].Form && s.List != nil && syntax.Same(s.List, list) {
				return s
			}
		}
	}
	return f.Sources[0]
}
