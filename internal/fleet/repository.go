package fleet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
)

// job is the work on one repository, in a worker.
type job struct {
	Settings
	request
	migrate Migrate
	store   *store
	git     *git.Repository // Set if the folder is in git, and this run or an earlier one writes.
	notes   []finding.Note
}

func (j *job) do(ctx context.Context) (response, error) {
	s := j.store
	if err := j.finishInterrupted(ctx); err != nil {
		return response{}, err
	}
	onBranch, err := j.checkEarlierBranch(ctx)
	if err != nil {
		return response{}, err
	}
	if s.Run == j.Run && (onBranch || s.Outcome.Commit == "") && s.Fingerprint == j.fingerprint() {
		return response{Outcome: s.Outcome, Resumed: true}, nil
	}
	p, err := j.propose(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return response{}, err
	}
	diff, err := j.diff(p)
	switch {
	case err != nil:
	case diff != "" && j.Write:
		err = j.write(ctx, p, diff, onBranch)
	default:
		err = s.saveUnwritten(p.document(false, diff), diff, onBranch)
	}
	if err != nil {
		return response{}, err
	}
	s.Run, s.Fingerprint = j.Run, j.fingerprint()
	if s.Outcome.Summary.Errors > 0 {
		s.Run = ""
	}
	return response{Outcome: s.Outcome}, s.saveRecord()
}

// fingerprint changes with the files that the outcome rests on, and with the callers.
func (j *job) fingerprint() string {
	hash := sha256.New()
	fmt.Fprintln(hash, slices.SortedFunc(slices.Values(j.Calls), func(a, b call) int {
		return cmp.Or(cmp.Compare(a.Caller, b.Caller), cmp.Compare(a.Folder, b.Folder), cmp.Compare(a.Repository, b.Repository))
	}))
	state, stateDir := j.exportedState()
	for _, dir := range []string{j.Target.Dir, state, stateDir} {
		walkFiles(dir, j.Out, func(path string, _ fs.DirEntry) {
			if info, err := os.Stat(path); err == nil {
				fmt.Fprintln(hash, path, info.Size(), info.ModTime().UnixNano())
			}
		})
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// exportedState finds NAME/, which mirrors the repository, or else NAME.tfstate.
func (j *job) exportedState() (file, dir string) {
	base := filepath.Join(j.StateDir, j.Target.Name)
	switch {
	case j.StateDir == "":
	case paths.IsDir(base):
		return "", base
	case paths.Exists(base + ".tfstate"):
		return base + ".tfstate", ""
	}
	return "", ""
}

// finishInterrupted completes what an interrupted run began, and opens git if there is a use for it.
func (j *job) finishInterrupted(ctx context.Context) (err error) {
	dir := j.Target.Dir
	if !j.Write && edit.Interrupted(dir) {
		return &finding.Reason{Code: finding.CodeInterruptedWrite, Cause: "an earlier write here was interrupted", Remedy: "run again with --write, or run `tfmod recover` in the repository"}
	}
	if j.Write {
		outcome, err := edit.Recover(dir)
		if err != nil {
			return err
		}
		if outcome != "" {
			j.notes = append(j.notes, finding.Note{Text: "this run first " + outcome})
		}
	}
	top := git.Top(dir)
	switch {
	case top == "" && j.Branch != "":
		return &finding.Reason{Code: finding.CodeNotGit, Cause: "the folder is in no git repository, so it can have no branch", Remedy: "leave out --branch"}
	case top == "" || !j.Write && (j.store.Written == nil || j.Command == report.CommandScan):
		return nil
	}
	if j.git, err = git.Open(ctx, top); err != nil || j.Branch == "" {
		return err
	}
	return brancher{j.git, j.Branch}.resume(ctx)
}

func (j *job) diff(p proposal) (string, error) {
	top := cmp.Or(git.Top(j.Target.Dir), j.Target.Dir)
	for _, change := range p.changes {
		if !edit.Within(top, change.Path) {
			return "", &finding.Reason{
				Code: finding.CodeOutsideRepository, Cause: "this file would change, but is outside the repository",
				Remedy: "run `tfmod " + j.Command + "` on this repository alone", At: finding.Location{File: change.Path},
			}
		}
	}
	var diff strings.Builder
	err := edit.Diff(&diff, p.top, p.changes, false)
	return diff.String(), err
}

func (j *job) write(ctx context.Context, p proposal, diff string, onBranch bool) error {
	if err := j.requireClean(ctx); err != nil {
		return err
	}
	s, d := j.store, p.document(true, diff)
	description, err := render(d, report.Markdown)
	if err != nil {
		return err
	}
	outcome, made := s.outcome(d), basis{Command: j.Command, Revisions: p.revisions, Patch: diff, Description: description}
	land := func() error { return edit.Write(p.top, p.roots, p.changes) }
	if j.Branch != "" {
		b, write := brancher{j.git, j.Branch}, land
		extends := onBranch && s.Written.Branch == j.Branch
		c, err := b.prepare(ctx, p.changes, d.CommitMessage(), s.ownCommit(j.Branch), extends)
		if err != nil {
			return err
		}
		outcome.Branch, outcome.Commit, outcome.Replaces = j.Branch, c.id, c.replaces
		land = func() error { return b.land(ctx, c, write) }
		if c.exists {
			land = func() error { return nil }
			if outcome.Standing == report.Migrated {
				outcome.Standing = report.AlreadyMigrated
			}
		}
		if extends {
			s.extend(&outcome, &made)
		} else if made.Refs, err = baseRefs(ctx, j.git); err != nil {
			return err
		}
	}
	// Once the files are written there is nothing left to report on, so the reports go first.
	earlier := s.record
	s.Run, s.Outcome, s.Written, s.Basis = "", outcome, &outcome, made
	err = cmp.Or(ctx.Err(), s.saveReports(d), s.saveChanges(made.Patch, made.Description), s.saveRecord())
	if err == nil {
		err = land()
	}
	if err != nil && finding.AsReason(err).Code != finding.CodeGit && !edit.Interrupted(j.Target.Dir) {
		s.Written, s.Basis = earlier.Written, earlier.Basis
		_ = s.saveRecord() // The first error is the one to report.
	}
	return err
}

func (j *job) requireClean(ctx context.Context) error {
	if j.git == nil {
		return nil
	}
	dirty, err := j.git.Uncommitted(ctx)
	dirty = slices.DeleteFunc(dirty, func(path string) bool { return edit.Within(j.Out, filepath.Join(j.git.Dir, path)) })
	if err != nil || len(dirty) == 0 {
		return err
	}
	return &finding.Reason{
		Code: finding.CodeDirty, Cause: fmt.Sprintf("the tree is dirty: it has uncommitted changes in %s, such as %s", report.Count(len(dirty), "file"), dirty[0]),
		Remedy: "commit or stash them, and run again",
	}
}
