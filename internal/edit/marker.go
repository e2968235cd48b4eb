package edit

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/tfmod/tfmod/internal/finding"
)

// Terraform quotes the line that it cannot parse, so the first line alone has to say what to do.
const markerText = `!! tfmod did not finish writing. Run "tfmod recover" in this folder. Do not delete this file.

Only some files may have been replaced, and a plan of such a tree can destroy objects.
This file is not valid Terraform on purpose: it blocks every plan until the tree is whole.
"tfmod recover", or any run with --write, finishes or undoes the write, and removes this file.

Write: `

// guard puts a marker in every folder that lacks this write's. It never replaces another's,
// so markers also keep apart two runs that have different top folders.
func (w *transaction) guard() error {
	for _, folder := range w.Guarded {
		if w.isGuarded(folder) || !w.exists(folder) {
			continue
		}
		name := path.Join(folder, MarkerName)
		err := w.create(name, []byte(markerText+w.ID+"\n"), 0o666, nil)
		if errors.Is(err, fs.ErrExist) {
			return refuse(finding.CodeInterruptedWrite, w.abs(name), "another write in this folder is under way or was interrupted", runAgain)
		} else if err != nil {
			return failed(w.abs(name), err)
		}
	}
	w.sync(w.Guarded)
	return nil
}

func (w *transaction) isGuarded(folder string) bool {
	text, found := w.readMarker(folder)
	return found && bytes.Contains(text, []byte(w.ID))
}

func (t *tree) readMarker(folder string) (text []byte, found bool) {
	file, err := t.openRegular(path.Join(folder, MarkerName), os.O_RDONLY)
	if err != nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // Only read from.
	text, err = io.ReadAll(io.LimitReader(file, 4<<10))
	return text, err == nil
}

// dropUnwrittenMarkers removes those that a run created but died before filling. They block nothing.
func (w *transaction) dropUnwrittenMarkers() error {
	for _, folder := range w.Guarded {
		if text, found := w.readMarker(folder); found && len(text) == 0 {
			if err := w.delete(path.Join(folder, MarkerName)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *transaction) unguard() error {
	for _, folder := range w.Guarded {
		if w.isGuarded(folder) {
			if err := w.delete(path.Join(folder, MarkerName)); err != nil {
				return err
			}
		}
	}
	return nil
}
