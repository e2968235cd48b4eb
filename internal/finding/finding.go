// Package finding holds what the passes say about a configuration.
package finding

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
)

// Location is a place in a file. Lines and columns count from 1; 0 means the whole file.
type Location struct {
	File   string // Absolute, with symbolic links resolved.
	Line   int
	Column int
}

// At is the start of a source range.
func At(r hcl.Range) Location { return Location{r.Filename, r.Start.Line, r.Start.Column} }

// Reason says why something was not done, and what to do about it. Its text never holds a secret.
// As an error it is the one form in which bad input is reported.
type Reason struct {
	Code   string   // Stable and machine-readable, such as "duplicate-keys".
	Cause  string   // A sentence without its full stop.
	Remedy string   // The next step, likewise.
	At     Location // Zero if no file is concerned.
}

func (r *Reason) Error() string {
	text := r.Cause
	switch {
	case r.At.Line > 0:
		text = fmt.Sprintf("%s:%d: %s", r.At.File, r.At.Line, text)
	case r.At.File != "":
		text = r.At.File + ": " + text
	}
	if r.Remedy != "" {
		text += "; " + r.Remedy
	}
	return text
}

// AsReason returns the reason in err, or makes one of its text.
func AsReason(err error) *Reason {
	if reason, ok := errors.AsType[*Reason](err); ok {
		return reason
	}
	return &Reason{Code: CodeError, Cause: err.Error()}
}

// Note is a remark about one place.
type Note struct {
	Text string
	At   Location
}
