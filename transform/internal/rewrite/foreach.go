package rewrite

import (
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// forEach is the expression that replaces a count.
func (r *rewriter) forEach(t *target) string {
	condition, source := r.condition(t.guards()), t.Key.Source
	leader := r.leaderOf(t)
	switch {
	case t.holds == theLeader:
		return t.Leader.Addr.String()
	case t.holds == anything && leader != nil:
		return guarded(r.condition(t.Guards.Own()), "toset(keys("+t.Leader.Addr.String()+"))", "[]")
	case t.overMap() && t.holds != position && r.takesMapWhole(t):
		return guarded(condition, syntax.Clause(r.text(source.List)), "{}")
	case t.holds == theItem && !r.itemIsKey(t):
		return r.itemsByKey(t, condition)
	}
	keys := ""
	switch base := r.base(t); {
	case r.hasKeys(t, t.Guards):
		keys, condition = r.keysUnder(t, t.Guards), ""
	case r.hasKeys(t, base):
		keys = r.keysUnder(t, base)
	case r.itemIsKey(t) && source.Form == detect.SetMembers && t.holds != position:
		return guarded(condition, syntax.Clause(r.text(source.List)), "[]")
	case r.itemIsKey(t) && t.holds != position:
		t.group.spelled++
		keys = r.items(t)
	}
	switch {
	case keys != "" && t.holds == position:
		return guarded(condition, "{ for i, key in "+keys+" : key => i }", "{}")
	case keys != "":
		return guarded(condition, "toset("+keys+")", "[]")
	case t.holds == position || condition != "" && !source.Type(r.Module).IsCollectionType():
		return guarded(condition, r.spellMap(t, true, ""), "{}")
	}
	return guarded(condition, r.spellMap(t, false, ""), "{}")
}

// takesMapWhole reports whether for_each can be the map itself. A conditional would convert values of differing types.
func (r *rewriter) takesMapWhole(t *target) bool {
	return len(t.guards()) == 0 || detect.TypeOf(r.Module, t.Key.Source.List, nil).IsMapType()
}

// itemsByKey gives each instance its item, with its type as it was. `G ? {…} : {}` converts items of
// differing types, and `{… if G}` fails on a null list: each serves only where that cannot happen.
func (r *rewriter) itemsByKey(t *target, condition string) string {
	source := t.Key.Source
	base := r.base(t)
	if !t.group.shareKeys || source.MakesObjects() {
		switch {
		case condition == "" || source.Type(r.Module).IsCollectionType() && !source.MakesObjects():
			return guarded(condition, r.spellMap(t, false, ""), "{}")
		case source.MakesObjects() || source.Form == detect.Elements && r.isLiteral(source.List):
			return r.spellMap(t, false, condition)
		}
	}
	body := "key => " + syntax.Operand(r.items(t)) + "[i]"
	if r.hasKeys(t, t.Guards) || !r.hasKeys(t, base) {
		return "{ for i, key in " + r.keysUnder(t, t.Guards) + " : " + body + " }"
	}
	return "{ for i, key in " + r.keysUnder(t, base) + " : " + body + " if " + condition + " }"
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
