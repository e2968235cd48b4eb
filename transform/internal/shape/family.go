package shape

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Family is blocks that share positions, and so get the same keys.
type Family struct {
	Members []*Member // In source order.
	// Sources lists what could give the keys, best first.
	Sources []*Source

	chosen *part
}

// Loose is a positional block that nothing can give keys to.
type Loose struct {
	Block *config.Block
	// Reason is nil for a pool of replicas, which is fine as it is.
	Reason *finding.Reason
}

// group is the members with one order. They are one family, unless no source serves them all.
type group struct {
	members  []*Member
	families []*Family
	loose    []Loose
}

func (d *detector) families(members []*Member) (families []*Family, loose []Loose) {
	d.adopt(members)
	var orders []string
	for _, m := range members {
		order := m.ordering()
		if d.groups[order] == nil {
			d.groups[order], orders = &group{}, append(orders, order)
		}
		d.groups[order].members = append(d.groups[order].members, m)
	}
	for _, order := range orders {
		g := d.group(order)
		families, loose = append(families, g.families...), append(loose, g.loose...)
	}
	return families, loose
}

// group finds the families of an order when they are first needed. One whose sources need itself has none.
func (d *detector) group(order string) *group {
	g := d.groups[order]
	if g == nil {
		return &group{}
	}
	f := &Family{Members: g.members}
	g.members = nil
	for f.findSources() {
		rest := f.splitUnserved()
		for _, m := range f.Members {
			m.family = f
		}
		g.families, f = append(g.families, f), rest
	}
	for _, m := range f.Members {
		g.loose = append(g.loose, m.loose()...)
	}
	return g
}

// adopt puts a block that has nothing to go by into the family of one with its count that reads it.
func (d *detector) adopt(members []*Member) {
	for _, m := range members {
		if m.size.op == "*" && m.ordering() == m.size.id {
			// It does not say in which order the factors vary, so the first that does decides.
			if at := slices.IndexFunc(members, func(other *Member) bool { return other.size.id == m.size.id && other.ordering() != m.size.id }); at >= 0 {
				m.order = members[at].ordering()
			}
		}
		for _, l := range m.lookups {
			read := d.counted(l.list)
			if read == nil || read.size.id != m.size.id || !m.atPosition(l.index) || read.ordering() != "of "+read.Block.Addr.String() {
				continue
			}
			from, to := read.ordering(), m.ordering()
			if bounding := m.boundingLists(); from == to && len(bounding) > 0 {
				to = m.size.id + " of " + d.orderOf(bounding[0])
			}
			for _, other := range members {
				if other.ordering() == from {
					other.order = to
				}
			}
		}
	}
}

func (f *Family) servedBy(s *Source) []*Member {
	return slices.DeleteFunc(slices.Clone(f.Members), func(m *Member) bool { return s.serves != nil && !s.serves(m) })
}

// splitUnserved takes out the members that the source which serves the most does not. They may have one of their own.
func (f *Family) splitUnserved() *Family {
	slices.SortStableFunc(f.Sources, func(a, b *Source) int { return len(f.servedBy(b)) - len(f.servedBy(a)) })
	kept := f.servedBy(f.Sources[0])
	f.Sources = slices.DeleteFunc(f.Sources, func(s *Source) bool { return !slices.Equal(f.servedBy(s), kept) })
	rest := &Family{Members: slices.DeleteFunc(f.Members, func(m *Member) bool { return slices.Contains(kept, m) })}
	f.Members = kept
	return rest
}

// IsNumbered reports whether the count is a plain number, which no list decides.
func (f *Family) IsNumbered() bool {
	return !slices.ContainsFunc(f.Members, func(m *Member) bool { return m.Loop != nil || m.d.measures(m.head().size.number) })
}

// head is the first of a chain of leaders.
func (m *Member) head() *Member {
	for m.Leader != nil {
		m = m.d.members[m.Leader]
	}
	return m
}

// SourceOf is the source that a member itself counts over or reads, or else the family's first.
func (f *Family) SourceOf(m *Member) *Source {
	for _, list := range slices.Concat(m.size.lists, m.ownLists()) {
		for _, s := range f.Sources {
			if s.Written != nil && syntax.Same(s.Items, list) {
				return s
			}
		}
	}
	return f.Sources[0]
}

// loose words what is wrong with a member that no source serves. A plain number is no finding.
func (m *Member) loose() []Loose {
	head := m.head()
	measured := m.Loop == nil && !head.size.numbered && m.d.measures(head.size.number)
	_, chosen := m.d.resolve(head.size.number).(*hclsyntax.ConditionalExpr)
	readsList := slices.ContainsFunc(m.lookups, func(l lookup) bool { return m.d.counted(l.list) == nil })
	switch {
	case measured && chosen:
		return []Loose{{m.Block, &finding.Reason{
			Code: finding.CodeNoSource, At: m.Block.At(),
			Cause:  "a condition chooses its count, so its instances do not always stand for the items of one list",
			Remedy: "list the names of its instances for each case in a local and count over that, or keep it as it is",
		}}}
	case measured && (len(m.lookups) > 0 || len(m.size.bounds) > 0 || m.size.op != ""):
		return []Loose{{m.Block, &finding.Reason{
			Code: finding.CodeNoSource, At: m.Block.At(),
			Cause:  "its count is not the length of one collection, so no item stands for each instance",
			Remedy: "list one item for each instance in a local and count over that, or keep it as it is",
		}}}
	case readsList:
		return []Loose{{Block: m.Block}}
	}
	return nil
}
