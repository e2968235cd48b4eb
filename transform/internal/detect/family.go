package detect

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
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
func (m *Member) ownLists() []syntax.Expr {
	var lists []syntax.Expr
	for _, l := range m.lookups {
		if m.atPosition(l.index) && m.d.counted(l.list) == nil && m.d.lengthOf(l.list).id == m.size.id {
			lists = append(lists, l.list)
		}
	}
	return lists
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
		if f.Sources = d.sources(f); len(f.Sources) > 0 {
			f.Numbered = f.isNumbered()
			loose = append(loose, f.dropUnbounded()...)
			f.addRows()
			families = append(families, f)
			continue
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

func (d *detector) sources(f *Family) []*Source {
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
			add(list)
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

// NeverNull reports whether a collection is a local, or a variable that is not meant to be null.
func NeverNull(module *config.Module, list syntax.Expr) bool {
	ref := config.ExactRef(list)
	if ref.Kind == config.ToVariable {
		return MeantNotNull(module, ref)
	}
	return ref.Kind == config.ToLocal && syntax.Traversal((&detector{module: module}).resolve(list)) == nil
}

// MeantNotNull reports whether a variable is required, or has a default other than null.
func MeantNotNull(module *config.Module, ref config.Ref) bool {
	variable := module.Variables[ref.Name]
	if variable == nil || variable.Default == nil {
		return true
	}
	v, literal := syntax.Literal(variable.Default)
	return !literal || !v.IsNull()
}

// dropUnbounded takes out the members that can have instances while no list has to supply them.
func (f *Family) dropUnbounded() []Loose {
	if f.Sources[0].Form != Prefix {
		f.Sources = slices.DeleteFunc(f.Sources, func(s *Source) bool { return s.Form == Prefix && !f.boundedBy(s, f.Members...) })
		return nil
	}
	var loose []Loose
	all := slices.Clone(f.Members)
	first := &Family{Members: all}
	f.Members = slices.DeleteFunc(f.Members, func(m *Member) bool {
		if first.boundedBy(f.Sources[0], m) {
			return false
		}
		loose = append(loose, m.loose()...)
		return true
	})
	f.Sources = slices.DeleteFunc(f.Sources, func(s *Source) bool { return !first.boundedBy(s, f.Members...) })
	return loose
}

func (f *Family) boundedBy(s *Source, members ...*Member) bool {
	return !slices.ContainsFunc(members, func(m *Member) bool {
		return !slices.ContainsFunc(f.Members, func(reader *Member) bool {
			return m.Implies(reader) && slices.ContainsFunc(reader.boundingLists(), func(list syntax.Expr) bool { return syntax.Same(list, s.List) })
		})
	})
}

func (f *Family) isNumbered() bool {
	numbered := false
	for _, m := range f.Members {
		if m.Loop != nil && m.Loop.readsItem() {
			return false
		}
		numbered = numbered || m.Loop != nil
		for _, use := range m.Uses(f, f.Sources[0]) {
			if use.List != nil && use.Kind != SiblingUse {
				return false
			}
			numbered = numbered || use.Kind == NumberUse
		}
	}
	return numbered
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
