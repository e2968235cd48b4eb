package hclgen

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
)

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
