package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// Style is the look of a piece of text on a terminal.
type Style string

// The styles.
const (
	Normal Style = ""
	Bold   Style = "1"
	Faint  Style = "2"
	Bad    Style = "1;31"
	Good   Style = "1;32"
	Warn   Style = "1;33"
)

// Terminal prints lines in which no argument can act on the terminal or start a line of its own.
type Terminal struct {
	W      io.Writer
	Colour bool
}

// Line prints a label in a style, and the text after it.
func (t *Terminal) Line(style Style, label, text string) {
	label = Plain(label)
	if t.Colour && style != Normal && label != "" {
		label = "\x1b[" + string(style) + "m" + label + "\x1b[0m"
	}
	// A CI runner takes a line that starts with :: as a command, also after spaces.
	line := label + Plain(text)
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		line = line[:len(line)-len(rest)] + `\` + rest
	}
	fmt.Fprintln(t.W, strings.TrimRight(line, " "))
}

func (t *Terminal) blank() { fmt.Fprintln(t.W) }

// field prints one labelled row under a heading. Further lines, as in an engine's error, are indented.
func (t *Terminal) field(label, text string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); line != "" {
			t.Line(Faint, fmt.Sprintf("  %-10s ", label), line)
			label = ""
		}
	}
}

// Error prints a failure, and the next step.
func (t *Terminal) Error(r Reason) {
	first, rest, _ := strings.Cut(r.Cause, "\n")
	t.Line(Bad, "error: ", r.At.prefix()+first)
	t.field("", rest)
	t.field("next", r.Remedy)
}

// Plain spells out control characters, those that reorder text, and the older form of a CI runner's commands.
func Plain(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "##[", `##\[`)
	if !strings.ContainsFunc(text, unprintable) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if unprintable(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func unprintable(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
