package edit

import "slices"

// transaction is a write whose journal is on disk and locked.
type transaction struct {
	*tree
	*journal
}

// filesOn lists the files that have their content of one side.
func (w *transaction) filesOn(s side) (files []int) {
	for i, e := range w.Files {
		if w.digest(e.Path) == e.on(s) {
			files = append(files, i)
		}
	}
	return files
}

// canTurn reports whether the staged copies that take these files to a side are intact.
func (w *transaction) canTurn(files []int, to side) bool {
	return !slices.ContainsFunc(files, func(i int) bool {
		want := w.Files[i].on(to)
		return want != absent && w.digest(w.staged(i, to)) != want
	})
}

// turn takes files from one side to the other. The markers must be in place.
func (w *transaction) turn(files []int, to side) error {
	defer w.sync(w.Guarded)
	for _, i := range files {
		e := w.Files[i]
		var err error
		switch {
		case w.digest(e.Path) != e.on(to.opposite()):
			err = changed(w.abs(e.Path))
		case e.on(to) == absent:
			err = w.remove(e.Path)
		default:
			err = w.rename(w.staged(i, to), e.Path)
		}
		if err != nil {
			return failed(w.abs(e.Path), err)
		}
	}
	return nil
}

// end removes every trace of a write that has left the whole tree on one side. The journal goes last.
func (w *transaction) end(on side) error {
	if err := w.unguard(); err != nil {
		return err
	}
	for i := range w.Files {
		for _, s := range []side{oldSide, newSide} {
			if err := w.delete(w.staged(i, s)); err != nil {
				return err
			}
		}
	}
	if on == oldSide {
		for _, folder := range slices.Backward(w.Created) {
			if info, err := w.root.Lstat(folder); err == nil && info.IsDir() {
				_ = w.remove(folder) // It stays if someone has put a file in it.
			}
		}
	}
	w.sync(w.Guarded)
	return w.delete(journalName)
}

func (t *tree) delete(name string) error { return failed(t.abs(name), t.remove(name)) }
