package report

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/secret"
)

// sourceLines holds the last file read, since findings come file by file.
type sourceLines struct {
	path  string
	lines []string
}

// at returns a line of configuration without what could be secret in it, or "" if there is none to show.
func (s *sourceLines) at(l Location) string {
	// Var files and state are where secrets live, and a JSON file may be all one line.
	if l.Line < 1 || !strings.HasSuffix(l.absolute, ".tf") && !strings.HasSuffix(l.absolute, ".tofu") {
		return ""
	}
	if s.path != l.absolute {
		src, _ := config.ReadFile(l.absolute) // The finding stands without its line.
		s.path, s.lines = l.absolute, strings.Split(strings.TrimPrefix(string(src), "\ufeff"), "\n")
	}
	if l.Line > len(s.lines) || !opensItem.MatchString(s.lines[l.Line-1]) {
		return ""
	}
	return oneLine(redact(s.lines[l.Line-1]))
}

var (
	// An argument or a block. Any other line may be the inside of a heredoc, where nothing marks a literal.
	opensItem    = regexp.MustCompile(`^\s*(?:(?:count|for_each|depends_on)\s*=|(?:resource|data|module|backend)\s+"|terraform\s*\{|[\w-]+ += .*(?:\w\.\w|[\[{(]))`)
	harmlessText = regexp.MustCompile(`^[a-z_.,:/ -]{0,16}$`)
	blockHeader  = regexp.MustCompile(`^\s*(?:resource|data|module|backend)(?:\s+"[\w-]+")+\s*\{\s*$`)
)

// redact drops the comments of a piece of HCL, and masks its literals. A short
// word survives, unless something near it is named like a secret.
func redact(source string) string {
	if blockHeader.MatchString(source) {
		return source
	}
	tokens, _ := hclsyntax.LexConfig([]byte(source), "", hcl.InitialPos)
	suspect := slices.ContainsFunc(tokens, func(t hclsyntax.Token) bool {
		word := string(t.Bytes)
		return t.Type != hclsyntax.TokenComment && (secret.Named(word) || word == "sensitive")
	})
	var out strings.Builder
	end := 0
	for _, token := range tokens {
		out.WriteString(source[end:token.Range.Start.Byte])
		end = token.Range.End.Byte
		text := string(token.Bytes)
		switch token.Type {
		case hclsyntax.TokenComment:
			text = " "
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
			if suspect || !harmlessText.MatchString(text) {
				text = "…"
			}
		case hclsyntax.TokenNumberLit:
			if suspect && len(text) > 1 {
				text = "…"
			}
		}
		out.WriteString(text)
	}
	return strings.TrimSpace(out.String())
}
