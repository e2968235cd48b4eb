package hclgen

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
)

// Lines covers the whole lines of a range, with the end of the last.
func Lines(src []byte, span hcl.Range) edit.Splice {
	rest, _, _ := bytes.Cut(src[span.End.Byte:], []byte("\n"))
	return edit.Splice{Start: LineStart(src, span.Start.Byte), End: min(len(src), span.End.Byte+len(rest)+1)}
}

// LineStart is that of the line that holds an offset.
func LineStart(src []byte, offset int) int { return bytes.LastIndexByte(src[:offset], '\n') + 1 }

var commentMark = regexp.MustCompile(`#|//|/\*|\*/`)

// StandsAlone reports whether a range has its lines to itself, with no comment on them or on the line above.
func StandsAlone(file *config.File, span hcl.Range) bool {
	lines := Lines(file.Src, span)
	return len(bytes.TrimSpace(file.Src[lines.Start:lines.End])) == span.End.Byte-span.Start.Byte &&
		!commentMark.Match(file.Src[LineStart(file.Src, max(0, lines.Start-1)):lines.End])
}

// Remove deletes whole lines, and the empty line that is then no longer between two others.
func (e *Edits) Remove(file *config.File, removals ...edit.Splice) {
	src := file.Src
	isBlank := func(start, end int) bool { return len(bytes.TrimSpace(src[start:end])) == 0 }
	slices.SortFunc(removals, func(a, b edit.Splice) int { return cmp.Compare(a.Start, b.Start) })
	for i := 0; i < len(removals); i++ {
		r := removals[i]
		for ; i+1 < len(removals) && isBlank(r.End, removals[i+1].Start); i++ {
			r.End = removals[i+1].End
		}
		above, rest := LineStart(src, max(0, r.Start-1)), bytes.TrimSpace(src[r.End:])
		below := Lines(src, hcl.Range{End: hcl.Pos{Byte: r.End}}).End
		switch apart := isBlank(above, r.Start); {
		case below > r.End && isBlank(r.End, below) && (apart || bytes.HasSuffix(bytes.TrimSpace(src[above:r.Start]), []byte("{"))):
			r.End = below
		case apart && (len(rest) == 0 || rest[0] == '}'):
			r.Start = above
		}
		e.splices[file] = append(e.splices[file], r)
	}
}
