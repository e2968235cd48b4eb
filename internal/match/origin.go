package match

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// item stands for the item in a probe.
const item = "the item"

func isItem(v *eval.Value) bool {
	if v.Op() != eval.OpInput {
		return false
	}
	name, _ := v.Operands()[0].Text()
	return name == item
}

// origin classifies one value of the instance with the given key, by the symbolic value that made it.
func (r *reader) origin(v, probe *eval.Value, key addr.Key) origin {
	if source := v.Instance(); source != nil && r.g.isSibling(source, key) {
		return fromSibling
	}
	from := fromItem
	if probe != nil && !probe.Failed() {
		from = r.originOfSymbol(probe)
	}
	if v.Has(eval.Positional) && from != fixed {
		return fromPosition
	}
	return from
}

func (r *reader) originOfSymbol(probe *eval.Value) origin {
	switch found := r.sources(probe); {
	case found&(fromItem|fromSibling) != 0:
		return fromItem
	case found&fromParallel != 0:
		return fromParallel
	}
	return fixed
}

// sources is all that a symbolic value mentions.
func (r *reader) sources(v *eval.Value) origin {
	if v.Known() {
		return 0
	}
	found, ok := r.origins[v]
	switch {
	case ok:
	case isItem(v):
		found = fromItem
	case v.Op() == eval.OpInput:
		found = fromParallel
	case v.Failed():
		found = fromItem
	default:
		for _, part := range slices.Concat(v.Operands(), v.Items()) {
			found |= r.sources(part)
			if part.Len() > 0 && part.At(0).Instance() != nil && r.g.isMate(part.At(0).Instance()) {
				found |= fromSibling
			}
		}
	}
	r.origins[v] = found
	return found
}

// isMate reports whether an instance is of another block of the family.
func (g *group) isMate(instance *eval.Instance) bool {
	other := g.m.Rekeys[instance.Block]
	return g.rekey != nil && other != nil && other.Family == g.rekey.Family && instance.Block != g.block && instance.Scope.Tree.Module == g.home.tree.Module
}

// isSibling reports whether an instance has an object, and stands for the same item as the one with the given key.
func (g *group) isSibling(instance *eval.Instance, key addr.Key) bool {
	for g.rekey != nil && instance.Scope.Call != nil && !g.isMate(instance) {
		if g.m.object(instance) == nil {
			return false
		}
		instance = instance.Scope.Call
	}
	other := g.home.groups[instance.Block.Addr]
	if !g.isMate(instance) || other == nil {
		return false
	}
	theirs := other.slotAt[instance.Key]
	return theirs != nil && theirs.object != nil && theirs.newKey == g.slotAt[key].newKey
}

// column is the claims of all instances at one place.
type column struct {
	count               int
	first               uint64
	varies              bool
	whole, part, unsure bool // Whether all hold the whole key, or a word of it; and whether it may be parallel.
}

// classify finds the claims that carry the key, and those that are the same for all.
func (t *table) classify() {
	columns := map[uint64]*column{}
	for i, w := range t.rows {
		key := normal(t.g.slots[i].newKey.Text())
		parts := words(key)
		for _, c := range w.claims {
			col := columns[c.at.exact]
			if col == nil {
				named := t.g.rekey != nil && t.g.slots[i].newKey.IsString()
				col = &column{first: c.exact, whole: named, part: named}
				columns[c.at.exact] = col
			}
			col.count++
			col.varies = col.varies || c.exact != col.first
			col.unsure = col.unsure || c.origin == fromParallel
			if col.whole || col.part {
				text := normal(c.text)
				col.whole = col.whole && mentions(text, key)
				col.part = col.part && slices.ContainsFunc(parts, func(word string) bool { return mentions(text, word) })
			}
		}
	}
	for i := range t.rows {
		t.classifyRow(i, columns)
	}
}

func (t *table) classifyRow(i int, columns map[uint64]*column) {
	claims := t.rows[i].claims
	carries := func(c claim) bool { return columns[c.at.exact].whole }
	if !slices.ContainsFunc(claims, carries) {
		// The parts of a composite key may stand in different arguments, but only all of them name the item.
		carries = func(c claim) bool { col := columns[c.at.exact]; return col.part && !col.unsure }
		var texts []string
		for _, c := range claims {
			if carries(c) {
				texts = append(texts, normal(c.text))
			}
		}
		all := strings.Join(texts, " ")
		if slices.ContainsFunc(words(normal(t.g.slots[i].newKey.Text())), func(word string) bool { return !mentions(all, word) }) {
			carries = func(claim) bool { return false }
		}
	}
	for j := range claims {
		c, col := &claims[j], columns[claims[j].at.exact]
		switch c.carries = carries(*c); {
		case c.carries && c.origin != fromPosition:
			c.origin = fromKey
		case !t.probed && !c.carries && !col.varies && col.count > 1:
			c.origin = fixed
		}
	}
}
