package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/eval"
)

// With fewer instances than this, an argument can hold each one's key by chance.
const beyondChance = 3

// column is the claims of all instances at one path.
type column struct {
	count               int
	first               uint64
	varies              bool
	sample              claim
	whole, part, unsure bool // Whether all hold the whole key, or a word of it; and whether it may be parallel.
}

// classify finds the claims that carry the key, and those that are the same for all.
func (t *table) classify(scope *eval.Scope) {
	columns := map[uint64]*column{}
	for i, w := range t.rows {
		key := normal(t.g.instances[i].newKey.Text())
		parts := words(key)
		for _, c := range w.claims {
			col := columns[c.at.exact]
			if col == nil {
				named := t.g.rekey != nil && !t.g.renumbered() && t.g.instances[i].newKey.IsString()
				col = &column{first: c.exact, sample: c, whole: named, part: named}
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
	t.confirm(scope, columns)
	for i := range t.rows {
		t.classifyRow(scope, i, columns)
	}
	t.claimBlanks()
}

// claimBlanks counts an empty text as a part of the key, in an argument where other instances have one.
func (t *table) claimBlanks() {
	parts := map[uint64]claim{}
	for _, w := range t.rows {
		for _, c := range w.claims {
			if c.origin == fromKey && !c.whole {
				parts[c.at.exact] = c
			}
		}
	}
	for i := range t.rows {
		w := &t.rows[i]
		for _, at := range w.blanks {
			if c, found := parts[at.exact]; found && slices.ContainsFunc(w.claims, func(c claim) bool { return c.origin == fromKey }) {
				c.text = ""
				c.exact, c.loose = at.features("")
				w.claims = append(w.claims, c)
			}
		}
	}
}

// confirm keeps the columns that read the very fields that the key is made of. Others,
// such as a description that repeats the name, count only where there is none of those.
func (t *table) confirm(scope *eval.Scope, columns map[uint64]*column) {
	var doubtful []*column
	confirmed := false
	for _, col := range columns {
		if col.whole && col.sample.origin != fixed && t.g.keyFollows(scope, col.sample) {
			confirmed = true
		} else if col.whole {
			doubtful = append(doubtful, col)
		}
	}
	for _, col := range doubtful {
		col.whole = !confirmed && col.count >= beyondChance
	}
}

func (t *table) classifyRow(scope *eval.Scope, i int, columns map[uint64]*column) {
	claims := t.rows[i].claims
	carries := func(c claim) bool { return c.origin != fixed && columns[c.at.exact].whole }
	composite := !slices.ContainsFunc(claims, carries)
	if composite {
		// The parts of a composite key may stand in different arguments, but only all of them name the item.
		carries = func(c claim) bool { col := columns[c.at.exact]; return c.origin != fixed && col.part && !col.unsure }
		parts, all := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !carries(c) }), ""
		for _, c := range parts {
			all += " " + normal(c.text)
		}
		if len(t.rows) < beyondChance && !t.g.keyFollows(scope, parts...) || slices.ContainsFunc(words(normal(t.g.instances[i].newKey.Text())), func(word string) bool { return !mentions(all, word) }) {
			carries = func(claim) bool { return false }
		}
	}
	for j := range claims {
		c, col := &claims[j], columns[claims[j].at.exact]
		c.carries = carries(*c)
		switch c.whole = c.carries && !composite; {
		case c.carries && c.origin&(fromPosition|fromBoth) == 0:
			c.origin = fromKey
		case !t.probed && !c.carries && !col.varies && col.count > 1:
			c.origin = fixed
		}
	}
	markNeighbours(claims, composite)
}

// markNeighbours deals with a key that stands in a list, where order is not compared. It is, where
// another element could be taken for the key: a position, the same text, or another part of the key.
func markNeighbours(claims []claim, composite bool) {
	const reach = 256
	for i, key := range claims {
		for j := max(0, i-reach); key.origin == fromKey && j < min(len(claims), i+reach); j++ {
			other := &claims[j]
			if j == i || other.at.loose != key.at.loose || key.at.loose == anywhere.loose {
				continue
			}
			other.beside = other.origin != fromKey
			if other.origin == fromPosition || other.beside && other.loose == key.loose || !other.beside && composite {
				claims[i].loose = key.exact
			}
		}
	}
}

// keyFollows reports whether the key is made of the fields of the item that the claims read, or that this cannot be told.
func (g *group) keyFollows(scope *eval.Scope, claims ...claim) bool {
	if g.rekey == nil {
		return false
	}
	u := &unifier{}
	for _, c := range claims {
		if c.probe == nil || c.probe.Failed() || g.rekey.KeyOf == nil {
			return true
		}
		for _, path := range pathsRead(c.probe) {
			u.bind(path, eval.String("1"))
		}
	}
	read := u.item()
	if read == nil {
		return false
	}
	_, follows := g.rekey.KeyOf(scope, read)
	return follows
}
