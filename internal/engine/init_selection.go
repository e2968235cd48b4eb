package engine

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// blockSelection puts a folder in place of the selection until init has ended with outcome. If the backend lists one workspace
// and not this one, init selects the listed one, and then creates this one all the same. The folder makes it fail instead.
// For an engine that may live on, it stays if init is cut short, and outlives its scratch folder.
func (w Workdir) blockSelection(ctx context.Context, mayLiveOn bool) (restore func(outcome error) error, err error) {
	selection := filepath.Join(w.DataDir, selectionFile)
	aside := selection + ".tfmod"
	var stays atomic.Bool
	stays.Store(mayLiveOn)
	undo, err := onAbort(func() error {
		if stays.Load() {
			return nil
		}
		if err := os.RemoveAll(selection); err != nil || !paths.Exists(aside) {
			return err
		}
		return os.Rename(aside, selection)
	}, func() error {
		_ = os.Rename(selection, aside) // If it stays, the next step fails.
		return os.Mkdir(selection, 0o700)
	})
	if err != nil {
		return nil, FileError(selection, err)
	}
	return func(outcome error) error {
		if outcome == nil || ctx.Err() == nil && finding.AsReason(outcome).Code != finding.CodeTimeout {
			stays.Store(false)
		}
		return undo()
	}, nil
}

// initAside opens the backend from a scratch folder, since no such folder may stay in the user's own.
func (w Workdir) initAside(ctx context.Context, args []string, block backendBlock) error {
	if err := w.install(ctx, slices.Clone(args)); err != nil {
		return err
	}
	names, texts := []string{StateFile, namedInitFile}, map[string][]byte{} // In the order of their times.
	err := w.withPointer(ctx, Pointer{}, func(private Workdir) error {
		private.ownsDataDir = true
		err := private.initBackend(ctx, append(args, "-upgrade=false"), block)
		for _, name := range names {
			texts[name], _ = os.ReadFile(filepath.Join(private.DataDir, name)) // Not every init leaves each.
		}
		return err
	})
	for _, name := range names {
		if err == nil && texts[name] != nil {
			if failure := os.WriteFile(filepath.Join(w.DataDir, name), texts[name], 0o600); failure != nil {
				return FileError(w.DataDir, failure)
			}
		}
	}
	return err
}
