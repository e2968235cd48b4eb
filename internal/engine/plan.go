package engine

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/finding"
)

// Plan plans on this machine without locking, with further flags, and saves the plan, which holds state, in file.
func (w Workdir) Plan(ctx context.Context, file string, flags ...string) (*tfjson.Plan, error) {
	if w.Terragrunt == "" && w.backend() != "local" {
		if err := w.mayOpen(ctx); err != nil {
			return nil, err
		}
	}
	limit := w.longTimeout()
	args := slices.Concat([]string{"plan", "-input=false", "-no-color", "-lock=false", "-out=" + file}, flags, w.Variables)
	if _, err := w.run(ctx, limit, args...); err != nil {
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

// badReply quotes nothing, since the reply may hold secrets.
func (w Workdir) badReply(what string) error {
	return &finding.Reason{
		Code: finding.CodeEngine, Cause: "`" + w.Name() + " " + what + "` did not print the JSON that tfmod expects",
		Remedy: "check that no wrapper or hook prints to standard output", At: finding.Location{File: w.Dir},
	}
}
