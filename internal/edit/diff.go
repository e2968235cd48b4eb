package edit

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const contextLines = 3

const (
	plain = ""
	bold  = "\x1b[1m"
	red   = "\x1b[31m"
	green = "\x1b[32m"
	cyan  = "\x1b[36m"
	reset = "\x1b[0m"
)

// Diff writes the changes, sorted by path, as a patch that git apply takes in the folder top.
// With colour it is for reading instead: control characters from the files are spelt out.
func Diff(w io.Writer, top string, changes []Change, colour bool) error {
	top, err := resolve(top)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(slices.Clone(changes), Change.changesNothing)
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	p := printer{bufio.NewWriter(w), colour}
	for _, change := range changes {
		path, err := resolve(change.Path)
		if err != nil {
			return err
		}
		name, err := filepath.Rel(top, path)
		if err != nil {
			return outside(top, path)
		}
		p.file(filepath.ToSlash(name), change)
	}
	return p.out.Flush()
}

// printer leaves errors to Flush, which reports the first.
type printer struct {
	out    *bufio.Writer
	colour bool
}

func (p printer) file(name string, change Change) {
	from, to := quotePath("a/"+name), quotePath("b/"+name)
	p.line(bold, "diff --git ", from+" "+to)
	if strings.Contains(name, " ") { // A tab ends a name that has spaces.
		from, to = from+"\t", to+"\t"
	}
	mode := "100644"
	if change.Executable {
		mode = "100755"
	}
	switch {
	case change.Old == nil:
		from = "/dev/null"
		p.line(bold, "new file mode ", mode)
	case change.New == nil:
		to = "/dev/null"
		p.line(bold, "deleted file mode ", mode)
	}
	before, after := slices.Collect(strings.Lines(string(change.Old))), slices.Collect(strings.Lines(string(change.New)))
	gaps := findGaps(before, after)
	if len(gaps) > 0 {
		p.line(bold, "--- ", from)
		p.line(bold, "+++ ", to)
	}
	for len(gaps) > 0 {
		n := 1
		for n < len(gaps) && gaps[n].start.old-gaps[n-1].end.old <= 2*contextLines {
			n++
		}
		p.hunk(before, after, gaps[:n])
		gaps = gaps[n:]
	}
}

// gap is a run of lines that differ.
type gap struct{ start, end match }

func findGaps(before, after []string) []gap {
	var gaps []gap
	var next match
	for _, m := range append(matchLines(before, after), match{len(before), len(after)}) {
		if m != next {
			gaps = append(gaps, gap{next, m})
		}
		next = match{m.old + 1, m.new + 1}
	}
	return gaps
}

func (p printer) hunk(before, after []string, gaps []gap) {
	start, end := gaps[0].start, gaps[len(gaps)-1].end
	lead, trail := min(contextLines, start.old), min(contextLines, len(before)-end.old)
	p.line(cyan, "@@ ", fmt.Sprintf("-%s +%s @@", span(start.old-lead, end.old+trail), span(start.new-lead, end.new+trail)))
	at := start.old - lead
	for _, g := range gaps {
		p.lines(plain, " ", before[at:g.start.old])
		p.lines(red, "-", before[g.start.old:g.end.old])
		p.lines(green, "+", after[g.start.new:g.end.new])
		at = g.end.old
	}
	p.lines(plain, " ", before[at:at+trail])
}

func span(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

func (p printer) lines(style, sign string, lines []string) {
	for _, text := range lines {
		text, ended := strings.CutSuffix(text, "\n")
		p.line(style, sign, text)
		if !ended {
			p.line(plain, `\ `, "No newline at end of file")
		}
	}
}

func (p printer) line(style, prefix, text string) {
	if p.colour {
		text = visible(strings.TrimSuffix(text, "\r"))
		if style != plain {
			prefix, text = style+prefix, text+reset
		}
	}
	for _, part := range []string{prefix, text, "\n"} {
		_, _ = p.out.WriteString(part)
	}
}

// isHidden covers what steers a terminal or reorders text, and bytes that are not UTF-8.
func isHidden(r rune) bool { return r == utf8.RuneError || r != '\t' && !unicode.IsGraphic(r) }

func visible(text string) string {
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var out strings.Builder
	for _, r := range text {
		if isHidden(r) {
			fmt.Fprintf(&out, "<%U>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// quotePath quotes as git does with core.quotePath off, so that accents stay readable.
func quotePath(path string) string {
	if !strings.ContainsFunc(path, isHidden) && !strings.ContainsAny(path, "\"\\\t") {
		return path
	}
	var out strings.Builder
	for _, c := range []byte(path) {
		switch {
		case c == '"' || c == '\\':
			fmt.Fprintf(&out, `\%c`, c)
		case c < ' ' || c > '~':
			fmt.Fprintf(&out, `\%03o`, c)
		default:
			out.WriteByte(c)
		}
	}
	return `"` + out.String() + `"`
}
