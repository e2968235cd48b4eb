package report

import (
	"bytes"
	"fmt"
	"io"
	"math"
)

// screenLines is the length at which a text report starts to fold.
const screenLines = 40

// density is how much a text report says of each item.
type density int

const (
	roomy  density = iota // A paragraph, with a line for each fact.
	dense                 // The same facts in fewer lines.
	terse                 // One line.
	byKind                // One entry for all that have the same code or rule.
)

// detail is one step of folding. A list of harm, failures or reasons keeps `serious` items, and any other `routine`.
type detail struct {
	density          density
	serious, routine int
}

var (
	everything = detail{roomy, math.MaxInt, math.MaxInt}
	foldings   = []detail{
		{roomy, screenLines, screenLines}, {dense, screenLines, screenLines}, {terse, screenLines, screenLines},
		{byKind, 12, 12}, {byKind, 10, 8}, {byKind, 8, 5}, {byKind, 8, 3}, {byKind, 6, 2}, {byKind, 5, 1},
		{byKind, 4, 1}, {byKind, 4, 0}, {byKind, 3, 0}, {byKind, 2, 0}, {byKind, 1, 0},
	}
)

// fitScreen prints the fullest form of a report that fits a screen, or else the shortest.
func fitScreen(w io.Writer, layout Layout, render func(*Terminal)) {
	if layout.Verbose {
		render(&Terminal{W: w, Layout: layout, detail: everything})
		return
	}
	var text bytes.Buffer
	for _, folding := range foldings {
		text.Reset()
		render(&Terminal{W: &text, Layout: layout, detail: folding})
		if bytes.Count(text.Bytes(), []byte("\n")) <= screenLines {
			break
		}
	}
	fmt.Fprint(w, text.String())
}

// GitHub takes 65,536 characters in a pull request's description. The rest is for the user's own words.
const markdownBytes = 60_000

// page is Markdown in which each list keeps a number of items.
type page struct {
	bytes.Buffer
	items int
}

// fitPage prints Markdown with the longest lists that fit a pull request.
func fitPage(w io.Writer, render func(*page)) {
	var p page
	for _, items := range []int{60, 30, 15, 8, 4, 2, 1} {
		p = page{items: items}
		if render(&p); p.Len() <= markdownBytes {
			break
		}
	}
	fmt.Fprint(w, p.String())
}

// JoinDescriptions describes a branch of two commits. The later one has the present destroys, so it comes first.
func JoinDescriptions(earlier, later string) string {
	if len(earlier)+len(later) > markdownBytes {
		return later + "\nThe branch has an earlier commit of tfmod's too, which its message describes.\n"
	}
	return later + "\n" + earlier
}

// split gives the first items, and the rest.
func split[T any](items []T, n int) (shown, rest []T) {
	n = min(n, len(items))
	return items[:n], items[n:]
}
