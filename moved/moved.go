// Package moved finds the moved blocks for a configuration whose addresses have already changed: by
// a refactoring, by a module upgrade, or by a migration that an environment has yet to follow.
//
// It pairs each object in state with the instance whose arguments it has, and holds the moved
// blocks that are not applied yet against that pairing. It reads state and files, and writes neither.
package moved

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
)

// Options say where to look, and which form the moves take.
type Options struct {
	Inputs
	// StateMv gives a `state mv` script for each environment instead of moved blocks.
	StateMv bool
	// Reverse gives the moves that undo tfmod's own, for a revert of the migration. In a
	// root that has none any more it changes nothing: the moves come from state as usual.
	Reverse bool
	// Prune deletes tfmod's own moved blocks once every environment has applied them, and adds none.
	Prune bool
}

// Find works out the moves of every root at or below Options.Dir. A root that fails is in
// Result.Errors; the error is about the run as a whole, and is a *Reason or that of the context.
func Find(ctx context.Context, o Options) (*Result, error) {
	if o.NoState && !o.Reverse || o.Reverse && o.StateMv || o.Prune && (o.Reverse || o.StateMv) {
		return nil, contradiction(o)
	}
	p, err := project.OpenWithDownloads(ctx, o.Inputs)
	if err != nil {
		return nil, err
	}
	defer p.Close() //nolint:errcheck // What is left is only downloaded code.
	result := &Result{Top: p.Top, Gaps: p.Unread(p.Gaps(ctx))}
	var stateless []*Reason
	for _, root := range p.Roots {
		if root.Outside || root.Undeployed {
			continue
		}
		err := result.add(ctx, p, root, o)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		switch reason := reasonOf(err, root); {
		case reason == nil:
		case root.Library && reason.Code == finding.CodeNoState:
			stateless = append(stateless, reason)
		case (reason.Code == finding.CodeNoState || reason.Code == finding.CodeEmptyState) && root.ManagesNothing():
			result.Roots = append(result.Roots, Root{Dir: root.Dir})
		default:
			result.Errors = append(result.Errors, reason)
		}
	}
	if len(result.Roots)+len(result.Errors)+len(result.Gaps) == 0 {
		return nil, cmp.Or(append(stateless, &Reason{Code: finding.CodeNoRoot, Cause: "no deployed root is at or below this folder", Remedy: "run it where you plan", At: Location{File: p.Dir}})...)
	}
	for _, reason := range stateless {
		result.Notes = append(result.Notes, Note{Text: "skipped, since it has no state and looks like a module", At: reason.At})
	}
	// The units of a stack share the change to their template.
	slices.SortStableFunc(result.Changes, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	result.Changes = slices.CompactFunc(result.Changes, func(a, b Change) bool { return a.Path == b.Path && bytes.Equal(a.New, b.New) })
	if len(result.Changes) > 0 {
		if err := p.Unchanged(); err != nil {
			return nil, err
		}
	}
	result.Notes = append(result.Notes, p.Notes...)
	return result, nil
}

func contradiction(o Options) *Reason {
	if o.Prune && o.NoState {
		return &Reason{Code: finding.CodeUsage, Cause: "only state knows which moves are applied", Remedy: "leave out --no-state"}
	}
	if o.Prune {
		return &Reason{Code: finding.CodeUsage, Cause: "--prune only deletes moved blocks", Remedy: "leave out --reverse and --emit state-mv"}
	}
	if o.Reverse {
		return &Reason{Code: finding.CodeUsage, Cause: "a state mv script holds its own reverse", Remedy: "run that script with --reverse"}
	}
	return &Reason{Code: finding.CodeUsage, Cause: "only state knows the old keys of a configuration that is already re-keyed", Remedy: "leave out --no-state"}
}

func reasonOf(err error, root *project.Root) *Reason {
	if err == nil {
		return nil
	}
	located := *finding.AsReason(err)
	located.At.File = cmp.Or(located.At.File, root.Dir)
	return &located
}

func (r *Result) add(ctx context.Context, p *project.Project, root *project.Root, o Options) error {
	if root.Err != nil {
		return root.Err
	}
	if o.Prune {
		return r.prune(ctx, p, root)
	}
	if o.Reverse {
		all, err := root.Environments(ctx)
		if err != nil {
			return err
		}
		outcome, err := moves.Reverse(root, all)
		if outcome != nil {
			r.Roots = append(r.Roots, Root{Dir: root.Dir, Reversed: true, MovesFile: outcome.MovesFile, Moves: outcome.Moves})
			r.Changes = append(r.Changes, outcome.Changes...)
		}
		if outcome != nil || err != nil {
			return err
		}
	}
	environments, err := withState(ctx, root)
	if err != nil {
		return err
	}
	r.Gaps = append(r.Gaps, root.Unchecked(environments)...)
	unseen, err := root.Unseen(ctx)
	if err != nil {
		return err
	}
	repaired, err := moves.Repair(root, environments, unseen, o.StateMv)
	if err != nil {
		return err
	}
	r.record(root, environments, repaired)
	return nil
}

// withState lists the environments. One whose state is empty has nothing to move, unless it is the only one.
// One whose state seems to be that of another configuration is listed too: every block may have been renamed.
func withState(ctx context.Context, root *project.Root) ([]*project.Environment, error) {
	all, err := root.Environments(ctx)
	if err != nil {
		return nil, err
	}
	environments := slices.DeleteFunc(slices.Clone(all), func(e *project.Environment) bool { return e.State == nil && e.Foreign == nil })
	for _, e := range all {
		if e.StateErr != nil && e.Foreign == nil && (len(environments) == 0 || e.StateErr.Code != finding.CodeEmptyState) {
			return nil, e.StateErr
		}
	}
	if len(environments) == 0 {
		return nil, &Reason{Code: finding.CodeNoState, Cause: "it has no moved blocks of tfmod's to turn round, and no state was read", Remedy: "leave out --no-state"}
	}
	return environments, nil
}

func (r *Result) record(root *project.Root, environments []*project.Environment, repaired *moves.Repaired) {
	found := Root{
		Dir: root.Dir, MovesFile: repaired.MovesFile, Moves: repaired.Moves, Scripts: repaired.Scripts, StateMoves: repaired.StateMoves,
		Pending: repaired.Pending, Stale: repaired.Stale, Unresolved: repaired.Unresolved, UnknownKeys: repaired.UnknownKeys,
	}
	for _, e := range environments {
		found.Environments = append(found.Environments, e.Environment)
	}
	r.Roots, r.Changes, r.Notes = append(r.Roots, found), append(r.Changes, repaired.Changes...), append(r.Notes, repaired.Notes...)
	r.Destroys, r.Replacements = append(r.Destroys, repaired.Destroys...), append(r.Replacements, repaired.Replacements...)
	r.Errors = append(r.Errors, slices.SortedFunc(maps.Values(repaired.Objections), func(a, b *finding.Reason) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line))
	})...)
}
