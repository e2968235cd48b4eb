package moves

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/project"
)

// A file of its own, so that reverting the migration neither removes it nor conflicts with it.
const (
	reverseFile   = "moved-back.tf"
	reverseHeader = "# Written by `tfmod moved --reverse`: these undo the moves of a migration.\n# Commit them with its revert, and delete them once every environment has applied them.\n"
)

// Reverse turns tfmod's own moved blocks round. It gives nil if the root has none.
func Reverse(root *project.Root) (*Outcome, error) {
	p := newPlanner(root, Options{})
	forward := slices.DeleteFunc(slices.Clone(p.existing), func(s *layout.Statement) bool { return !p.own[s] })
	if len(forward) == 0 {
		return nil, nil
	}
	content := bytes.NewBufferString(reverseHeader)
	for _, s := range forward {
		from, to := s.To, s.From
		if to.Last().Key.IsZero() {
			to = to.WithKey(addr.IntKey(0)) // The old block had a count, though state had no index yet.
		}
		if !slices.Equal(from, to) {
			content.WriteString("\n")
			writeBlock(content, from, to)
			p.outcome.Moves = append(p.outcome.Moves, finding.Move{From: from.String(), To: to.String()})
		}
	}
	change := edit.Change{Path: filepath.Join(root.Dir, reverseFile), New: bytes.ReplaceAll(content.Bytes(), []byte("\n"), []byte(p.lineEnd(nil)))}
	old, err := readIfThere(change.Path)
	shadow, _ := readIfThere(filepath.Join(root.Dir, "moved-back.tofu"))
	switch p.outcome.MovesFile = change.Path; {
	case err != nil:
		return nil, err
	case shadow != nil || old != nil && !bytes.Equal(old, change.New):
		return nil, &finding.Reason{
			Code: "moves-file", Cause: "a file of this name holds other moves", At: finding.Location{File: change.Path},
			Remedy: "delete it if every environment has applied them, or else rename it",
		}
	case old == nil:
		p.outcome.Changes = []edit.Change{change}
	}
	return p.outcome, nil
}
