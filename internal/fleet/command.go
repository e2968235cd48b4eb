package fleet

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/moved"
	"github.com/tfmod/tfmod/transform"
)

// Migrate is transform.Migrate.
type Migrate func(context.Context, transform.Options) (*transform.Result, error)

// document is the report of a command on one repository.
type document interface {
	Print(io.Writer, report.Format, report.Layout) error
	Outcome() report.Repository
	CommitMessage() string
}

// proposal is what a command would change in one repository.
type proposal struct {
	top       string
	roots     []string
	changes   []edit.Change
	revisions revisions // Of the states that the changes rest on.
	document  func(written bool, diff string) document
}

func (j *job) inputs() transform.Inputs {
	in := transform.Inputs{
		Dir: j.Target.Dir, Confined: true, Engine: j.Engine, Init: j.Init, NoEngine: j.Engine == "" && !j.Init,
		NoState: j.NoState, Undeployed: j.Undeployed, Absent: j.Absent,
	}
	in.State, in.StateDir = j.exportedState()
	return in
}

func (j *job) propose(ctx context.Context) (proposal, error) {
	switch {
	case j.Empty:
		return j.store.unchanged(nil), nil
	case j.Command == report.CommandMoved:
		return j.proposeMoves(ctx)
	case j.Command == report.CommandScan:
		result, err := transform.ScanWith(ctx, transform.ScanOptions{Dirs: []string{j.Target.Dir}, Exclude: j.Exclude, Confined: true})
		if err != nil {
			return proposal{}, err
		}
		return j.store.proposeResult(result, false), nil
	}
	top := cmp.Or(git.Top(j.Target.Dir), j.Target.Dir)
	result, err := j.migrate(ctx, transform.Options{
		Inputs: j.inputs(), Pin: j.Pin, Freeze: j.Freeze, AllowDestroy: j.AllowDestroy, StateMv: j.StateMv, Verify: j.Verify,
		Callers: callersOf(top, j.Out, j.Calls),
	})
	if err != nil {
		return proposal{}, err
	}
	result.Notes = append(result.Notes, j.notes...)
	// A missing state is an error only if no root has one. Once those that do are migrated, theirs are no longer read.
	if earlier := j.store.Written; earlier != nil && earlier.Summary.Errors == 0 && report.Summarize(result).Left <= earlier.Summary.Left {
		result.Errors = slices.DeleteFunc(result.Errors, func(r *finding.Reason) bool { return r.Code == finding.CodeNoState || r.Code == finding.CodeEmptyState })
	}
	summary := report.Summarize(result)
	withheld := j.Strict && summary.Left+summary.Destroys > 0
	if withheld {
		result.Changes = nil
	}
	return j.store.proposeResult(result, withheld), nil
}

func (j *job) proposeMoves(ctx context.Context) (proposal, error) {
	result, err := moved.Find(ctx, moved.Options{Inputs: j.inputs(), StateMv: j.StateMv})
	switch {
	case err != nil && finding.AsReason(err).Code == finding.CodeNoRoot:
		return j.store.unchanged(nil), nil
	case err != nil:
		return proposal{}, err
	}
	result.Notes = append(result.Notes, j.notes...)
	p := j.store.proposeMoved(result, false)
	if s := p.document(false, "").Outcome().Summary; j.Strict && s.Left+s.Destroys > 0 {
		result.Changes = nil
		return j.store.proposeMoved(result, true), nil
	}
	return p, nil
}

// unchanged is the proposal for a repository in which the command failed, or had nothing to read.
func (s *store) unchanged(errors []*finding.Reason) proposal {
	if s.command == report.CommandMoved {
		return s.proposeMoved(&moved.Result{Errors: errors}, false)
	}
	return s.proposeResult(&transform.Result{Errors: errors}, false)
}

func (s *store) proposeResult(result *transform.Result, withheld bool) proposal {
	p := proposal{top: cmp.Or(result.Top, s.target.Dir), changes: result.Changes, revisions: revisions{}}
	for _, root := range result.Roots {
		if p.roots = append(p.roots, root.Dir); !root.Outside {
			p.revisions.add(s.target.Dir, root.Dir, root.Environments)
		}
	}
	p.document = func(written bool, diff string) document {
		return report.Run{Command: s.command, Version: s.version, Result: result, Written: written, Withheld: withheld, Diff: diff}.Document(p.top)
	}
	return p
}

func (s *store) proposeMoved(result *moved.Result, withheld bool) proposal {
	p := proposal{top: cmp.Or(result.Top, s.target.Dir), changes: result.Changes, revisions: revisions{}}
	for _, root := range result.Roots {
		p.roots = append(p.roots, root.Dir)
		p.revisions.add(s.target.Dir, root.Dir, root.Environments)
	}
	p.document = func(written bool, diff string) document {
		return movedDocument{report.MovedRun{Version: s.version, Result: result, Written: written, Diff: diff}.Document(p.top), withheld}
	}
	return p
}

type movedDocument struct {
	*report.MovedDocument
	withheld bool
}

func (d movedDocument) Outcome() report.Repository { return d.MovedDocument.Outcome(d.withheld) }
