package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
)

// Interrupted reports whether a write that touches dir, or anything below it, was cut off.
// It waits for a write that is under way, and changes nothing.
func Interrupted(dir string) bool {
	found := search(dir)
	for _, top := range found.tops {
		if isInterrupted(top, found.dir) {
			return true
		}
	}
	return found.remainingMarker() != ""
}

func isInterrupted(top, dir string) bool {
	t, err := openTree(top, proceed)
	if err != nil {
		return true
	}
	defer t.close()
	file, err := t.lock(os.O_RDONLY)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close() //nolint:errcheck // Only read from.
	if isEmpty(file) { // Perhaps of a run that is about to take its lock.
		return false
	}
	j, err := t.readJournal(file)
	return err != nil || (&transaction{t, j}).touches(dir)
}

// Recover finishes or undoes each interrupted write that touches dir or anything below it.
// The outcome says which, as a sentence without its full stop, and is "" if there was none.
func Recover(dir string) (outcome string, err error) { return recoverAll(dir, proceed) }

func recoverAll(dir string, before func(operation, name string) error) (string, error) {
	found := search(dir)
	var outcomes []string
	for _, top := range found.tops {
		outcome, err := recoverAt(top, found.dir, before)
		if err != nil {
			return strings.Join(outcomes, "; "), err
		}
		if outcome != "" {
			outcomes = append(outcomes, fmt.Sprintf("%s an interrupted write in %s", outcome, top))
		}
	}
	var err error
	if marker := found.remainingMarker(); marker != "" {
		err = refuse(finding.CodeInterruptedWrite, marker, "a write was interrupted and its journal is gone, so the files may be half changed", byHand)
	}
	return strings.Join(outcomes, "; "), err
}

var outcomeOf = map[side]string{oldSide: "undid", newSide: "finished"}

func recoverAt(top, dir string, before func(operation, name string) error) (string, error) {
	t, err := openTree(top, before)
	if err != nil {
		return "", err
	}
	defer t.close()
	file, err := t.lock(os.O_RDWR)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case errors.Is(err, errNotRegular):
		return "", badJournal(t.abs(journalName), "it is not a regular file")
	case err != nil:
		return "", failed(t.abs(journalName), err)
	}
	defer file.Close() //nolint:errcheck // Only read from.
	if isEmpty(file) {
		return "", t.delete(journalName)
	}
	j, err := t.readJournal(file)
	if errors.Is(err, errNotStarted) {
		return outcomeOf[oldSide], t.delete(journalName)
	} else if err != nil {
		return "", err
	}
	w := &transaction{t, j}
	if !w.touches(dir) {
		return "", nil
	}
	to, err := w.finish()
	return outcomeOf[to], err
}

func (w *transaction) touches(dir string) bool {
	return slices.ContainsFunc(w.Guarded, func(folder string) bool { return Within(dir, w.abs(folder)) })
}

// finish takes the whole tree to one side, and returns which.
func (w *transaction) finish() (side, error) {
	to, files, err := w.direction()
	if err == nil {
		err = w.dropUnwrittenMarkers()
	}
	if err == nil && len(files) > 0 {
		if err = w.guard(); err == nil { // Someone may have deleted a marker.
			err = w.turn(files, to)
		}
	}
	if err == nil {
		err = w.end(to)
	}
	return to, err
}

// direction finishes a write that had replaced a file, if it can, and undoes any other.
func (w *transaction) direction() (to side, files []int, err error) {
	waiting, replaced := w.filesOn(oldSide), w.filesOn(newSide)
	edited := len(waiting)+len(replaced) < len(w.Files)
	// A write that died before its markers, or after them, left a whole tree that is free to edit.
	unguarded := !slices.ContainsFunc(w.Guarded, w.isGuarded)
	last := len(w.Files) - 1
	lastWaits := w.exists(w.staged(last, newSide))
	switch {
	case unguarded && len(replaced) == 0 && !lastWaits && !w.exists(w.staged(last, oldSide)):
		return oldSide, nil, nil
	case unguarded && len(waiting) == 0 && !lastWaits:
		return newSide, nil, nil
	case !edited && len(replaced) > 0 && w.canTurn(waiting, newSide):
		return newSide, waiting, nil
	}
	if err := w.checkEdits(); err != nil {
		return "", nil, err
	}
	if !w.canTurn(replaced, oldSide) {
		return "", nil, refuse(finding.CodeInterruptedWrite, w.abs(journalName), "a write was interrupted, and the copies that would finish or undo it are gone", byHand)
	}
	return oldSide, replaced, nil
}

// checkEdits refuses if someone has edited a file that the write may have replaced before.
// Whether that file now fits the old tree or the new one, only they can tell.
func (w *transaction) checkEdits() error {
	for i, e := range w.Files {
		now := w.digest(e.Path)
		neverReplaced := e.New == absent || w.exists(w.staged(i, newSide))
		if now == e.Old || now == e.New || neverReplaced {
			continue
		}
		restore := "delete the file"
		if e.Old != absent {
			restore = "restore the file from version control or from " + w.abs(w.staged(i, oldSide))
		}
		return refuse(finding.CodeInterruptedWrite, w.abs(e.Path), "the file was edited in the middle of a write, which tfmod can now neither finish nor undo",
			"save your edit elsewhere, "+restore+", and run `tfmod recover`")
	}
	return nil
}
