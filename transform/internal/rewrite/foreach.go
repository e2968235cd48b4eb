package rewrite

import (
	"strings"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
)

const longForEach = 70

// forEach is the expression that replaces a count. It stands in a local if it is long and
// several blocks have it, or if the block is large: engines evaluate it again for each instance.
func (r *rewriter) forEach(t *target) string {
	text := r.spellForEach(t)
	t.group.forEaches[text]++
	repeated := t.group.repeated[text] > 1 && len(text) > longForEach
	if snippet, err := syntax.Parse(text); err != nil || syntax.Traversal(snippet.Expr) != nil || !repeated && !t.Large {
		return text
	}
	name := plural(t.Key.Source.Noun) + "_by_key"
	if field, ok := strings.CutPrefix(t.Key.Text, key.Item+"."); ok && t.Key.IsField() && !strings.ContainsAny(field, ".[") {
		name = plural(t.Key.Source.Noun) + "_by_" + field
	}
	if t.holds == position {
		name = t.Key.Source.Noun + "_indexes"
	}
	return r.locals.get(localID{t.group, "for_each", text}, name, t.Block, func() (string, string) { return text, "" })
}

func (r *rewriter) spellForEach(t *target) string {
	c, source := r.condition(t.guards()), t.Key.Source
	switch {
	case t.holds == theLeader:
		return t.Leader.Addr.String()
	case t.holds == anything && r.leaderOf(t) != nil:
		return t.setOf(r.condition(t.Guards.Own()), "keys("+t.Leader.Addr.String()+")")
	case t.overMap() && t.holds != position && r.takesMapWhole(t):
		return guarded(c, syntax.Clause(r.text(source.List)), "{}")
	case t.holds == theItem && !r.itemIsKey(t):
		return r.itemsByKey(t, c)
	}
	keys := ""
	switch base := r.base(t); {
	case r.hasKeys(t, t.Guards):
		keys, c = r.keysUnder(t, t.Guards), condition{}
	case r.hasKeys(t, base):
		keys = r.keysUnder(t, base)
	case t.holds == position:
		return guarded(c, r.spellMap(t, true, ""), "{}")
	case r.itemIsKey(t) && source.Form == detect.SetMembers && !t.Large:
		return guarded(c, syntax.Clause(r.text(source.List)), "toset([])")
	case r.itemIsKey(t) || c.holds != "" && !source.Type(r.Module).IsCollectionType():
		keys = r.spellKeys(t)
	default:
		return guarded(c, r.spellMap(t, false, ""), "{}")
	}
	if t.holds == position {
		return guarded(c, "{ for i, key in "+keys+" : key => i }", "{}")
	}
	return t.setOf(c, keys)
}

// setOf makes a list of strings the instances. Engines sort a set each time that they walk it, so a large block gets a map.
func (t *target) setOf(c condition, keys string) string {
	if t.Large {
		return guarded(c, "{ for key in "+keys+" : key => key }", "{}")
	}
	// Not G ? toset(…) : [], which is a tuple where the first result fails.
	return "toset(" + guarded(c, keys, "[]") + ")"
}

// takesMapWhole reports whether for_each can be the map itself. A conditional would convert values of differing types.
func (r *rewriter) takesMapWhole(t *target) bool {
	return len(t.guards()) == 0 || detect.TypeOf(r.Module, t.Key.Source.List, nil).IsMapType()
}

// itemsByKey gives each instance its item, with its type as it was. `G ? {…} : {}` converts items of
// differing types, and `{… if G}` fails on a null list: each serves only where that cannot happen.
func (r *rewriter) itemsByKey(t *target, c condition) string {
	source := t.Key.Source
	base := r.base(t)
	shared := t.group.shareKeys || source.Form == detect.Prefix && r.hasKeys(t, t.Guards)
	switch {
	case shared && !source.MakesObjects():
	case c.holds == "" || source.Type(r.Module).IsCollectionType() && !source.MakesObjects():
		return guarded(c, r.spellMap(t, false, ""), "{}")
	case source.MakesObjects() || source.Form == detect.Elements && r.isLiteral(source.List):
		return r.spellMap(t, false, c.holds)
	}
	items := r.items(t)
	if source.Form == detect.Prefix {
		items = r.text(source.List)
	}
	body := "key => " + syntax.Operand(items) + "[i]"
	if r.hasKeys(t, t.Guards) || !r.hasKeys(t, base) {
		return "{ for i, key in " + r.keysUnder(t, t.Guards) + " : " + body + " }"
	}
	return "{ for i, key in " + r.keysUnder(t, base) + " : " + body + " if " + c.holds + " }"
}

// spellMap maps each key to its position or its item.
func (r *rewriter) spellMap(t *target, toPosition bool, filter string) string {
	t.group.spelled++
	item := r.fresh(t.variable(), context{}, t.Key.With("null"), filter)
	names, value := item, item
	if toPosition {
		value = r.fresh("i", context{}, item, t.Key.With("null"))
		names = value + ", " + item
	}
	if filter != "" {
		value += " if " + filter
	}
	return wrapped("{ ", "for "+names+" in "+r.items(t), t.Key.With(item)+" => "+value, " }")
}
