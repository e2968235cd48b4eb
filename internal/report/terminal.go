package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mitchellh/go-wordwrap"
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
	W io.Writer
	Layout
	detail
}

// The width of the label of a field, which is also the deepest that a wrapped line is indented.
const fieldWidth = 13

// Line prints a label in a style, and the text after it. What does not fit the width goes on below the text.
func (t *Terminal) Line(style Style, label, text string) {
	label, text = Plain(label), Plain(text)
	if t.Width == 0 || utf8.RuneCountInString(label+text) <= t.Width {
		t.unwrapped(style, label, text)
		return
	}
	if len(label) > fieldWidth { // It is a sentence.
		for line := range strings.SplitSeq(wordwrap.WrapString(label+text, uint(t.Width)), "\n") {
			styled := min(len(label), len(line))
			t.unwrapped(style, line[:styled], line[styled:])
			label = strings.TrimLeft(label[styled:], " ")
		}
		return
	}
	for line := range strings.SplitSeq(wordwrap.WrapString(text, uint(max(t.Width-len(label), 1))), "\n") {
		t.unwrapped(style, label, line)
		style, label = Normal, strings.Repeat(" ", len(label))
	}
}

func (t *Terminal) unwrapped(style Style, label, text string) {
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

// blank ends a paragraph, if there is room for it.
func (t *Terminal) blank() {
	if t.density == roomy {
		fmt.Fprintln(t.W)
	}
}

func fieldLabel(label string) string { return fmt.Sprintf("  %-*s ", fieldWidth-3, label) }

// field prints one labelled row under a heading. Further lines, as in an engine's error, are indented.
func (t *Terminal) field(label, text string) {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
	if t.density == byKind && len(lines) > t.serious {
		lines = append(lines[:t.serious], "…")
	}
	for _, line := range lines {
		if line = strings.TrimRight(line, "\r"); line != "" {
			t.Line(Faint, fieldLabel(label), line)
			label = ""
		}
	}
}

// some lists as many names as there is room for.
func (t *Terminal) some(names []string) string {
	if t.Verbose {
		return strings.Join(names, ", ")
	}
	return some(names, min(t.serious, 10))
}

// list prints a paragraph of routine lines.
func (t *Terminal) list(style Style, label string, lines []string, noun string) {
	shown, rest := split(lines, max(t.routine, 1))
	for _, line := range shown {
		t.Line(style, label, line)
	}
	t.more(len(rest), noun)
	if len(lines) > 0 {
		t.blank()
	}
}

// more counts what a list leaves out.
func (t *Terminal) more(n int, noun string) {
	if n > 0 {
		t.Line(Normal, "          ", "and "+Count(n, "more "+noun))
	}
}

// verdict prints the outcome of a run in one line.
func (t *Terminal) verdict(text string) {
	if t.density > roomy {
		fmt.Fprintln(t.W)
	}
	t.Line(Bold, text+".", "")
	t.folded()
}

func (t *Terminal) folded() {
	if t.density > roomy {
		t.field("more", "this report is shortened; --verbose prints all of it")
	}
}

// commandToWrite is never wrapped, so that it can be copied.
func (t *Terminal) commandToWrite() {
	if t.WriteCommand != "" {
		t.unwrapped(Normal, fieldLabel(""), t.WriteCommand)
	}
}

// Error prints a failure, and the next step.
func (t *Terminal) Error(r Reason) { t.reason(Bad, "error: ", r) }

func (t *Terminal) reason(style Style, label string, r Reason) {
	first, rest, _ := strings.Cut(r.Cause, "\n")
	t.Line(style, label, r.At.prefix()+first)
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
