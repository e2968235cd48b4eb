// Package fleet runs a command on many repositories. The work is done in worker processes,
// so that no repository's crash, appetite or hang reaches another.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
)

// Options describe a run.
type Options struct {
	Settings
	// Arguments are folders, globs, git URLs and lists of those. Lists are always lists, and "-" is Stdin.
	Arguments, Lists []string
	Stdin            io.Reader
	// Shard counts from 1 to Shards. Zero Shards means all.
	Shard, Shards int
	Jobs          int
	// Timeout limits the work on each repository, and MaxMemory the bytes of each worker.
	Timeout   time.Duration
	MaxMemory int64
	// Worker is the command that runs Serve.
	Worker   []string
	Progress func(Step)
}

// Settings are the options that decide a repository's outcome. A run resumes only one that had the same.
type Settings struct {
	Command                                string // By default migrate.
	Version, Out, Branch, StateDir, Engine string
	Write, Strict, Init, Verify, NoState   bool
	Pin, Freeze, AllowDestroy, StateMv     bool
	Undeployed, Absent, Exclude            []string
}

// Step is the end of the survey of one repository, or of the command on it.
type Step struct {
	Done, Total int
	Name        string
	Outcome     *report.Repository // Nil during the survey.
	Resumed     bool
}

// Run works through the repositories and stores the summary. If the context ends, it returns what is done so far.
func Run(ctx context.Context, o Options) (*report.Fleet, error) {
	if err := o.resolve(ctx); err != nil {
		return nil, err
	}
	targets, notes, err := o.list()
	if err != nil {
		return nil, err
	}
	journal, err := openJournal(o.Settings, o.suffix())
	if err != nil {
		return nil, err
	}
	defer journal.close()
	workers := newPool(o, min(o.Jobs, len(targets)))
	defer workers.close()

	r := &run{Options: o, targets: targets, journal: journal, workers: workers, calls: callIndex{}}
	r.survey(ctx)
	summary := r.runCommand(ctx)
	summary.Write, summary.Out, summary.Notes = o.Write, o.Out, slices.Concat(notes, r.notes())
	if o.Shards > 0 {
		summary.Shard = fmt.Sprintf("%d/%d", o.Shard, o.Shards)
	}
	return summary, journal.finish(summary)
}

func (o *Options) resolve(ctx context.Context) error {
	// The spare workers use the cores while others wait for git or an engine.
	cores := runtime.GOMAXPROCS(0)
	o.Out, o.Jobs = absolute(o.Out), cmp.Or(o.Jobs, cores+min(cores, 2))
	o.Command = cmp.Or(o.Command, report.CommandMigrate)
	if o.Progress == nil {
		o.Progress = func(Step) {}
	}
	if o.StateDir != "" {
		if o.StateDir = absolute(o.StateDir); !paths.IsDir(o.StateDir) {
			return &finding.Reason{Code: finding.CodeUsage, Cause: "there is no such folder", Remedy: "check --state-dir", At: finding.Location{File: o.StateDir}}
		}
	}
	if o.Branch == "" {
		return nil
	}
	g, err := git.Open(ctx, "")
	if err != nil {
		return err
	}
	if _, err := g.Run(ctx, "check-ref-format", "refs/heads/"+o.Branch); err != nil || o.Branch[0] == '-' || o.Branch == "HEAD" {
		return &finding.Reason{Code: finding.CodeUsage, Cause: fmt.Sprintf("git takes no branch named %q", o.Branch), Remedy: "choose another --branch"}
	}
	return nil
}

func (o *Options) list() ([]target, []string, error) {
	l := &lister{stdin: o.Stdin, out: o.Out}
	for _, arg := range o.Arguments {
		if err := l.argument(arg, len(o.Arguments) == 1); err != nil {
			return nil, nil, err
		}
	}
	for _, list := range o.Lists {
		if err := l.file(list); err != nil {
			return nil, nil, err
		}
	}
	targets := l.finish()
	if len(targets) == 0 {
		return nil, nil, &finding.Reason{Code: finding.CodeList, Cause: "no repository is listed", Remedy: "name folders, globs or git URLs, or a file that lists them"}
	}
	// A migration would take the clones for a part of the repository around them.
	around := slices.IndexFunc(targets, func(t target) bool { return edit.Within(t.Dir, o.Out) })
	if around >= 0 && slices.ContainsFunc(targets, func(t target) bool { return t.URL != "" }) {
		return nil, nil, &finding.Reason{Code: finding.CodeUsage, Cause: "the clones would lie inside " + targets[around].Name, Remedy: "choose an --out outside the listed repositories"}
	}
	return targets, l.notes, nil
}

