package engine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// Plan plans on this machine without locking, with further flags, and saves the plan, which holds state, in file.
func (w Workdir) Plan(ctx context.Context, file string, flags ...string) (*tfjson.Plan, error) {
	limit := w.longTimeout()
	if _, err := w.plan(ctx, slices.Concat([]string{"-out=" + file}, flags, w.Variables)); err != nil {
		return nil, err
	}
	output, err := w.run(ctx, limit, append(w.early("show", "-json", "-no-color"), file)...)
	if err != nil {
		return nil, err
	}
	plan := &tfjson.Plan{}
	plan.UseJSONNumber(true)
	if plan.UnmarshalJSON(document(output)) != nil {
		return nil, w.badReply("show -json")
	}
	return plan, nil
}

func (w Workdir) plan(ctx context.Context, flags []string) ([]byte, error) {
	run := func(w Workdir) ([]byte, error) {
		return w.run(ctx, w.longTimeout(), slices.Concat([]string{"plan"}, flags, []string{"-input=false", "-no-color", "-lock=false"})...)
	}
	if w.Terragrunt != "" {
		return run(w)
	}
	return w.withSnapshots(func() ([]byte, error) {
		// A local backend makes at most a folder for the workspace, which is harmless in the copy.
		if dir := ReadPointer(w.DataDir).Text("workspace_dir"); w.backend() == "local" && paths.Within(w.Scratch, paths.Resolve(w.Dir, dir)) {
			return run(w)
		}
		return w.onCopyOfState(ctx, run)
	})
}

// onCopyOfState plans on a local copy, since a plan that is interrupted writes its state back, with or without a lock.
// An encrypted state cannot be planned in the clear. There it rests on stopAbruptly.
func (w Workdir) onCopyOfState(ctx context.Context, plan func(Workdir) ([]byte, error)) ([]byte, error) {
	module, err := new(config.Loader).Module(w.Dir)
	if err != nil {
		return nil, err
	}
	if w.backend() == "local" || module.EncryptsState() || w.getenv("TF_ENCRYPTION") != "" {
		return w.open(ctx, plan)
	}
	if w.Scratch == "" || !paths.Within(w.Scratch, w.Dir) {
		return nil, w.noPlan("a plan outside tfmod's copy would write its state if it were interrupted")
	}
	output, err := w.open(ctx, func(w Workdir) ([]byte, error) { return w.run(ctx, w.readTimeout(), w.early("state", "pull")...) })
	if err != nil {
		return nil, err
	}
	w.Workspace = w.workspace()
	dataDir, err := os.MkdirTemp(w.Scratch, "plan-")
	states := filepath.Join(dataDir, "states")
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Join(states, w.Workspace), 0o700), os.WriteFile(filepath.Join(states, w.Workspace, StateFile), document(output), 0o600))
	}
	if err != nil {
		return nil, FileError(w.Scratch, err)
	}
	pointer, err := w.overrideBackend(states)
	defer func() { _ = os.Remove(filepath.Join(w.Dir, overrideFile)) }() // If it stays, the next command fails.
	if err == nil {
		w, err = w.withPointer(dataDir, pointer)
	}
	if err != nil {
		return nil, err
	}
	return plan(w)
}

// badReply quotes nothing, since the reply may hold secrets.
func (w Workdir) badReply(what string) error {
	return &finding.Reason{
		Code: finding.CodeEngine, Cause: "`" + w.Name() + " " + what + "` did not print the JSON that tfmod expects",
		Remedy: "check that no wrapper or hook prints to standard output", At: finding.Location{File: w.Dir},
	}
}
