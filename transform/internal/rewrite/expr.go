package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

// context is where an expression stands.
type context struct {
	target *target // The block that it is in, if that is migrated.
	site   syntax.Site
	bound  syntax.Names
	// replaced gives the text for loop variables that are gone.
	replaced map[string]string
	// loops lists the for expressions around it, innermost last.
	loops []*hclsyntax.ForExpr
	// within is set inside a use of the position that is kept; pinned if that use reads the pins.
	within, pinned bool
}

// splices edits an expression in place.
func (r *rewriter) splices(e syntax.Expr, at context) []edit.Splice {
	if t, ok := e.(*hclsyntax.ScopeTraversalExpr); ok && at.replaced[t.Traversal.RootName()] != "" {
		return []edit.Splice{over(t.Traversal[0].SourceRange(), at.replaced[t.Traversal.RootName()])}
	}
	if at.target != nil {
		var text string
		if text, at = r.use(e, at); text != "" {
			return []edit.Splice{over(e.Range(), text)}
		}
	}
	if splices, ok := r.reference(e, at); ok {
		return splices
	}
	var splices []edit.Splice
	if loop, ok := e.(*hclsyntax.ForExpr); ok {
		if t := r.rekeyedInPlace(loop); t != nil {
			return r.rekey(t, at)
		}
	}
	for _, child := range syntax.Children(e) {
		splices = append(splices, r.splices(child, at.inside(e, child))...)
	}
	return append(splices, r.dropUnusedIndex(e, splices)...)
}

// itemAt names the item at an index, where that is the index of a loop over the target's own list.
func (at context) itemAt(t *target, index syntax.Expr) (string, bool) {
	source := t.Key.Source
	if source.Form != detect.Elements || source.Unmasked || t.Loop != nil && (!t.Loop.ByPosition() || t.Loop.Condition != nil) {
		return "", false
	}
	var inner syntax.Names
	for _, loop := range slices.Backward(at.loops) {
		if loop.KeyVar != "" && syntax.Is(index, loop.KeyVar) {
			shadowed := inner.Has(loop.KeyVar) || inner.Has(loop.ValVar) || at.replaced[loop.ValVar] != "" || at.replaced[loop.KeyVar] != ""
			return loop.ValVar, !shadowed && syntax.Traversal(source.List) != nil && syntax.Same(loop.CollExpr, source.List)
		}
		inner = inner.With(loop.KeyVar, loop.ValVar)
	}
	return "", false
}

// dropUnusedIndex removes the index of a loop if the edits within it have removed its last use.
func (r *rewriter) dropUnusedIndex(e syntax.Expr, splices []edit.Splice) []edit.Splice {
	loop, ok := e.(*hclsyntax.ForExpr)
	if !ok || len(splices) == 0 || loop.KeyVar == "" || !usedIn(loop, loop.KeyVar) {
		return nil
	}
	from, to := loop.OpenRange.End.Byte, loop.CollExpr.Range().Start.Byte
	if from > to {
		return nil
	}
	start, ok := forKeyword(string(r.Module.FileOf(e.Range()).Text[from:to]))
	edited, err := syntax.Parse(r.spliced(e.Range(), slices.Clone(splices)))
	if after, isLoop := edited.Expr.(*hclsyntax.ForExpr); !ok || err != nil || !isLoop || usedIn(after, loop.KeyVar) {
		return nil
	}
	return []edit.Splice{{Start: from + start, End: to, Text: "for " + loop.ValVar + " in "}}
}

func (at context) inside(parent, child syntax.Expr) context {
	loop, ok := parent.(*hclsyntax.ForExpr)
	if !ok || child == loop.CollExpr {
		return at
	}
	at.bound, at.loops = at.bound.Inside(parent, child), append(slices.Clip(at.loops), loop)
	return at.replacing(loop.KeyVar, "").replacing(loop.ValVar, "")
}

func (at context) replacing(name, text string) context {
	if at.replaced[name] == text {
		return at
	}
	replaced := map[string]string{name: text}
	for other, otherText := range at.replaced {
		if other != name {
			replaced[other] = otherText
		}
	}
	at.replaced = replaced
	return at
}

// textIn is an expression as it is rewritten, able to stand alone.
func (r *rewriter) textIn(e syntax.Expr, at context) string {
	splices := r.splices(e, at)
	if len(splices) == 0 {
		return r.Module.Text(e)
	}
	text := r.spliced(e.Range(), splices)
	if _, err := syntax.Parse(text); err != nil {
		return "(" + text + "\n)"
	}
	return text
}

// text is textIn for an expression that belongs to no instance, such as a source or a guard.
func (r *rewriter) text(e syntax.Expr) string { return r.textIn(e, context{}) }

func (r *rewriter) spliced(span hcl.Range, splices []edit.Splice) string {
	old := r.Module.FileOf(span).Text[span.Start.Byte:span.End.Byte]
	for i := range splices {
		splices[i].Start -= span.Start.Byte
		splices[i].End -= span.Start.Byte
	}
	text, err := edit.Apply(old, splices)
	if err != nil {
		return string(old) // The proof refuses what is left stale.
	}
	return string(text)
}

// steps is the text that a splat applies to each element, such as ".id"; splat may be nil.
func (r *rewriter) steps(splat *hclsyntax.SplatExpr, at context) string {
	if splat == nil {
		return ""
	}
	span := splat.Range()
	span.Start = splat.MarkerRange.End
	if span.End.Byte = max(span.End.Byte, splat.Each.Range().End.Byte); span.End.Byte <= span.Start.Byte {
		return ""
	}
	return r.spliced(span, r.splices(splat.Each, at))
}

// stepped applies a splat's steps to one element, so that further steps may follow.
func (r *rewriter) stepped(element string, splat *hclsyntax.SplatExpr, at context) string {
	if splat == nil {
		return element
	}
	return syntax.Operand(element + r.steps(splat, at))
}

// fresh names a new loop variable that captures nothing.
func (r *rewriter) fresh(wanted string, at context, avoid ...string) string {
	return syntax.FreshName(wanted, func(name string) bool {
		for _, text := range avoid {
			if text == name || syntax.Mentions(text, name) {
				return true
			}
		}
		for address := range r.Module.Blocks {
			if address.Type == name {
				return true
			}
		}
		return at.bound.Has(name)
	})
}
