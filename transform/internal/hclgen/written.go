package hclgen

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

// copied is the text of a written node with its replacements, able to stand anywhere.
func (p printer) copied(e Expr) string {
	alone, splices := p.module.Text(e), p.splices(e, false)
	if len(splices) == 0 {
		return alone
	}
	span := e.Range()
	old := p.module.FileOf(span).Text[span.Start.Byte:span.End.Byte]
	for i := range splices {
		splices[i].Start -= span.Start.Byte
		splices[i].End -= span.Start.Byte
	}
	text, err := edit.Apply(old, splices)
	if err != nil {
		return alone // The proof refuses what is left stale.
	}
	return strings.Replace(alone, string(old), string(text), 1)
}

func over(span hcl.Range, text string) edit.Splice {
	return edit.Splice{Start: span.Start.Byte, End: span.End.Byte, Text: text}
}

// splices lists the edits within a written node. With breaks, a line that they make too long is broken.
func (p printer) splices(e Expr, breaks bool) []edit.Splice {
	var splices []edit.Splice
	switch e := e.(type) {
	case *hclsyntax.ForExpr:
		splices = p.renamings(e)
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr, *hclsyntax.SplatExpr:
		breaks = false
	}
	for i, child := range syntax.Children(e) {
		enclosed := Unwrap(child)
		if isReplacement(child) && needsParentheses(e, i, child) {
			enclosed = &hclsyntax.ParenthesesExpr{Expression: child}
		}
		splices = append(splices, p.inPlace(child, enclosed, breaks, 0)...)
	}
	return splices
}

// inPlace edits the text at old's range into e, on a line that grows by some columns for other reasons.
func (p printer) inPlace(old, e Expr, breaks bool, grown int) []edit.Splice {
	span := old.Range()
	if breaks && IsEdited(old) {
		r, tooLong := p.roomOf(span, p.flat(e), grown)
		if (tooLong || syntax.Contains(e, isTable)) && (isReplacement(old) || span.Start.Line == span.End.Line) {
			return []edit.Splice{over(span, p.fitted(e, r))}
		}
	}
	if isReplacement(old) {
		return []edit.Splice{over(span, p.flat(e))}
	}
	return p.splices(e, breaks)
}

// roomOf is what the lines of a range leave for a text, and whether that calls for line breaks.
func (p printer) roomOf(span hcl.Range, text string, grown int) (r room, tooLong bool) {
	src := p.module.FileOf(span).Text
	before := string(src[bytes.LastIndexByte(src[:span.Start.Byte], '\n')+1 : span.Start.Byte])
	after, _, _ := bytes.Cut(src[span.End.Byte:], []byte("\n"))
	after, _, _ = bytes.Cut(after, []byte(" #"))
	r = room{indent: before[:len(before)-len(strings.TrimLeft(before, " \t"))], before: columns(before) + grown, after: len(bytes.TrimSpace(after))}
	// An author who writes long lines keeps them, unless they grow much longer, or gain a loop that makes a map.
	old := src.Of(span)
	kept := !strings.Contains(old, "\n") && !r.holds(old) && columns(text) <= columns(old)+width/3 &&
		strings.Count(text, "{ for ") <= strings.Count(old, "{ for ")
	return r, !kept && (!r.holds(text) || strings.Contains(text, "\n"))
}

var loopHead = regexp.MustCompile(`^(?:[\[{%~\s]|#[^\n]*\n|//[^\n]*\n)*for\s+([^\s,]+)(?:\s*,\s*([^\s,]+))?\s+in\b`)

// renamings edits the variables of a written loop, if they are no longer those of its text.
func (p printer) renamings(loop *hclsyntax.ForExpr) []edit.Splice {
	start := loop.Range().Start.Byte
	head := p.module.FileOf(loop.Range()).Text[start:max(start, loop.CollExpr.Range().Start.Byte)]
	at := loopHead.FindSubmatchIndex(head)
	if at == nil {
		return nil
	}
	end := max(at[3], at[5])
	if strings.Join(strings.Fields(strings.Replace(string(head[at[2]:end]), ",", " ", 1)), ", ") == variables(loop) {
		return nil
	}
	return []edit.Splice{{Start: start + at[2], End: start + end, Text: variables(loop)}}
}
