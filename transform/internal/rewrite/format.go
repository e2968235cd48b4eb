package rewrite

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
)

// apply edits a file block by block. A block that was formatted is formatted again; any other keeps its layout.
func apply(file *config.File, splices []edit.Splice) ([]byte, error) {
	if file.JSON {
		return file.Apply(splices)
	}
	var whole []edit.Splice
	inner := map[*hclsyntax.Block][]edit.Splice{}
	for _, splice := range splices {
		if block := enclosing(file, splice); block != nil {
			start := block.Range().Start.Byte
			inner[block] = append(inner[block], edit.Splice{Start: splice.Start - start, End: splice.End - start, Text: withLineEnds(file, splice.Text)})
		} else {
			whole = append(whole, splice)
		}
	}
	for block, edits := range inner {
		span := block.Range()
		old := span.SliceBytes(file.Src)
		edited, err := edit.Apply(old, edits)
		if err != nil {
			return nil, err
		}
		if bytes.Equal(hclwrite.Format(old), old) {
			edited = hclwrite.Format(edited)
		}
		whole = append(whole, edit.Splice{Start: span.Start.Byte, End: span.End.Byte, Text: string(edited)})
	}
	return file.Apply(whole)
}

func enclosing(file *config.File, splice edit.Splice) *hclsyntax.Block {
	for _, block := range file.Body.Blocks {
		if span := block.Range(); span.Start.Byte < splice.Start && splice.End < span.End.Byte {
			return block
		}
	}
	return nil
}

// insertion adds new top-level blocks.
func insertion(file *config.File, at int, text string) edit.Splice {
	return edit.Splice{Start: at, End: at, Text: withLineEnds(file, string(hclwrite.Format([]byte(text))))}
}

// withLineEnds gives text the line ends of a file that has only CRLF. In any other, copied text keeps its own.
func withLineEnds(file *config.File, text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	if lines := bytes.Count(file.Src, []byte("\n")); lines == 0 || bytes.Count(file.Src, []byte("\r\n")) < lines {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

// lostComments returns the comments of old that are not in replacement, as lines to put above it.
func lostComments(old, replacement, indent string) string {
	if !strings.ContainsAny(old, "#/") {
		return ""
	}
	tokens, _ := hclsyntax.LexExpression([]byte(old), "", hcl.InitialPos)
	var lost strings.Builder
	for _, token := range tokens {
		if comment := strings.TrimSpace(string(token.Bytes)); token.Type == hclsyntax.TokenComment && !strings.Contains(replacement, comment) {
			lost.WriteString(comment + "\n" + indent)
		}
	}
	return lost.String()
}

// indentAt is the white space before an offset, if nothing else stands before it on its line.
func indentAt(src []byte, offset int) (indent string, alone bool) {
	before := string(src[bytes.LastIndexByte(src[:offset], '\n')+1 : offset])
	return before, strings.TrimLeft(before, " \t") == ""
}
