package edit

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// maxExactLines bounds one run of the quadratic diff. A clock would make the output depend on the machine.
const maxExactLines = 4000

// line is a line's text as a number, and its position in its file.
type line struct{ id, at int }

// match is a line that stays, by its position before and after.
type match struct{ old, new int }

// matchLines lists the lines that stay, in order.
func matchLines(before, after []string) []match {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	// A line that only one side has cannot match. Without those, most edits leave little to search.
	ids := make(map[string]int, len(before))
	a := make([]line, len(before))
	for i, text := range before {
		if _, known := ids[text]; !known {
			ids[text] = len(ids)
		}
		a[i] = line{ids[text], i}
	}
	shared := make([]bool, len(ids))
	var b []line
	for i, text := range after {
		if id, known := ids[text]; known {
			shared[id] = true
			b = append(b, line{id, i})
		}
	}
	return appendMatches(nil, slices.DeleteFunc(a, func(l line) bool { return !shared[l.id] }), b)
}

func appendMatches(matches []match, a, b []line) []match {
	for len(a) > 0 && len(b) > 0 && a[0].id == b[0].id {
		matches = append(matches, match{a[0].at, b[0].at})
		a, b = a[1:], b[1:]
	}
	switch {
	case len(a) == 0 || len(b) == 0:
		return matches
	case len(a)+len(b) <= maxExactLines:
		return appendExactMatches(matches, a, b)
	}
	var i, j int
	if len(a) >= len(b) {
		i, j = splitPoint(a, b)
	} else {
		j, i = splitPoint(b, a)
	}
	return appendMatches(appendMatches(matches, a[:i], b[:j]), a[i:], b[j:])
}

// splitPoint cuts near the middle of the longer side, if it can at a line that each side has once.
func splitPoint(long, short []line) (int, int) {
	type occurrence struct{ inLong, inShort, index int }
	seen := make(map[int]occurrence, len(short))
	for j, l := range short {
		seen[l.id] = occurrence{inShort: seen[l.id].inShort + 1, index: j}
	}
	for _, l := range long {
		if o, known := seen[l.id]; known {
			o.inLong++
			seen[l.id] = o
		}
	}
	var anchors []match
	for i := len(long) / 4; i < len(long)*3/4; i++ {
		if o := seen[long[i].id]; o.inLong == 1 && o.inShort == 1 {
			anchors = append(anchors, match{i, o.index})
		}
	}
	if len(anchors) == 0 {
		return len(long) / 2, len(short) / 2
	}
	// The median shift avoids a line that has moved far.
	slices.SortStableFunc(anchors, func(x, y match) int { return cmp.Compare(x.new-x.old, y.new-y.old) })
	median := anchors[len(anchors)/2]
	return median.old, median.new
}

// appendExactMatches runs go-diff on one character for each line.
func appendExactMatches(matches []match, a, b []line) []match {
	letters := map[int]rune{}
	spell := func(lines []line) []rune {
		text := make([]rune, len(lines))
		for i, l := range lines {
			if letters[l.id] == 0 {
				letters[l.id] = rune(len(letters) + 1) // Few enough to stay below the surrogates.
			}
			text[i] = letters[l.id]
		}
		return text
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	for _, diff := range differ.DiffMainRunes(spell(a), spell(b), false) {
		n := utf8.RuneCountInString(diff.Text)
		switch diff.Type {
		case diffmatchpatch.DiffDelete:
			a = a[n:]
		case diffmatchpatch.DiffInsert:
			b = b[n:]
		case diffmatchpatch.DiffEqual:
			for i := range n {
				matches = append(matches, match{a[i].at, b[i].at})
			}
			a, b = a[n:], b[n:]
		}
	}
	return matches
}
