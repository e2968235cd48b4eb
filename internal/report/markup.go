package report

import (
	"regexp"
	"strings"
)

var (
	backticks = regexp.MustCompile("`+")
	// A span that the sentence already marks as code, or a word.
	proseToken = regexp.MustCompile("`[^`]+`[.,;:)]*(?: |$)|[^ ]+ ?")
	plainWord  = regexp.MustCompile(`^[("']*(?:[\pL\pN]+(?:['’,/-][\pL\pN]+)*|[=%/…])?[)"'.,;:?]*$`)
)

// With these, a page fits a pull request once its lists are cut short.
const (
	longestCode  = 400
	longestProse = 1200
)

// Code makes a Markdown code span, in which nothing is markup, a mention or a link.
func Code(text string) string {
	text = atMost(Plain(text), longestCode)
	if text == "" {
		return ""
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Prose makes Markdown of a sentence that may quote users' text: whatever is not a plain word becomes code.
func Prose(text string) string {
	return proseToken.ReplaceAllStringFunc(atMost(Plain(inOneLine(text)), longestProse), func(token string) string {
		word := strings.TrimSuffix(token, " ")
		if plainWord.MatchString(word) {
			return token
		}
		core := strings.TrimRight(word, ".,;:")
		if strings.HasPrefix(core, "`") {
			core = strings.TrimRight(core, ".,;:)")
		}
		rest := token[len(core):]
		if len(core) > 2 && strings.Count(core, "`") == 2 && core[0] == '`' && core[len(core)-1] == '`' {
			core = core[1 : len(core)-1]
		}
		return Code(core) + rest
	})
}

// Row makes a table row of cells that are Markdown already.
func Row(cells ...string) string {
	// Renderers disagree on a backslash before an escaped bar, so the two are kept apart.
	bars := strings.NewReplacer(`\|`, `\ \|`, "|", `\|`)
	return "| " + strings.Join(each(cells, bars.Replace), " | ") + " |\n"
}
