package rewrite

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// The keys of a target in their old order: written out where that is short, and otherwise in a local.

// items is the source as a list.
func (r *rewriter) items(t *target) string {
	source := t.Key.Source
	if !source.MakesObjects() && !t.group.shareItems {
		return syntax.Clause(source.Text(r.text))
	}
	var guards detect.Guards
	if source.Form == detect.Rows || slices.ContainsFunc(source.Parts, func(part *detect.Source) bool {
		return part.Form == detect.Range || !detect.NeverNull(r.Module, part.List)
	}) {
		guards = r.base(t).And(source.Guards)
	}
	name := plural(source.Noun)
	if !source.MakesObjects() {
		name = plural(ownName(t.group.members[0].Block.Addr))
	}
	return r.locals.get(localID{t.group, "items", guards.ID(r.Module)}, name, t.group.members[0].Block, func() (string, string) {
		return guarded(r.condition(guards), source.Text(r.text), "[]"), ""
	})
}

// widest is the fewest guards that a member of t's family has, among those that t's own include.
func (r *rewriter) widest(t *target) detect.Guards {
	widest := t.Guards
	for _, other := range t.group.members {
		if other.Loop == nil && len(other.Guards) < len(widest) && other.Guards.Within(t.Guards, r.Module) {
			widest = other.Guards
		}
	}
	return widest
}

// base is the guards of the list that t shares with its family. Where the members have
// none in common, it needs none if the original evaluated the source in any case.
func (r *rewriter) base(t *target) detect.Guards {
	widest, source := r.widest(t), t.Key.Source
	evaluated := source.Form == detect.Longest && syntax.StartsWith(syntax.Traversal(source.Count), "local") ||
		source.Form == detect.Rounds && syntax.StartsWith(syntax.Traversal(source.List), "local")
	if evaluated && slices.ContainsFunc(t.group.members, func(other *target) bool { return !r.same(r.widest(other), widest) }) {
		return nil
	}
	return widest
}

func (r *rewriter) same(a, b detect.Guards) bool { return a.ID(r.Module) == b.ID(r.Module) }

// hasKeys reports whether the keys of t's family under some guards stand in a local.
func (r *rewriter) hasKeys(t *target, guards detect.Guards) bool {
	always := t.group.shareKeys || t.Key.Source.IsDerived()
	return always && r.same(guards, r.base(t)) || t.group.wanted[guards.ID(r.Module)]
}

// keys is a short expression for the list of a counted target's keys.
func (r *rewriter) keys(t *target) string {
	if leader := r.leaderOf(t); leader != nil && !t.hasOwnGuards() {
		return r.keys(leader)
	}
	return r.keysUnder(t, t.Guards)
}

func (r *rewriter) keysUnder(t *target, guards detect.Guards) string {
	source := t.Key.Source
	all := guards.And(source.Guards)
	if r.itemIsKey(t) && len(all) == 0 && source.Form == detect.Elements {
		t.group.spelled++
		return r.items(t)
	}
	id := guards.ID(r.Module)
	t.group.wanted[id] = true
	name, beside := r.keysName(t, guards)
	return r.locals.get(localID{t.group, "keys", id}, name, beside, func() (string, string) {
		if base := r.base(t); !r.same(base, guards) && r.hasKeys(t, base) {
			return guarded(r.condition(all), r.keysUnder(t, base), "[]"), ""
		}
		return guarded(r.condition(all), r.spellKeys(t), "[]"), ""
	})
}

// keysName names the family's list after its items, and a narrower one after the first block that has it.
func (r *rewriter) keysName(t *target, guards detect.Guards) (string, *config.Block) {
	members := t.group.members
	first := members[max(0, slices.IndexFunc(members, func(m *target) bool { return r.same(m.Guards, guards) }))]
	name := t.Key.Source.Noun + "_keys"
	servesAll := !slices.ContainsFunc(members, func(m *target) bool { return !guards.Within(m.Guards, r.Module) })
	claimed := slices.ContainsFunc(members, func(m *target) bool { return !r.same(m.Guards, guards) && ownName(m.Block.Addr)+"_keys" == name })
	switch {
	case claimed && !servesAll, !r.same(guards, r.base(t)), first.Leader != nil && len(guards) > 0:
		return ownName(first.Block.Addr) + "_keys", first.Block
	case claimed:
		name = "all_" + name
	case t.Key.Source.Noun == "item" || r.locals.taken(name):
		name = ownName(first.Block.Addr) + "_keys"
	}
	return name, members[0].Block
}

