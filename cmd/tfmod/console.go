package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/term"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/report"
)

// console is the standard streams of a run.
type console struct {
	in       io.Reader
	out, err io.Writer
	noColour bool
}

// isTerminal reports whether w understands escape sequences, which the old Windows console does not.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION")+os.Getenv("TERM")+os.Getenv("TERM_PROGRAM") == ""
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" && !oldConsole
}

// widthOf is 0 for a file or pipe, whose lines stay whole for grep.
func widthOf(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return cmp.Or(width, 80)
}

func (c *console) colour(w io.Writer) bool {
	return !c.noColour && os.Getenv("NO_COLOR") == "" && isTerminal(w)
}

// stderr is where a command talks to a person.
func (c *console) stderr() *report.Terminal {
	return &report.Terminal{W: c.err, Layout: report.Layout{Colour: c.colour(c.err), Width: widthOf(c.err)}}
}

func (c *console) progress(step string) { c.stderr().Line(report.Faint, step, "") }

func (c *console) fail(err error) {
	c.stderr().Error(report.Paths(workingDir()).Reason(reasonOf(err)))
}

func reasonOf(err error) *finding.Reason {
	if errors.Is(err, context.Canceled) {
		return &finding.Reason{Code: finding.CodeCancelled, Cause: "stopped by a signal", Remedy: "run it again"}
	}
	return finding.AsReason(err)
}

// workingDir has its links resolved, like the paths of a result. If it is gone, paths stay absolute.
func workingDir() string {
	dir, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	}
	return dir
}
