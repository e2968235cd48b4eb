package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// FileStat is the size of one file's change, in lines.
type FileStat struct {
	Path           string
	New, Deleted   bool
	Added, Removed int
}

// PrintStat lists the files by name, and sums them up.
func PrintStat(w io.Writer, files []FileStat) error {
	slices.SortFunc(files, func(a, b FileStat) int { return strings.Compare(a.Path, b.Path) })
	table := tabwriter.NewWriter(w, 0, 0, 1, ' ', 0)
	var added, removed int
	for _, file := range files {
		kind := "changed"
		if file.New {
			kind = "new"
		} else if file.Deleted {
			kind = "deleted"
		}
		fmt.Fprintf(table, "%s\t%s\t | +%d\t-%d\n", kind, Plain(file.Path), file.Added, file.Removed)
		added, removed = added+file.Added, removed+file.Removed
	}
	fmt.Fprintf(table, "%s: %s added, %d removed\n", Count(len(files), "file"), Count(added, "line"), removed)
	return table.Flush()
}
