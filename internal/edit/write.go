package edit

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/tfmod/tfmod/internal/finding"
)

// Write makes all the changes or none. While files are replaced, a marker blocks every plan in
// their folders and in the guarded ones: the roots that they affect. All must lie within top.
// A change whose New equals its Old is not written, but its file must not have changed either.
//
// After an error the tree is as it was, unless the code is finding.CodeInterruptedWrite: then call Recover.
func Write(top string, guarded []string, changes []Change) error {
	return write(top, guarded, changes, proceed)
}

func write(top string, guarded []string, changes []Change, before func(operation, name string) error) error {
	edits := slices.DeleteFunc(slices.Clone(changes), Change.changesNothing)
	if len(edits) == 0 {
		return nil
	}
	top, err := resolve(top)
	if err != nil {
		return err
	}
	t, err := openTree(top, before)
	if err != nil {
		return err
	}
	defer t.close()
	j, err := t.plan(guarded, edits)
	if err != nil {
		return err
	}
	file, err := t.claim()
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // Synced, and by then deleted.

	w := &transaction{t, j}
	if err := w.prepare(file, edits, changes); err != nil {
		return w.abandon(nil, err)
	}
	all := make([]int, len(edits))
	for i := range all {
		all[i] = i
	}
	if err := w.turn(all, newSide); err != nil {
		return w.undo(err)
	}
	if err := w.end(newSide); err != nil {
		return unfinished(top, err)
	}
	return nil
}

// plan makes the journal, and refuses what cannot be written before anything is touched.
func (t *tree) plan(guarded []string, edits []Change) (*journal, error) {
	j := &journal{Version: journalVersion, ID: rand.Text()}
	listed := map[string]bool{}
	for _, change := range edits {
		name, err := t.writableName(change.Path)
		switch {
		case err != nil:
			return nil, err
		case isReserved(name):
			return nil, unsafePath(change.Path, "it uses that name itself")
		case listed[name]:
			return nil, unsafePath(change.Path, "it has two changes for it")
		case t.isReadOnly(name):
			return nil, readOnly(change.Path)
		}
		listed[name] = true
		j.Files = append(j.Files, entry{name, digestOf(change.Old), digestOf(change.New)})
		j.Guarded = append(j.Guarded, path.Dir(name))
		for folder := path.Dir(name); !t.exists(folder); folder = path.Dir(folder) {
			j.Created = append(j.Created, folder)
		}
	}
	for _, folder := range guarded {
		name, err := t.writableName(folder)
		if err != nil {
			return nil, err
		}
		j.Guarded = append(j.Guarded, name)
	}
	slices.Sort(j.Guarded)
	slices.Sort(j.Created)
	j.Guarded, j.Created = slices.Compact(j.Guarded), slices.Compact(j.Created)
	return j, nil
}

func (t *tree) writableName(path string) (string, error) {
	name, err := t.nameOf(path)
	if err != nil {
		return "", err
	}
	if why := t.objection(name); why != "" {
		return "", unsafePath(path, why)
	}
	return name, nil
}

// isReadOnly has to ask, since a rename replaces a read-only file all the same. The mode counts for root too.
func (t *tree) isReadOnly(name string) bool {
	if info, err := t.root.Lstat(name); err == nil && info.Mode().Perm()&0o222 == 0 {
		return true
	}
	file, err := t.openRegular(name, os.O_WRONLY)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// claim returns the journal file, empty and locked.
func (t *tree) claim() (*os.File, error) {
	name := t.abs(journalName)
	if err := t.before("create", journalName); err != nil {
		return nil, failed(name, err)
	}
	file, err := t.lock(os.O_RDWR | os.O_CREATE)
	if err != nil {
		return nil, failed(name, err)
	}
	if !isEmpty(file) {
		_ = file.Close()
		return nil, refuse(finding.CodeInterruptedWrite, name, "an earlier write was interrupted", "in "+t.top+", "+runAgain)
	}
	return file, nil
}

func isEmpty(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Size() == 0
}

// prepare does all that needs space on the disk. What follows it, an undo too, only renames and deletes.
func (w *transaction) prepare(file *os.File, edits, read []Change) error {
	if err := verify(read); err != nil {
		return err
	}
	text, err := json.MarshalIndent(w.journal, "", "  ")
	if err == nil {
		err = w.fill(file, journalName, append(text, '\n'))
	}
	if err != nil {
		return failed(w.abs(journalName), err)
	}
	w.sync([]string{"."})
	for _, folder := range w.Created {
		if err := w.mkdir(folder); err != nil && !errors.Is(err, fs.ErrExist) {
			return failed(w.abs(folder), err)
		}
	}
	for i, change := range edits {
		if err := w.stage(i, change); err != nil {
			return failed(change.Path, err)
		}
	}
	if err := w.guard(); err != nil {
		return err
	}
	return verify(read) // Staging takes time, and only the markers keep out a run with another top.
}

func verify(changes []Change) error {
	for _, change := range changes {
		content, err := os.ReadFile(change.Path)
		if errors.Is(err, fs.ErrNotExist) {
			content = nil
		} else if err != nil {
			return failed(change.Path, err)
		}
		if !sameContent(content, change.Old) {
			return changed(change.Path)
		}
	}
	return nil
}

func (w *transaction) stage(i int, change Change) error {
	mode := fs.FileMode(0o666)
	if change.Executable {
		mode = 0o777
	}
	var like fs.FileInfo
	if change.Old != nil {
		var err error
		if like, err = w.root.Lstat(w.Files[i].Path); err != nil {
			return err
		}
		mode = like.Mode()
		if err := w.create(w.staged(i, oldSide), change.Old, mode, like); err != nil {
			return err
		}
	}
	if change.New == nil {
		return nil
	}
	return w.create(w.staged(i, newSide), change.New, mode, like)
}

// undo goes back after some files were replaced.
func (w *transaction) undo(cause error) error {
	if err := w.checkEdits(); err != nil {
		return err
	}
	return w.abandon(w.filesOn(newSide), cause)
}

func (w *transaction) abandon(replaced []int, cause error) error {
	if w.turn(replaced, oldSide) != nil || w.end(oldSide) != nil {
		return unfinished(w.top, cause)
	}
	return cause
}
