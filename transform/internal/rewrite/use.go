package rewrite

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// use rewrites a use of the position within a target. It returns "" if e is none, or if only its index changes.
func (r *rewriter) use(e syntax.Expr, at context) (string, context) {
	t := at.target
	use, ok := t.UseAt(e, at.bound, t.Family, t.Key.Source)
	if !ok {
		return "", at
	}
	use.Site = at.site
	if text := r.byKey(use, at); text != "" {
		r.touch(t)
		return text, at
	}
	if !at.within {
		at.within, at.pinned = true, t.Pins != nil && t.isPinned(use)
		r.notePosition(use, at)
	}
	if use.List != nil {
		return "", at
	}
	r.touch(t)
	switch {
	case at.pinned:
		r.Pinned[t.Block] = true
		if t.Loop != nil && t.Loop.ByPosition() {
			return "tostring(" + r.pins(t) + "[each.key])", at
		}
		return r.pins(t) + "[each.key]", at
	case t.Loop != nil:
		return r.oldKeys(t) + "[each.key]", at
	}
	return "each.value", at
}

// byKey reads the item or a sibling without the position, or returns "".
func (r *rewriter) byKey(use detect.Use, at context) string {
	t := at.target
	switch {
	case r.isActiveSibling(use) && t.holds == theLeader && use.Sibling.Block == t.Leader:
		return r.stepped("each.value", use.Splat, at)
	case r.isActiveSibling(use):
		return r.stepped(use.Sibling.Block.Addr.String()+"[each.key]", use.Splat, at)
	case use.Kind == detect.MapValueUse && t.overMap() && t.holds == theItem && r.takesMapWhole(t):
		return r.stepped("each.value", use.Splat, at)
	case use.Kind != detect.ItemUse && use.Kind != detect.MapValueUse:
		return ""
	}
	item := r.item(t)
	switch {
	case item == "":
		return ""
	case use.Kind == detect.MapValueUse:
		item = syntax.Operand(r.text(t.Key.Source.List)) + "[" + item + "]"
	case use.Factor != nil:
		item += "." + use.Factor.Noun
	}
	return r.stepped(item, use.Splat, at)
}

// item is the reference that gives an instance its item, or "" if there is none.
func (r *rewriter) item(t *target) string {
	switch {
	case t.overMap():
		return "each.key"
	case t.holds == theItem, t.holds == unchanged && t.Leader == nil && t.Loop.ValueIsItem():
		return "each.value"
	case r.itemIsKey(t):
		return "each.key"
	}
	return ""
}

// isPinned reports whether --pin writes a use down. A list that is edited in step must follow the live position.
func (t *target) isPinned(use detect.Use) bool {
	return use.Kind == detect.NumberUse && use.Site.Attribute != nil && use.Site.Name != "error_message" && !t.live[use.Site.Attribute]
}

func (r *rewriter) notePosition(use detect.Use, at context) {
	t := at.target
	var text string
	switch {
	case at.pinned && use.List != nil:
		r.note(t, use.Expr.Range(), fmt.Sprintf("%s picks from %s at a pinned position, so that list must keep its length and order", at.site.Name, r.short(use.List)))
		return
	case at.site.Name == "error_message" || at.pinned:
		return
	case use.Kind == detect.SiblingUse:
		text = fmt.Sprintf("reads %s, which stays, by position", use.Sibling.Block.Addr)
	case use.Kind == detect.ParallelUse:
		text = fmt.Sprintf("reads %s by position, so that list must be edited in step", r.short(use.List))
	case use.Kind == detect.NumberUse && use.List != nil:
		text = fmt.Sprintf("picks from %s by position", r.short(use.List))
	case use.Kind == detect.NumberUse:
		text = "uses the position as data"
	default:
		return
	}
	r.PinHelps[t.Block] = r.PinHelps[t.Block] || t.isPinned(use)
	r.note(t, use.Expr.Range(), at.site.Name+" "+text)
}

func (r *rewriter) note(t *target, span hcl.Range, text string) {
	at := finding.At(span)
	if !slices.ContainsFunc(r.Positional[t.Block], func(n finding.Note) bool { return n.Text == text && n.At.Line == at.Line && n.At.File == at.File }) {
		r.Positional[t.Block] = append(r.Positional[t.Block], finding.Note{Text: text, At: at})
	}
}

// short names a list by its first reference: its literals may be secrets.
func (r *rewriter) short(list syntax.Expr) string {
	if refs := r.Module.Reach(list); len(refs) > 0 {
		if t := syntax.Traversal(list); t != nil {
			name, _, _ := strings.Cut(syntax.Canonical(list), "[")
			return name
		}
		return refs[0].String()
	}
	return "a list"
}
