// Package edit changes files: byte splices in memory, a diff to review, and a write that is safe to interrupt.
package edit

import (
	"cmp"
	"fmt"
	"slices"
)

// Splice replaces the bytes from Start up to End with Text. Start == End inserts.
type Splice struct {
	Start, End int
	Text       string
}

// Apply returns a copy of src with the splices made. They may come in any order. Insertions at
// one offset keep their given order, and go before a replacement that starts there.
func Apply(src []byte, splices []Splice) ([]byte, error) {
	sorted := slices.Clone(splices)
	slices.SortStableFunc(sorted, func(a, b Splice) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	size := len(src)
	var previous Splice
	for _, s := range sorted {
		if s.Start < 0 || s.End < s.Start || s.End > len(src) {
			return nil, fmt.Errorf("the edit of bytes %d-%d is outside a file of %d bytes", s.Start, s.End, len(src))
		}
		if s.Start < previous.End {
			return nil, fmt.Errorf("the edits of bytes %d-%d and %d-%d overlap", previous.Start, previous.End, s.Start, s.End)
		}
		size += len(s.Text) - (s.End - s.Start)
		previous = s
	}
	out, done := make([]byte, 0, size), 0
	for _, s := range sorted {
		out = append(append(out, src[done:s.Start]...), s.Text...)
		done = s.End
	}
	return append(out, src[done:]...), nil
}
