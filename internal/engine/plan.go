package engine

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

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
		return w.open(ctx, run)
	})
}

// badReply quotes nothing, since the reply may hold secrets.
func (w Workdir) badReply(what string) error {
	return &finding.Reason{
		Code: finding.CodeEngine, Cause: "`" + w.Name() + " " + what + "` did not print the JSON that tfmod expects",
		Remedy: "check that no wrapper or hook prints to standard output", At: finding.Location{File: w.Dir},
	}
}
