package match

import (
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
)

// pattern is the text around the key that every paired object has at one path.
type pattern struct {
	before, after string
	count         int
}

// patterns learns where the key stands in arguments that reach the item through
// another list, which a probe cannot follow. Tags count only if soft is set.
func (t *table) patterns(soft bool) map[uint64]*pattern {
	const shortestAlone = 3
	found := map[uint64]*pattern{}
	for _, inst := range t.g.instances {
		key := inst.newKey.Text()
		if inst.object == nil || !inst.newKey.IsString() || t.g.pairs == 1 && len(key) < shortestAlone {
			continue
		}
		for _, c := range t.rows[inst.index].claims {
			before, after, holds := strings.Cut(c.text, key)
			if !holds || strings.Contains(after, key) || c.at.soft && !soft || c.origin&varying == 0 || !t.holds(inst.object, c.exact) {
				continue
			}
			p := found[c.at.exact]
			if p == nil && (c.probe == nil || len(pathsRead(c.probe)) == 0) {
				p = &pattern{before: before, after: after}
				found[c.at.exact] = p
			}
			if p != nil && p.before == before && p.after == after {
				p.count++
			}
		}
	}
	for at, p := range found {
		if p.count != t.g.pairs {
			delete(found, at)
		}
	}
	return found
}

// keyByPattern is the one key that an object has in the patterns, or zero.
func (t *table) keyByPattern(patterns map[uint64]*pattern, o *object) addr.Key {
	if len(patterns) == 0 {
		return addr.Key{}
	}
	var key addr.Key
	agreed := true
	t.stored(o, func(at path, text string, v *eval.Value) {
		p := patterns[at.exact]
		if p == nil {
			return
		}
		rest, starts := strings.CutPrefix(text, p.before)
		middle, ends := strings.CutSuffix(rest, p.after)
		agreed = agreed && starts && ends && middle != "" && !v.Has(eval.Secret) && !secret.Shaped(text) && (key.IsZero() || key == addr.StringKey(middle))
		key = addr.StringKey(middle)
	})
	if !agreed {
		return addr.Key{}
	}
	return key
}
