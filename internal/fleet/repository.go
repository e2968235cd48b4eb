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
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/transform"
)

// job is the migration of one repository, in a worker.
type job struct {
	Settings
	request
	migrate Migrate
	store   *store
	git     *git.Repository // Set if the run writes and the folder is in git.
	notes   []finding.Note
}

func (j *job) do(ctx context.Context) (response, error) {
	s := j.store
	if s.Run == j.Run && s.Fingerprint == j.fingerprint() {
		return response{Outcome: s.Outcome, Resumed: true}, nil
	}
	if err := j.settle(ctx); err != nil {
		return response{}, err
	}
	run, err := j.plan(ctx)
	if err != nil {
		return response{}, err
	}
	switch changed := len(run.Result.Changes) > 0; {
	case changed && j.Write:
		err = j.write(ctx, run)
	case !changed && s.Written != nil && len(run.Result.Errors) == 0 && !run.Withheld:
		s.Outcome = *s.Written
		s.Outcome.Standing, s.Outcome.Summary.Destroys = report.AlreadyMigrated, len(run.Result.Destroys)
	default:
		d := s.document(run)
		s.Outcome, err = s.outcome(d), s.saveReports(d)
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
	case isDir(base):
		return "", base
	case exists(base + ".tfstate"):
		return base + ".tfstate", ""
	}
	return "", ""
}

// settle completes what an interrupted run began.
func (j *job) settle(ctx context.Context) error {
	dir := j.Target.Dir
	if !j.Write {
		if edit.Interrupted(dir) {
			return &finding.Reason{Code: finding.CodeInterruptedWrite, Cause: "an earlier write here was interrupted", Remedy: "run again with --write, or run `tfmod recover` in the repository"}
		}
		return nil
	}
	outcome, err := edit.Recover(dir)
	if err != nil {
		return err
	}
	if outcome != "" {
		j.notes = append(j.notes, finding.Note{Text: "this run first " + outcome})
	}
	top := git.Top(dir)
	switch {
	case top == "" && j.Branch != "":
		return &finding.Reason{Code: finding.CodeNotGit, Cause: "the folder is in no git repository, so it can have no branch", Remedy: "leave out --branch"}
	case top == "":
		return nil
	}
	if j.git, err = git.Open(ctx, top); err != nil || j.Branch == "" {
		return err
	}
	_, err = brancher{j.git, j.Branch}.resume(ctx)
	return err
}

func (j *job) plan(ctx context.Context) (report.Run, error) {
	if j.Empty {
		return j.store.newRun(&transform.Result{}), nil
	}
	top := cmp.Or(git.Top(j.Target.Dir), j.Target.Dir)
	options := transform.Options{
		Inputs: transform.Inputs{
			Dir: j.Target.Dir, Confined: true, Engine: j.Engine, Init: j.Init, NoEngine: j.Engine == "" && !j.Init,
			NoState: j.NoState, Undeployed: j.Undeployed, Absent: j.Absent,
		},
		Pin: j.Pin, AllowDestroy: j.AllowDestroy, StateMv: j.StateMv, Verify: j.Verify,
		Progress: func(string) {}, Callers: callersOf(top, j.Out, j.Calls),
	}
	options.State, options.StateDir = j.exportedState()
	result, err := j.migrate(ctx, options)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return report.Run{}, err
	}
	result.Notes = append(result.Notes, j.notes...)
	run := j.store.newRun(result)
	if summary := report.Summarize(result); j.Strict && summary.Left+summary.Destroys > 0 {
		run.Withheld, result.Changes = true, nil
	}
	for _, change := range result.Changes {
		if !edit.Within(top, change.Path) {
			return run, &finding.Reason{
				Code: finding.CodeOutsideRepository, Cause: "the migration would change this file, which is outside the repository",
				Remedy: "run `tfmod migrate` on this repository alone", At: finding.Location{File: change.Path},
			}
		}
	}
	var diff strings.Builder
	err = edit.Diff(&diff, result.Top, result.Changes, false)
	run.Diff = diff.String()
	return run, err
}

func (j *job) write(ctx context.Context, run report.Run) error {
	if err := j.requireClean(ctx); err != nil {
		return err
	}
	s, result := j.store, run.Result
	run.Written = true
	d := s.document(run)
	s.Outcome = s.outcome(d)
	write := func() error { return edit.Write(result.Top, run.RootDirs(), result.Changes) }
	land := write
	if j.Branch != "" {
		b := brancher{j.git, j.Branch}
		commit, done, err := b.prepare(ctx, result.Changes, d.CommitMessage())
		if err != nil {
			return err
		}
		s.Outcome.Branch, s.Outcome.Commit = j.Branch, commit
		land = func() error { return b.land(ctx, commit, write) }
		if done {
			s.Outcome.Standing, land = report.AlreadyMigrated, func() error { return nil }
		}
	}
	// Once the files are written there is nothing left to report on, so the reports go first.
	earlier := s.Written
	s.Run, s.Written = "", new(s.Outcome)
	err := cmp.Or(ctx.Err(), s.saveReports(d), s.saveRecord())
	if err == nil {
		err = land()
	}
	if err != nil && finding.AsReason(err).Code != finding.CodeGit && !edit.Interrupted(j.Target.Dir) {
		s.Written = earlier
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
