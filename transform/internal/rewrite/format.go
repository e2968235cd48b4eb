package rewrite

import (
	"bytes"
	"slices"
	"strings"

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

// rescueComments puts the comments that edits would remove from an attribute above it.
func rescueComments(file *config.File, attribute *hclsyntax.Attribute, splices []edit.Splice) []edit.Splice {
	if file.JSON || !slices.ContainsFunc(splices, func(s edit.Splice) bool { return bytes.ContainsAny(file.Src[s.Start:s.End], "#/") }) {
		return nil
	}
	start := attribute.NameRange.Start
	indent, alone := indentAt(file.Src, start.Byte)
	tokens, _ := hclsyntax.LexConfig(file.Src[start.Byte:attribute.SrcRange.End.Byte], "", start)
	var lost strings.Builder
	for _, token := range tokens {
		comment := strings.TrimSpace(string(token.Bytes))
		if token.Type != hclsyntax.TokenComment || !slices.ContainsFunc(splices, func(s edit.Splice) bool {
			return s.Start <= token.Range.Start.Byte && token.Range.Start.Byte < s.End && !strings.Contains(s.Text, comment)
		}) {
			continue
		}
		switch {
		case alone:
			lost.WriteString(comment + "\n" + indent)
		case strings.HasPrefix(comment, "/*"):
			lost.WriteString(comment + " ")
		default:
			lost.WriteString("/* " + strings.ReplaceAll(comment, "*/", "* /") + " */ ")
		}
	}
	if lost.Len() == 0 {
		return nil
	}
	return []edit.Splice{{Start: start.Byte, End: start.Byte, Text: lost.String()}}
}

// indentAt is the white space before an offset, if nothing else stands before it on its line.
func indentAt(src []byte, offset int) (indent string, alone bool) {
	before := string(src[bytes.LastIndexByte(src[:offset], '\n')+1 : offset])
	return before, strings.TrimLeft(before, " \t") == ""
}
