package detect

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
)

func (d *detector) group(members []*Member) ([]*Family, []Loose) {
	d.adopt(members)
	var orders []string
	byOrder := map[string]*Family{}
	for _, m := range members {
		order := m.ordering()
		if byOrder[order] == nil {
			byOrder[order], orders = &Family{}, append(orders, order)
		}
		byOrder[order].Members = append(byOrder[order].Members, m)
	}
	var families []*Family
	var loose []Loose
	for _, order := range orders {
		f := byOrder[order]
		for f.Sources = d.sources(f); len(f.Sources) > 0; f.Sources = d.sources(f) {
			rest := f.splitUnbounded()
			f.addRows()
			families, f = append(families, f), rest
		}
		for _, m := range f.Members {
			loose = append(loose, m.loose()...)
		}
	}
	return families, loose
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

// splitUnbounded takes out the members that can have instances while the family's list does not
// have to supply them. They may have a list of their own.
func (f *Family) splitUnbounded() *Family {
	rest := &Family{}
	if f.Sources[0].Form != Prefix {
		f.Sources = slices.DeleteFunc(f.Sources, func(s *Source) bool { return s.Form == Prefix && !f.boundedBy(s, f.Members...) })
		return rest
	}
	bounded := func(s *Source) []*Member {
		return slices.DeleteFunc(slices.Clone(f.Members), func(m *Member) bool { return !f.boundedBy(s, m) })
	}
	slices.SortStableFunc(f.Sources, func(a, b *Source) int { return len(bounded(b)) - len(bounded(a)) })
	kept := bounded(f.Sources[0])
	f.Sources = slices.DeleteFunc(f.Sources, func(s *Source) bool { return !f.boundedBy(s, kept...) })
	f.Members, rest.Members = kept, slices.DeleteFunc(f.Members, func(m *Member) bool { return slices.Contains(kept, m) })
	return rest
}

func (f *Family) boundedBy(s *Source, members ...*Member) bool {
	return !slices.ContainsFunc(members, func(m *Member) bool {
		return !slices.ContainsFunc(f.Members, func(reader *Member) bool {
			return m.implies(reader) && slices.ContainsFunc(reader.boundingLists(), func(list syntax.Expr) bool { return syntax.Same(list, s.List) })
		})
	})
}

// loose words what is wrong with a member that no source serves. A plain number is no finding.
func (m *Member) loose() []Loose {
	head := m
	for head.Leader != nil {
		head = m.d.members[head.Leader]
	}
	measured := m.Loop == nil && m.d.measures(head.size.number)
	_, chosen := m.d.resolve(head.size.number).(*hclsyntax.ConditionalExpr)
	readsList := slices.ContainsFunc(m.lookups, func(l lookup) bool { return m.d.counted(l.list) == nil })
	switch {
	case measured && chosen:
		return []Loose{{m.Block, &finding.Reason{
			Code: "no-source", At: m.Block.At(),
			Cause:  "a condition chooses its count, so its instances do not always stand for the items of one list",
			Remedy: "list the names of its instances for each case in a local and count over that, or keep it as it is",
		}}}
	case measured && (len(m.lookups) > 0 || len(m.size.bounds) > 0 || m.size.op != ""):
		return []Loose{{m.Block, &finding.Reason{
			Code: "no-source", At: m.Block.At(),
			Cause:  "its count is not the length of one collection, so no item stands for each instance",
			Remedy: "list one item for each instance in a local and count over that, or keep it as it is",
		}}}
	case readsList:
		return []Loose{{Block: m.Block}}
	}
	return nil
}
