package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

// The rewrite of an index-keyed for_each: { for i, v in L : i => v } becomes { for v in L : v.name => v }.

func (r *rewriter) loopRepeat(t *target, attribute *hclsyntax.Attribute) []edit.Splice {
	loop := t.Loop
	if t.Leader != nil {
		return r.followerRepeat(t, attribute.Expr)
	}
	if asData, asIndex := loop.NumbersValue(); (asData || asIndex) && t.holds == unchanged && t.readsEachValue() && !t.pinsValue() {
		r.note(t, loop.Value.Range(), "for_each puts the position into each.value")
		r.PinHelps[t.Block] = r.PinHelps[t.Block] || t.canPinValue()
	}
	inPlace := loop.Written != nil && r.rekeyedInPlace(loop.Written) != nil
	if r.itemIsKey(t) && loop.ByPosition() && loop.Condition == nil && (loop.Local == "" || !inPlace) && !t.Large && (t.holds == theItem || loop.ValueIsItem()) {
		return []edit.Splice{over(attribute.Expr.Range(), t.setOf(r.condition(t.Guards), syntax.Clause(r.text(loop.List))))}
	}
	if inPlace {
		return r.splices(attribute.Expr, context{})
	}
	value := loop.Item
	if t.holds == unchanged && !loop.IsSet && loop.Value != nil {
		value = r.textIn(loop.Value, r.valueContext(t, context{}))
	}
	return []edit.Splice{over(attribute.Expr.Range(), guarded(r.condition(t.Guards), loop.Text(r.text, t.Key.With(loop.Item), value), "{}"))}
}

func (t *target) canPinValue() bool {
	if t.Loop == nil || t.Leader != nil || !t.Loop.ByPosition() {
		return false
	}
	asData, asIndex := t.Loop.NumbersValue()
	return asData && !asIndex && t.holds == unchanged
}

func (t *target) pinsValue() bool { return t.Pins != nil && t.canPinValue() }

// valueContext is that of the loop's value, where the index may have to be read from the pins.
func (r *rewriter) valueContext(t *target, at context) context {
	if !t.pinsValue() {
		return at
	}
	r.Pinned[t.Block] = true
	return at.replacing(t.Loop.Index, r.pins(t)+"["+t.Key.With(t.Loop.Item)+"]")
}

// followerRepeat keeps the reference to the leader, whose new keys are the right ones.
func (r *rewriter) followerRepeat(t *target, e syntax.Expr) []edit.Splice {
	if r.whole(e, nil) == r.leaderOf(t) {
		return nil
	}
	if syntax.Traversal(e) != nil || !syntax.Contains(e, func(part syntax.Expr) bool { return r.whole(part, nil) == r.leaderOf(t) }) {
		return r.splices(e, context{})
	}
	var splices []edit.Splice
	for _, child := range syntax.Children(e) {
		splices = append(splices, r.followerRepeat(t, child)...)
	}
	return splices
}

// rekeyedInPlace is a target whose loop this is, if nothing else needs the loop as it was.
func (r *rewriter) rekeyedInPlace(e *hclsyntax.ForExpr) *target {
	users := slices.DeleteFunc(slices.Clone(r.ordered), func(t *target) bool { return t.Loop == nil || t.Leader != nil || t.Loop.Written != e })
	if len(users) == 0 || slices.ContainsFunc(users, func(t *target) bool { return t.holds != unchanged }) {
		return nil
	}
	if name := users[0].Loop.Local; name != "" {
		if r.mentions(config.Ref{Kind: config.ToLocal, Name: name}) != len(users) || r.Module.FileOf(e.Range()).JSON {
			return nil
		}
		if !slices.Contains(r.Rekeyed, name) {
			r.Rekeyed = append(r.Rekeyed, name)
		}
	} else if repeat := users[0].Block.ForEach.Expr; !syntax.Contains(repeat, func(part syntax.Expr) bool { return part == syntax.Expr(e) }) {
		return nil
	}
	return users[0]
}

func (r *rewriter) mentions(wanted config.Ref) int {
	n := 0
	for _, file := range r.Module.Files {
		for _, site := range syntax.Sites(file.Body) {
			config.Refs(site.Expr, site.Bound, func(ref config.Ref, _ hcl.Traversal) {
				if ref == wanted {
					n++
				}
			})
		}
	}
	return n
}

// rekey replaces the key of a loop, and drops its index if nothing else uses that.
func (r *rewriter) rekey(t *target, at context) []edit.Splice {
	e := t.Loop.Written
	r.touch(t)
	splices := []edit.Splice{over(e.KeyExpr.Range(), t.Key.With(e.ValVar))}
	used := false
	for _, child := range syntax.Children(e) {
		if child == e.ValExpr && t.pinsValue() {
			splices = append(splices, r.splices(child, r.valueContext(t, at.inside(e, child)))...)
		} else if child != e.KeyExpr {
			splices = append(splices, r.splices(child, at.inside(e, child))...)
			used = used || child != e.CollExpr && syntax.Uses(child, e.KeyVar)
		}
	}
	from, to := e.OpenRange.End.Byte, e.CollExpr.Range().Start.Byte
	if start, ok := forKeyword(string(r.Module.FileOf(e.Range()).Text[from:to])); ok && e.KeyVar != "" && !used {
		splices = append(splices, edit.Splice{Start: from + start, End: to, Text: "for " + e.ValVar + " in "})
	}
	return splices
}

// head is the first target in a chain of followers.
func (r *rewriter) head(t *target) *target {
	for r.leaderOf(t) != nil {
		t = r.leaderOf(t)
	}
	return t
}

// table is a local that maps between the old and new keys of an index-keyed target.
func (r *rewriter) table(t *target, role string, entry func(old, key string) (string, string)) string {
	t = r.head(t)
	id := localID{t.group, role, t.Guards.ID(r.Module) + t.Loop.Text(r.Module.Text, "", "null")}
	return r.locals.get(id, ownName(t.Block.Addr)+"_"+role, t.Block, func() (string, string) {
		key, value := entry(t.Loop.KeyText(r.text), t.Key.With(t.Loop.Item))
		return guarded(r.condition(t.Guards), t.Loop.Text(r.text, key, value), "{}"), ""
	})
}

// newKeys maps each old key to the new one.
func (r *rewriter) newKeys(t *target) string {
	return r.table(t, "keys", func(old, key string) (string, string) { return old, key })
}

// oldKeys maps each new key to the string that each.key was.
func (r *rewriter) oldKeys(t *target) string {
	return r.table(t, "positions", func(old, key string) (string, string) { return key, r.asText(t, old) })
}

func (r *rewriter) asText(t *target, old string) string {
	if t.Loop.Key != nil && r.isText(t.Loop.Key) {
		return old
	}
	return "tostring(" + old + ")"
}

// underOldKeys is all the instances of an index-keyed target, as references saw them.
func (r *rewriter) underOldKeys(t *target, at context) string {
	if t.Leader == nil && len(t.Guards) == 0 && len(t.Key.Text) <= longKey {
		return t.Loop.Text(r.text, t.Loop.KeyText(r.text), t.instance(t.Key.With(t.Loop.Item)))
	}
	old, key := r.fresh("position", at), r.fresh("key", at)
	body := old + " => " + t.instance(key)
	if t.Leader != nil && (len(t.Guards) > 0 || r.whole(t.Block.ForEach.Expr, nil) == nil || r.leaderOf(t) != r.head(t)) {
		body += " if contains(keys(" + t.Block.Addr.String() + "), tostring(" + key + "))"
	}
	return "{ for " + old + ", " + key + " in " + r.newKeys(t) + " : " + body + " }"
}