// spellKeys lists the keys as strings, with no guard.
func (r *rewriter) spellKeys(t *target) string {
	source := t.Key.Source
	t.group.spelled++
	if r.itemIsKey(t) && source.Form != detect.Longest {
		return r.items(t)
	}
	item := r.fresh(t.variable(), context{}, t.Key.With("null"))
	header := "for " + item + " in "
	if source.Form == detect.Longest && t.Key.IsField() {
		header, item = source.Positions(r.text)
	} else {
		header += r.items(t)
	}
	key := t.Key.With(item)
	if !r.keyIsText(t) {
		key = "tostring(" + key + ")"
	}
	return wrapped("[", header, key, "]")
}

const longLine = 100

// wrapped writes a for expression, on lines of its own if it is long.
func wrapped(open, header, body, closing string) string {
	if len(header)+len(body) > longLine {
		return strings.TrimSpace(open) + "\n" + header + " :\n" + body + "\n" + strings.TrimSpace(closing)
	}
	return open + header + " : " + body + closing
}

// inline reports whether references to t spell its key out.
func (r *rewriter) inline(t *target) bool {
	if leader := r.leaderOf(t); leader != nil && !t.hasOwnGuards() {
		return r.inline(leader)
	}
	form := t.Key.Source.Form
	return len(t.guards()) == 0 && !r.hasKeys(t, t.Guards) && !t.Key.Source.IsDerived() && form != detect.Prefix && !t.Key.Source.Unmasked
}

// keyLoop is a new loop variable, what it runs over, and the key that it gives. For an
// index-keyed target it runs over a map by old key. The variable captures nothing in avoid.
func (r *rewriter) keyLoop(t *target, at context, avoid string) (name, list, key string) {
	if t.Loop == nil && r.inline(t) {
		t.group.spelled++
		name = r.fresh(t.variable(), at, avoid, t.Key.With("null"))
		return name, r.items(t), t.Key.With(name)
	}
	name = r.fresh("key", at, avoid)
	if t.Loop != nil {
		return name, r.newKeys(t), name
	}
	return name, r.keys(t), name
}

// keyAt is the key of the instance that an old index picked.
func (r *rewriter) keyAt(t *target, index string, wraps bool) string {
	direct := t.Key.IsField() && t.Key.Source.Form == detect.Elements && !t.Key.Source.Unmasked
	var list string
	switch {
	case t.Loop != nil && (!direct || !t.Loop.ByPosition() || t.Loop.Condition != nil):
		return r.newKeys(t) + "[" + index + "]"
	case t.Loop != nil:
		if n, err := strconv.Atoi(strings.Trim(index, `"`)); err == nil && `"`+strconv.Itoa(n)+`"` == index {
			index = strconv.Itoa(n)
		}
		list = r.text(t.Loop.List)
	case direct && !r.hasKeys(t, t.Guards):
		// Where the guards do not hold there is no instance, so this fails as the old index did.
		t.group.spelled++
		list = r.items(t)
	default:
		list, direct = r.keys(t), false
	}
	if wanted, ok := searched(index, list); ok && direct && t.Key.IsItem() {
		return wanted
	}
	element := syntax.Operand(list) + "[" + index + "]"
	if wraps {
		element = "element(" + list + ", " + index + ")"
	}
	if direct {
		return t.Key.With(element)
	}
	return element
}

// searched is X in index(list, X).
func searched(index, list string) (string, bool) {
	snippet, err := syntax.Parse(index)
	if err != nil {
		return "", false
	}
	if args, ok := syntax.Call(snippet.Expr, "index", 2); ok && snippet.Src.Text(args[0]) == list {
		return snippet.Src.Text(args[1]), true
	}
	return "", false
}

var forStart = regexp.MustCompile(`^(?:\s|~|#[^\n]*\n|//[^\n]*\n)*(for)\s[\w\s,-]*$`)

// forKeyword finds "for" in the text between a bracket and the collection.
func forKeyword(header string) (int, bool) {
	match := forStart.FindStringSubmatchIndex(header)
	if match == nil {
		return 0, false
	}
	return match[2], true
}

// isLiteral reports whether a collection is written out in the module, so that it can be neither null nor unknown.
func (r *rewriter) isLiteral(list syntax.Expr) bool {
	for _, ref := range r.Module.Reach(list) {
		if local := r.Module.Locals[ref.Name]; local != nil && syntax.Is(list, "local", ref.Name) {
			list = local.Expr
		}
	}
	switch syntax.Bare(list).(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		return true
	}
	return false
}