func (o *Options) suffix() string {
	if o.Shards == 0 {
		return ""
	}
	return fmt.Sprintf("-%d-of-%d", o.Shard, o.Shards)
}

type run struct {
	Options
	targets []target
	journal *journal
	workers *pool
	surveys []response // By target.
	calls   callIndex
}

// survey also covers the other shards' repositories for a migration, since they may be callers.
func (r *run) survey(ctx context.Context) {
	r.surveys = make([]response, len(r.targets))
	wanted := r.indexes(r.Command == report.CommandMigrate)
	done := 0
	r.workers.each(ctx, len(wanted), func(n int) request {
		return request{Target: r.targets[wanted[n]], Survey: true}
	}, func(n int, answer response) {
		r.calls.add(answer.Survey.Calls)
		answer.Survey.Calls = nil
		r.surveys[wanted[n]] = answer
		done++
		r.Progress(Step{Done: done, Total: len(wanted), Name: r.targets[wanted[n]].Name})
	})
	if r.Write {
		r.refuseSharedTrees()
	}
}

// refuseSharedTrees keeps two workers from writing, and switching branches, in one work tree.
func (r *run) refuseSharedTrees() {
	sharing := map[string][]int{}
	for i, t := range r.targets {
		if top := git.Top(t.Dir); top != "" && r.surveys[i].Error == nil {
			sharing[top] = append(sharing[top], i)
		}
	}
	for top, indexes := range sharing {
		for _, i := range indexes {
			if len(indexes) > 1 && r.targets[i].Dir != top {
				r.surveys[i].Error = &finding.Reason{
					Code: finding.CodeSharedRepository, Cause: "several listed folders are in the git repository " + top,
					Remedy: "list that repository once: tfmod finds every root in it",
				}
			}
		}
	}
}

// indexes deals the repositories, sorted by name, to the shards in turn.
func (r *run) indexes(allShards bool) []int {
	var indexes []int
	for i := range r.targets {
		if allShards || r.Shards == 0 || i%r.Shards == r.Shard-1 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (r *run) runCommand(ctx context.Context) *report.Fleet {
	own := r.indexes(false)
	outcomes := make([]report.Repository, 0, len(own))
	r.workers.each(ctx, len(own), func(n int) request {
		surveyed := r.surveys[own[n]]
		return request{
			Target: r.targets[own[n]], Run: r.journal.id, Failure: surveyed.Error,
			Empty: !surveyed.Survey.HasConfig, Calls: r.calls.reaching(surveyed.Survey.Identities),
		}
	}, func(n int, answer response) {
		t := r.targets[own[n]]
		if answer.Error != nil {
			answer.Outcome = newStore(r.Settings, t).saveFailure(answer.Error)
		}
		outcomes = append(outcomes, answer.Outcome)
		r.Progress(Step{Done: len(outcomes), Total: len(own), Name: t.Name, Outcome: &answer.Outcome, Resumed: answer.Resumed})
	})
	slices.SortFunc(outcomes, func(a, b report.Repository) int { return cmp.Compare(a.Name, b.Name) })
	summary := report.NewFleet(r.Version, r.Command, outcomes)
	summary.Pending = len(own) - len(outcomes)
	return summary
}

func (r *run) notes() []string {
	var notes []string
	for i, answer := range r.surveys {
		if t := r.targets[i]; answer.Error != nil && answer.Error.Code != finding.CodeSharedRepository && len(r.targets) > 1 && r.Command == report.CommandMigrate {
			notes = append(notes, t.Name+" could not be read, so the modules that it calls in other repositories are not known")
		}
	}
	return notes
}
