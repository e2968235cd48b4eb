package edit

import "bytes"

// MarkerName is the file that stops Terraform from planning in a folder while Write is at work there.
const MarkerName = "tfmod-interrupted.tf"

// Change is the content of one file before and after. An empty file is an empty slice, not nil.
type Change struct {
	Path       string // Absolute, with symbolic links resolved.
	Old        []byte // Nil for a new file.
	New        []byte // Nil to delete the file.
	Executable bool   // The mode of a new or deleted file. A changed file keeps its own.
}

func (c Change) changesNothing() bool { return sameContent(c.Old, c.New) }

// sameContent tells an absent file from an empty one.
func sameContent(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
