package main

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
)

// delivery is the changes of a run, and what became of them.
type delivery struct {
	top     string
	roots   []string // The folders in which no plan may run during the write.
	changes []edit.Change
	quiet   bool // Print no diff.

	diff    string // Only if a report holds it.
	written bool
	failure *finding.Reason // Of the write. It belongs in the report.
}

// deliver writes the changes or prints their diff.
func (c *console) deliver(d *delivery, output *outputFlags, write bool) error {
	if output.needsDiff() {
		var diff strings.Builder
		if err := edit.Diff(&diff, d.top, d.changes, false); err != nil {
			return err
		}
		d.diff = diff.String()
	}
	switch {
	case len(d.changes) == 0:
	case write:
		writing.Lock()
		err := edit.Write(d.enclosing(), d.roots, d.changes)
		time.AfterFunc(stopDelay, writing.Unlock) // The report is to say what was written.
		if d.written = err == nil; err != nil {
			d.failure, d.diff = reasonOf(err), ""
		}
	case output.isText() && !d.quiet && !output.stat:
		if err := edit.Diff(c.out, d.top, d.changes, c.colour(c.out)); err != nil {
			return err
		}
		if isTerminal(c.out) {
			c.progress("")
		}
	}
	if output.stat && len(d.changes) > 0 && d.failure == nil {
		return c.stat(d.top, d.changes)
	}
	return nil
}

// enclosing is the folder that a write may not leave. Outside git, a root's modules may lie above the working directory.
func (d *delivery) enclosing() string {
	top := d.top
	if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
		return top
	}
	for _, change := range d.changes {
		for filepath.Dir(top) != top && !edit.Within(top, change.Path) {
			top = filepath.Dir(top)
		}
	}
	return top
}
