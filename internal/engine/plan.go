package engine

import (
	"bytes"
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/finding"
)

// planMarker parts the plan from what a unit's hooks have printed.
const planMarker = "\ntfmod-plan\n"

// Plan plans against State, and saves the plan, which holds state, in file. Outside a unit, Init comes first.
func (w Workdir) Plan(ctx context.Context, file string) (*tfjson.Plan, error) {
	output, err := w.plan(ctx, slices.Concat([]string{"-out=" + file}, w.Variables))
	if err == nil && w.Terragrunt == "" { // In a unit, the stand-in has done it.
		output, err = w.show(ctx, file)
	}
	if err != nil {
		return nil, err
	}
	if _, shown, marked := bytes.Cut(output, []byte(planMarker)); marked {
		output = shown
	}
	plan := &tfjson.Plan{}
	plan.UseJSONNumber(true)
	if plan.UnmarshalJSON(document(output)) != nil {
		return nil, w.badReply("show -json")
	}
	return plan, nil
}

func (w Workdir) show(ctx context.Context, file string) ([]byte, error) {
	return w.run(ctx, w.longTimeout(), append(w.early("show", "-json", "-no-color"), file)...)
}

func (w Workdir) plan(ctx context.Context, flags []string) ([]byte, error) {
	run := func() ([]byte, error) {
		return w.run(ctx, w.longTimeout(), slices.Concat([]string{"plan"}, flags, []string{"-input=false", "-no-color", "-lock=false"})...)
	}
	switch {
	case w.Terragrunt != "":
		return run()
	case w.State == nil || !w.isOnCopy():
		return nil, w.wouldWrite("a plan of the real state would write that state if it were interrupted", "keep the hook or command that plans to apply")
	}
	text, err := w.sealedState(ctx) // State may have changed since Init.
	if err == nil {
		err = w.writeCopy(text)
	}
	if err != nil {
		return nil, err
	}
	return w.withSnapshots(ctx, run)
}

// badReply quotes nothing, since the reply may hold secrets.
func (w Workdir) badReply(what string) error {
	return &finding.Reason{
		Code: finding.CodeEngine, Cause: "`" + w.Name() + " " + what + "` did not print what tfmod expects",
		Remedy: "check that no wrapper or hook prints to standard output", At: finding.Location{File: w.Dir},
	}
}
