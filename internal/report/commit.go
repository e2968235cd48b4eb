package report

import (
	"fmt"
	"strings"

	"github.com/tfmod/tfmod/transform"
)

const title = "Key Terraform instances by item instead of by position"

// CommitMessage describes a migration to whoever later thinks of reverting it.
func (d *Document) CommitMessage() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nRemoving one item of a list replaced the objects after it.\n\n", title)
	for _, block := range d.Blocks {
		if block.Status == transform.Migrated {
			fmt.Fprintf(&text, "- %s: %s, %s\n", Code(block.Address), Code(oneLine(block.Key)), Count(block.Moves, "move"))
		}
	}
	text.WriteString("\nOnce this is applied, a git revert alone destroys and recreates every\nmoved object. `tfmod moved --reverse` gives the moves back.\n")
	return text.String()
}

// CommitMessage describes a commit of moves alone.
func (d *MovedDocument) CommitMessage() string {
	var text strings.Builder
	text.WriteString("Move objects to their new addresses\n\nWithout these moves, the next plan would destroy and recreate them.\n\n")
	for _, root := range d.Roots {
		if len(root.Moves) > 0 {
			fmt.Fprintf(&text, "- %s: %s\n", Code(rootLabel(root.Dir, "")), Count(len(root.Moves), "move"))
		}
	}
	return text.String()
}
