package rewrite

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// referred is the target that a traversal starts with, and the steps after it.
func (r *rewriter) referred(t hcl.Traversal, bound syntax.Names) (*target, hcl.Traversal) {
	ref, rest := config.RefOf(t)
	if ref.Kind != config.ToBlock || bound.Has(t.RootName()) {
		return nil, nil
	}
	return r.targets[ref.Block], rest
}

// whole is the target that e names with no steps after it, or nil.
func (r *rewriter) whole(e syntax.Expr, bound syntax.Names) *target {
	if t, rest := r.referred(syntax.Traversal(e), bound); len(rest) == 0 {
		return t
	}
	return nil
}

// listed is the counted target that e is all the instances of, or a splat over.
func (r *rewriter) listed(e syntax.Expr, bound syntax.Names) (*target, *hclsyntax.SplatExpr) {
	splat, ok := syntax.Bare(e).(*hclsyntax.SplatExpr)
	if !ok {
		return r.whole(e, bound), nil
	}
	if t := r.whole(splat.Source, bound); t != nil && t.Loop == nil {
		return t, splat
	}
	return nil, nil
}

// reference rewrites e if it reads a target.
func (r *rewriter) reference(e syntax.Expr, at context) ([]edit.Splice, bool) {
	replace := func(t *target, text string) ([]edit.Splice, bool) {
		r.touch(t)
		return []edit.Splice{over(e.Range(), text)}, true
	}
	if list, index, wraps, ok := detect.Indexing(e); ok {
		if t, splat := r.listed(list, at.bound); t != nil && !t.overMap() && (t.Loop == nil || !wraps) {
			if item, ok := at.itemAt(t, index); ok {
				return replace(t, r.stepped(t.instance(t.Key.With(item)), splat, at))
			}
			r.notePick(t, e.Range(), at)
			return replace(t, r.stepped(t.instance(r.keyAt(t, r.textIn(index, at), wraps)), splat, at))
		}
	}
	switch e := e.(type) {
	case *hclsyntax.FunctionCallExpr:
		if list, ok := syntax.Unary(e, "length"); ok {
			if t, splat := r.listed(list, at.bound); t != nil && splat != nil {
				return replace(t, "length("+t.Block.Addr.String()+")")
			} else if t != nil {
				return nil, true
			}
		}
	case *hclsyntax.SplatExpr:
		if t, _ := r.listed(e, at.bound); t != nil && !t.overMap() {
			return replace(t, r.inOrder(t, r.steps(e, at), at))
		}
	case *hclsyntax.ForExpr:
		if t := r.whole(e.CollExpr, at.bound); t != nil {
			return r.loopOver(t, e, at)
		}
	case *hclsyntax.ScopeTraversalExpr:
		if t, rest := r.referred(e.Traversal, at.bound); t != nil {
			r.touch(t)
			return r.traversal(t, e.Traversal[:len(e.Traversal)-len(rest)], rest, at), true
		}
	}
	return nil, false
}

func (t *target) instance(key string) string { return t.Block.Addr.String() + "[" + key + "]" }

func (r *rewriter) traversal(t *target, name, rest hcl.Traversal, at context) []edit.Splice {
	if len(rest) > 0 {
		r.notePick(t, name.SourceRange(), at)
	}
	switch {
	case t.overMap():
		return []edit.Splice{over(name.SourceRange(), "values("+t.Block.Addr.String()+")")}
	case len(rest) == 0 && t.Loop != nil:
		return []edit.Splice{over(name.SourceRange(), r.underOldKeys(t, at))}
	case len(rest) == 0:
		return []edit.Splice{over(name.SourceRange(), r.inOrder(t, "", at))}
	}
	old := addr.StringKey(addr.StepName(rest, 0))
	if index, ok := rest[0].(hcl.TraverseIndex); ok {
		old, _ = addr.KeyOf(index.Key)
	}
	return []edit.Splice{over(rest[0].SourceRange(), "["+r.keyAt(t, old.Literal(), false)+"]")}
}

// notePick records a reference that chooses an instance by position, unless a note on a use covers it.
func (r *rewriter) notePick(t *target, span hcl.Range, at context) {
	if !at.within && !r.file.Test && at.site.Attribute != nil {
		r.note(t, span, at.site.Name+" picks one of its instances by position")
	}
}

// inOrder lists a counted target's instances, each with some steps applied, in their old order.
func (r *rewriter) inOrder(t *target, steps string, at context) string {
	name, list, key := r.keyLoop(t, at, "x"+steps)
	text := "[for " + name + " in " + list + " : " + t.instance(key) + steps + "]"
	if r.Typed != nil && r.Typed(t.Block) {
		return "tolist(" + text + ")"
	}
	return text
}

// loopOver makes a for expression over a target run over its keys instead.
func (r *rewriter) loopOver(t *target, e *hclsyntax.ForExpr, at context) ([]edit.Splice, bool) {
	inner := at.inside(e, e.ValExpr)
	var splices []edit.Splice
	anyOrder := e.KeyExpr != nil && !e.Group && (e.KeyVar == "" || !usedIn(e, e.KeyVar))
	if !anyOrder {
		if directive := e.OpenRange.End.Byte > e.CollExpr.Range().Start.Byte; directive || t.overMap() || t.Loop != nil && t.Leader != nil {
			return nil, false
		}
		header := hcl.Range{Filename: e.Range().Filename, Start: e.OpenRange.End, End: e.CollExpr.Range().Start}
		written := r.Module.FileOf(header).Text.Of(header)
		start, ok := forKeyword(written)
		if !ok {
			return nil, false
		}
		name, list, key := r.keyLoop(t, inner, r.Module.Text(e))
		names := name
		if e.KeyVar != "" {
			names = e.KeyVar + ", " + name
		}
		r.touch(t)
		splices = append(splices, edit.Splice{Start: header.Start.Byte + start, End: e.CollExpr.Range().End.Byte, Text: "for " + names + " in " + list})
		inner.bound = inner.bound.With(name)
		inner = inner.replacing(e.ValVar, t.instance(key))
	}
	for _, child := range syntax.Children(e)[1:] {
		splices = append(splices, r.splices(child, inner)...)
	}
	return splices, true
}

func usedIn(e *hclsyntax.ForExpr, name string) bool {
	for _, child := range syntax.Children(e)[1:] {
		if syntax.Uses(child, name) {
			return true
		}
	}
	return false
}
