package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// A plan that is interrupted writes its state back, with or without a lock. So no plan gets the real backend:
// in a copy of the root, an override file points the engine at a copy of the state that tfmod has read.

const (
	// overrideFile sorts last, so that its backend wins over any other.
	overrideFile    = "~tfmod_override.tf"
	backendOverride = "terraform {\n  backend \"local\" {\n    path          = %s\n    workspace_dir = %s\n  }\n}\n"
)

// copyDir holds WORKSPACE/terraform.tfstate.
func (w Workdir) copyDir() string { return filepath.Join(w.DataDir, "tfmod-states") }

// isOnCopy reports whether the data folder leads to the copy. The engines refuse any other backend than it records.
func (w Workdir) isOnCopy() bool {
	pointer := ReadPointer(w.DataDir)
	return pointer.Type == "local" && pointer.Text("workspace_dir") == w.copyDir()
}

// initOnCopy installs modules and providers, and makes State the state of the workspace.
func (w Workdir) initOnCopy(ctx context.Context, args []string) error {
	if w.Scratch == "" || !paths.Within(w.Scratch, w.Dir) || !paths.Within(w.Scratch, w.DataDir) {
		return w.noPlan("a plan outside tfmod's copy would write its state if it were interrupted")
	}
	text, err := w.sealedState(ctx)
	if err != nil {
		return err
	}
	defaultFile := filepath.Join(w.copyDir(), DefaultWorkspace, StateFile)
	if err := os.WriteFile(filepath.Join(w.Dir, overrideFile), fmt.Appendf(nil, backendOverride, addr.Quote(defaultFile), addr.Quote(w.copyDir())), 0o600); err != nil {
		return FileError(w.Dir, err)
	}
	if err := (Pointer{Type: "local"}).setText("path", defaultFile).setText("workspace_dir", w.copyDir()).write(w.DataDir); err != nil {
		return err
	}
	// Without a backend, init migrates nothing, whatever flags a wrapper adds. It reads the recorded one all the same,
	// for the providers that only the state still needs, but it cannot decrypt.
	_ = os.RemoveAll(w.copyDir()) // Terragrunt may run init again.
	if bytes.Equal(text, w.State) {
		if err := w.writeCopy(text); err != nil {
			return err
		}
	}
	if err := w.initWithoutBackend(ctx, args); err != nil {
		return err
	}
	return w.writeCopy(text)
}

func (w Workdir) writeCopy(text []byte) error {
	file := filepath.Join(w.copyDir(), w.workspace(), StateFile)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600)); err != nil {
		return FileError(w.Scratch, err)
	}
	return nil
}
