package report

import (
	"fmt"
	"strings"
)

// Meter shows the progress of a run over many repositories: a bar on a terminal, and a line for each elsewhere.
type Meter struct {
	*Terminal
	Command string
	Bar     bool
}

const eraseLine = "\r\x1b[K"

// Step shows that a repository is done. It has no outcome yet while the repositories are only being read.
func (m *Meter) Step(done, total int, name string, outcome *Repository, resumed bool) {
	if m.Bar {
		const width, nameWidth = 24, 24 // The line must not wrap, or it cannot be erased.
		phase, filled := m.Command, width*done/total
		if outcome == nil {
			phase = "reading"
		}
		fmt.Fprintf(m.W, "%s%-9s [%-*s] %d/%d %.*s", eraseLine, phase, width, strings.Repeat("=", filled), done, total, nameWidth, Plain(name))
		return
	}
	if outcome == nil {
		if done == total {
			m.Line(Normal, "", "read "+Count(total, "repository"))
		}
		return
	}
	text := standingLabel(m.Command, outcome.Standing, outcome.Written)
	if resumed {
		text += " (before the interruption)"
	}
	m.Line(Normal, fmt.Sprintf("[%d/%d] ", done, total), name+": "+text)
}

// Clear makes room for the summary.
func (m *Meter) Clear() {
	if m.Bar {
		fmt.Fprint(m.W, eraseLine)
	}
}
