package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfmod/tfmod/internal/addr"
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
	if t.mirror, err = newMirror(filepath.Join(t.scratch, "tree"), t.top, installed, folders, w.Units.Dirs()); err != nil {
		return engine.FileError(t.scratch, err)
	}
	w.Scratch, w.Dir, w.Copied = t.scratch, t.mirror.path(t.root.Dir), t.mirror.path
	w.DataDir, w.DownloadDir = filepath.Join(w.Dir, ".terraform"), filepath.Join(t.scratch, "terragrunt")
	for i, flag := range w.Variables { // The rewrite may add pins to a var file.
		if file, isFile := strings.CutPrefix(flag, "-var-file="); isFile && paths.Exists(t.mirror.path(file)) {
			w.Variables[i] = "-var-file=" + t.mirror.path(file)
		}
	}
	if err := w.WriteSnapshots(t.env.State); err != nil {
		return err
	}
	if w.State, err = t.stateText(); err != nil || t.root.Terragrunt { // That initialises by itself.
		return err
	}
	return w.Init(ctx, engine.InitOptions{Reuse: engine.Installation{Dir: t.root.Dir, DataDir: installed}})
}

// stateText is the state that tfmod read, as UTF-8.
func (t *trial) stateText() ([]byte, error) {
	source, err := t.env.OpenState()
	if err != nil {
		return nil, err
	}
	defer func() { _ = source.Close() }() // It was only read.
	text, err := io.ReadAll(transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, engine.FileError(t.env.Environment.State, err)
	}
	var form struct {
		FormatVersion string `json:"format_version"`
	}
	if bytes.Contains(text, []byte(`"format_version"`)) && json.Unmarshal(text, &form) == nil && form.FormatVersion != "" {
		return nil, t.refuse("an engine cannot plan from the output of `show -json`", "to verify, pass the output of `state pull`")
	}
	return text, nil
}

func (t *trial) plan(ctx context.Context) (*tfjson.Plan, error) {
	return t.workdir.Plan(ctx, filepath.Join(t.scratch, "plan"))
}

func sawState(plan *tfjson.Plan) bool {
	return len(plan.ResourceDrift) > 0 || slices.ContainsFunc(plan.ResourceChanges, func(c *tfjson.ResourceChange) bool { return c.Change != nil && c.Change.Before != nil })
}

func hasManagedObjects(s *state.State) bool {
	return slices.ContainsFunc(s.Resources, func(r *state.Resource) bool { return r.Block.Mode == addr.Managed })
}
