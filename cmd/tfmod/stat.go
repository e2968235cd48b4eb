package main

import (
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/report"
)

// stat lists the files that change, in place of their diff.
func (c *console) stat(top string, changes []edit.Change) error {
	var files []report.FileStat
	for _, change := range changes {
		var diff strings.Builder
		if err := edit.Diff(&diff, top, []edit.Change{change}, false); err != nil {
			return err
		}
		_, hunks, _ := strings.Cut(diff.String(), "\n@@ ")
		files = append(files, report.FileStat{
			Path: report.Paths(workingDir()).Relative(change.Path), New: change.Old == nil, Deleted: change.New == nil,
			Added: strings.Count(hunks, "\n+"), Removed: strings.Count(hunks, "\n-"),
		})
	}
	return report.PrintStat(c.out, files)
}
