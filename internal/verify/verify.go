// Package verify asks the real engine for a second opinion: it plans the original and the rewrite, and compares.
package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project"
)

// Rewrite is what a run would do.
type Rewrite struct {
	Changes  []edit.Change
	Destroys []finding.Destroy
	// Scripts stand in for moved blocks, by the folder of their root and the name of their environment.
	Scripts map[[2]string]Script
}

// Run verifies every environment of each deployed root that the changes touch. It works on scratch
// copies outside the tree. Progress, which may be nil, is told of each plan before it starts.
//
// An expected destroy counts as pending if the original destroys as much.
// A rewrite that does not plan is a change that it Caused;
// the error is for what keeps the comparison from being made, such as an original that does not plan.
func Run(ctx context.Context, roots []*project.Root, top string, rewrite Rewrite, progress func(string)) ([]finding.Verification, error) {
	if progress == nil {
		progress = func(string) {}
	}
	var verifications []finding.Verification
	for _, root := range roots {
		if root.Err != nil || root.Undeployed || !touches(rewrite.Changes, root) {
			continue
		}
		environments, err := root.Environments(ctx)
		if err != nil {
			return verifications, err
		}
		for _, env := range environments {
			if root.Library && env.StateErr != nil {
				continue // A published module has nothing to plan against.
			}
			t := &trial{root: root, env: env, top: top, changes: root.AsGenerated(rewrite.Changes), script: rewrite.Scripts[[2]string{root.Dir, env.Name}], progress: progress}
			verification, err := t.run(ctx, rewrite.Destroys)
			if err != nil {
				return verifications, err
			}
			verifications = append(verifications, verification)
		}
	}
	return verifications, nil
}

func touches(changes []edit.Change, root *project.Root) bool {
	folders := foldersOf(root)
	return slices.ContainsFunc(changes, func(c edit.Change) bool { return slices.Contains(folders, filepath.Dir(c.Path)) })
}

// foldersOf lists those that hold a root's own files.
func foldersOf(root *project.Root) []string {
	folders := []string{root.Dir}
	for t := range root.Tree.All() {
		if t.ReadOnly {
			continue
		}
		folders = append(folders, t.Module.Dir)
		for _, file := range t.Module.Files {
			folders = append(folders, filepath.Dir(file.Path))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// trial is the verification of one environment.
type trial struct {
	root     *project.Root
	env      *project.Environment
	top      string
	changes  []edit.Change
	script   Script
	progress func(string)

	scratch string
	mirror  *mirror
	workdir engine.Workdir
}

func (t *trial) run(ctx context.Context, expected []finding.Destroy) (v finding.Verification, err error) {
	switch {
	case t.env.StateErr != nil:
		return v, t.env.StateErr
	case t.env.State == nil:
		return v, t.refuse("a plan without state shows no move, so there is nothing to verify", "leave out either --verify or --no-state")
	}
	if t.workdir, err = t.env.Workdir(); err != nil {
		return v, err
	}
	v = finding.Verification{Root: t.root.Dir, Environment: t.env.Name, Engine: t.workdir.Name()}
	var destroys []string
	for _, d := range expected {
		if d.Root == v.Root && d.Environment == v.Environment {
			destroys = append(destroys, d.Address, d.MovedTo)
		}
	}
	err = engine.InScratch(func(scratch string) error {
		t.scratch = scratch
		return t.root.KeepUnits(func() error { return t.planBoth(ctx, &v, destroys) })
	})
	if reason, ok := errors.AsType[*finding.Reason](err); ok && reason.At.File == t.workdir.Dir {
		reason.At.File = t.root.Dir // The copy is gone.
	}
	return v, err
}

// planBoth plans in one place both times, so that path.cwd and the like are equal.
func (t *trial) planBoth(ctx context.Context, v *finding.Verification, destroys []string) error {
	t.announce("original")
	if err := t.prepare(ctx); err != nil {
		return err
	}
	original, err := t.plan(ctx)
	if err != nil {
		return err
	}
	if !sawState(original) && hasManagedObjects(t.env.State) {
		return t.refuse("the plan did not find the state that tfmod read", "export the state with `state pull` and pass it with --state")
	}
	t.announce("rewrite")
	// Without its cache, terragrunt copies the source again.
	if err := errors.Join(t.mirror.apply(t.changes), os.RemoveAll(t.workdir.DownloadDir)); err != nil {
		return engine.FileError(t.scratch, err)
	}
	if len(t.script) > 0 {
		if t.workdir.State, err = t.script.apply(t.workdir.State); err != nil {
			return t.refuse("the moves of the script cannot be made in this form of state", "pass the output of `state pull`")
		}
	}
	rewrite, err := t.plan(ctx)
	if reason, ok := errors.AsType[*finding.Reason](err); ok && reason.Code == finding.CodeEngine {
		v.Caused = []string{"error: " + reason.Cause}
		return nil
	}
	if err == nil {
		t.script.show(rewrite)
		compare(v, original, rewrite, destroys)
	}
	return err
}

func (t *trial) announce(what string) {
	name, err := filepath.Rel(t.top, t.root.Dir)
	if err != nil {
		name = t.root.Dir
	}
	t.progress(fmt.Sprintf("planning the %s of %s (%s) with %s", what, filepath.ToSlash(name), t.env.Name, t.workdir.Name()))
}

func (t *trial) refuse(cause, remedy string) error {
	return &finding.Reason{Code: finding.CodeVerify, Cause: cause, Remedy: remedy, At: finding.Location{File: t.root.Dir}}
}
