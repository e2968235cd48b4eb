package moves

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Unapplied lists the moved blocks, of the root and of its modules, that still find an object in an environment's state.
func Unapplied(root *project.Root, environment *project.Environment) (blocks []finding.Location) {
	for _, s := range newPlanner(root, Options{}).existingSet.Apply(statetree.Of(environment.State)) {
		blocks = append(blocks, locationOf(s))
	}
	return blocks
}

func locationOf(s *layout.Statement) finding.Location { return finding.At(s.Source.Syntax.TypeRange) }

// Own lists the moved blocks that tfmod has written in a root.
func Own(root *project.Root) (blocks []finding.Location) {
	p := newPlanner(root, Options{})
	for _, s := range p.existing {
		if p.own[s] || isReversal(s) {
			blocks = append(blocks, locationOf(s))
		}
	}
	return blocks
}

// Delete takes moved blocks out of a root, with tfmod's comments and files where nothing else is left of them.
func Delete(root *project.Root, blocks map[finding.Location]bool) (deleted []finding.Move, changes []edit.Change) {
	p := newPlanner(root, Options{})
	for _, s := range p.existing {
		if blocks[locationOf(s)] {
			p.obsolete[s], deleted = true, append(deleted, finding.Move{From: s.From.String(), To: s.To.String()})
		}
	}
	byPath := p.deleteObsolete()
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		change := byPath[path]
		if change.New = emptySection.ReplaceAll(change.New, nil); len(bytes.Trim(change.New, "\ufeff \t\r\n")) == 0 {
			change.New = nil
		}
		changes = append(changes, change)
	}
	return deleted, changes
}

var emptySection = regexp.MustCompile(`(?m:^\r?\n)?` + asLines(beginMark+"\n") + `(` + asLines(advice) + `)?\s*` + endMark + `(\r?\n)?|` + asLines(reverseHeader) + `\s*$`)

// asLines matches a text with either kind of line end.
func asLines(text string) string { return strings.ReplaceAll(regexp.QuoteMeta(text), "\n", `\r?\n`) }
