package shape

import "github.com/tfmod/tfmod/internal/syntax"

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
	}
	for _, shape := range shapes() {
		if shape.order != nil && shape.order(m) != "" {
			return shape.order(m)
		}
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
