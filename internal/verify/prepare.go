package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/state"
)

// prepare copies the root and points the engine at the copy, and at the state that tfmod read.
func (t *trial) prepare(ctx context.Context) error {
	folders := foldersOf(t.root)
	if copied := t.root.UnitSource(); copied != "" {
		folders = append(folders, copied)
	}
	w, installed := &t.workdir, t.workdir.DataDir
	for _, change := range t.changes {
		if slices.Contains(t.env.VarFiles, change.Path) {
			folders = append(folders, filepath.Dir(change.Path))
		}
	}
	var err error
	if t.mirror, err = newMirror(filepath.Join(t.scratch, "tree"), t.top, t.root.Dir, installed, folders); err != nil {
		return engine.FileError(t.scratch, err)
	}
	w.Scratch, w.Dir, w.Copied = t.scratch, t.mirror.path(t.root.Dir), t.mirror.path
	w.DataDir, w.DownloadDir = filepath.Join(w.Dir, ".terraform"), filepath.Join(t.scratch, "terragrunt")
	for i, flag := range w.Variables { // The rewrite may add pins to a var file.
		if file, isFile := strings.CutPrefix(flag, "-var-file="); isFile && edit.Within(t.mirror.from, file) && paths.Exists(t.mirror.path(file)) {
			w.Variables[i] = "-var-file=" + t.mirror.path(file)
		}
	}
	if err := w.WriteSnapshots(t.env.State); err != nil {
		return err
	}
	stateFile, err := t.copyState()
	if err != nil {
		return err
	}
	options := engine.InitOptions{Reuse: installed}
	switch {
	case t.root.Terragrunt: // It initialises by itself. Only a local backend heeds the flag.
		if stateFile != "" {
			t.planFlags = []string{"-state=" + stateFile}
		}
		return nil
	case stateFile != "":
		options.LocalStates = filepath.Join(t.scratch, "state")
	default: // No init could be sure to find the same state.
		options.NoBackend, options.Pointer = true, t.env.Pointer
	}
	return w.Init(ctx, options)
}

// copyState writes a state that came from a file as UTF-8, and returns where; "" for state in a backend.
func (t *trial) copyState() (string, error) {
	source, err := t.env.OpenState()
	if err != nil || source == nil {
		return "", err
	}
	defer func() { _ = source.Close() }() // It was only read.
	text, err := io.ReadAll(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return "", engine.FileError(t.env.Environment.State, err)
	}
	var form struct {
		FormatVersion string `json:"format_version"`
	}
	if bytes.Contains(text, []byte(`"format_version"`)) && json.Unmarshal(text, &form) == nil && form.FormatVersion != "" {
		return "", t.refuse("an engine cannot plan from the output of `show -json`", "to verify, pass the output of `state pull`")
	}
	file := filepath.Join(t.scratch, "state", t.env.Workspace, stateName)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600)); err != nil {
		return "", engine.FileError(t.scratch, err)
	}
	return file, nil
}

func (t *trial) plan(ctx context.Context) (*tfjson.Plan, error) {
	return t.workdir.Plan(ctx, filepath.Join(t.scratch, "plan"), t.planFlags...)
}

func sawState(plan *tfjson.Plan) bool {
	return len(plan.ResourceDrift) > 0 || slices.ContainsFunc(plan.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Change != nil && c.Change.Before != nil })
}

func hasManagedObjects(s *state.State) bool {
	return slices.ContainsFunc(s.Resources, func(r *state.Resource) bool { return r.Block.Mode == addr.Managed })
}
