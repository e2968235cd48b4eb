package fleet

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/moved"
)

// revisions has, for each root by its path in the repository, the revision of each environment's state.
type revisions map[string]map[string]string

func (r revisions) add(top, dir string, environments []finding.Environment) {
	name := paths.Relative(top, dir)
	for _, e := range environments {
		if e.State == "" {
			continue
		}
		if r[name] == nil {
			r[name] = map[string]string{}
		}
		r[name][e.Name] = e.Revision
	}
}

// checkEarlierBranch reports whether the branch of an earlier run is checked out and may still be offered.
// A clone whose branch is out of date goes back to where it came from. In a user's folder that is an error.
func (j *job) checkEarlierBranch(ctx context.Context) (current bool, err error) {
	earlier := j.store.Written
	if earlier == nil || earlier.Commit == "" || j.git == nil || !j.onBranch(ctx, earlier) {
		return false, nil
	}
	why, merged := j.movedBase(ctx, earlier)
	if merged {
		return false, nil
	}
	if why == "" {
		if why, err = j.changedState(ctx); why == "" {
			return err == nil, err
		}
	}
	if j.Target.URL != "" && j.git.Resolve(ctx, "HEAD") == earlier.Commit && j.requireClean(ctx) == nil {
		return false, rewind(ctx, j.git)
	}
	return false, &finding.Reason{
		Code: finding.CodeStaleBranch, Cause: fmt.Sprintf("the branch %s is out of date: %s", earlier.Branch, why),
		Remedy: "switch to the branch that it started from, bring that up to date, and run again to make it anew",
	}
}

func (j *job) onBranch(ctx context.Context, earlier *report.Repository) bool {
	head, _ := j.git.Run(ctx, "symbolic-ref", "--quiet", "HEAD") // A detached HEAD is on no branch.
	return head == "refs/heads/"+earlier.Branch && j.git.Contains(ctx, "HEAD", earlier.Commit)
}

// baseRefs gives the commits of the branch that is checked out and of its upstream.
func baseRefs(ctx context.Context, g *git.Repository) (map[string]string, error) {
	listed, err := g.Run(ctx, "for-each-ref", "--points-at=HEAD", "--format=%(if)%(HEAD)%(then)%(refname) %(upstream)%(end)", "refs/heads/")
	refs := map[string]string{}
	for ref := range strings.FieldsSeq(listed) {
		refs[ref] = g.Resolve(ctx, ref)
	}
	return refs, err
}

// movedBase names a ref that has gained commits which the branch lacks, or finds that one has taken the branch in.
func (j *job) movedBase(ctx context.Context, earlier *report.Repository) (why string, merged bool) {
	refs := j.store.Basis.Refs
	if refs == nil {
		refs = j.likelyBase(ctx, earlier)
	}
	for _, ref := range slices.Sorted(maps.Keys(refs)) {
		switch now := j.git.Resolve(ctx, ref); {
		case now == "" || now == refs[ref]:
		case j.git.Contains(ctx, now, earlier.Commit):
			return "", true
		case !j.git.Contains(ctx, "HEAD", now):
			why = strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/") + " has moved on since it was made"
		}
	}
	return why, false
}

// likelyBase serves a record that names no base: it takes a branch that is still at the parent, or else all that have it.
func (j *job) likelyBase(ctx context.Context, earlier *report.Repository) map[string]string {
	parent := j.git.Resolve(ctx, earlier.Commit+"^")
	listed, _ := j.git.Run(ctx, "for-each-ref", "--contains="+parent, "--format=%(refname)", "refs/heads/")
	refs := map[string]string{}
	for ref := range strings.FieldsSeq(listed) {
		if j.git.Resolve(ctx, ref) == parent {
			return nil
		}
		if ref != "refs/heads/"+earlier.Branch {
			refs[ref] = parent
		}
	}
	return refs
}

// changedState says how the branch fails to fit a state that was written since. An apply of the branch leaves it fitting.
func (j *job) changedState(ctx context.Context) (why string, err error) {
	if j.NoState {
		return "", nil
	}
	recorded := j.store.Basis.Revisions
	changed, err := j.changedRoots(ctx, recorded)
	if err != nil || len(changed) == 0 && recorded != nil {
		return "", err
	}
	result, err := moved.Find(ctx, moved.Options{Inputs: j.inputs()})
	if err != nil {
		return "", err
	}
	// What the earlier run left to be done by hand, or failed on, is no news.
	reported := j.store.Basis.Command == report.CommandMoved && j.store.proposeMoved(result, false).document(false, "").Outcome().Summary.Left <= j.store.Written.Summary.Left
	destroys := 0
	for _, root := range result.Roots {
		name := paths.Relative(j.Target.Dir, root.Dir)
		if recorded != nil && !changed[name] {
			continue
		}
		delete(changed, name)
		for _, destroy := range result.Destroys {
			if destroy.Root == root.Dir {
				destroys++
			}
		}
		repairable := len(root.Moves) > 0 || slices.ContainsFunc(root.Stale, func(s moved.Stale) bool { return s.Own && !s.Reused })
		if repairable || !reported && len(root.Stale)+len(root.Unresolved) > 0 || destroys > j.store.Written.Summary.Destroys {
			return "the state of " + filepath.ToSlash(filepath.Join(j.Target.Name, name)) + " has changed since, and the moves do not fit it", nil
		}
	}
	if len(changed) > 0 && len(result.Errors) > 0 {
		return "", result.Errors[0] // What cannot be checked is not offered.
	}
	return "", nil
}

// changedRoots reads the states again. One that has no revision, as an export by `show -json`, may always have changed.
func (j *job) changedRoots(ctx context.Context, recorded revisions) (map[string]bool, error) {
	if len(recorded) == 0 {
		return nil, nil
	}
	p, err := project.Open(ctx, j.inputs())
	if err != nil {
		return nil, err
	}
	now, changed := revisions{}, map[string]bool{}
	for _, root := range p.Roots {
		if recorded[paths.Relative(j.Target.Dir, root.Dir)] == nil || root.Err != nil {
			continue
		}
		environments, err := root.Environments(ctx)
		if err != nil {
			return nil, err
		}
		for _, e := range environments {
			now.add(j.Target.Dir, root.Dir, []finding.Environment{e.Environment})
		}
	}
	for name, then := range recorded {
		if !maps.EqualFunc(then, now[name], func(a, b string) bool { return a == b && a != "" }) {
			changed[name] = true
		}
	}
	return changed, nil
}

// withEarlier is the outcome of a run that changes nothing, in a repository that an earlier run changed.
func (s *store) withEarlier(now report.Repository, onBranch bool) (outcome report.Repository, carried bool) {
	earlier := s.Written
	if earlier == nil || s.command == report.CommandScan {
		return now, false
	}
	// Away from the branch, only what is left to do shows whether the files hold its changes.
	if !onBranch && (s.Basis.Command != s.command || now.Withheld || now.Summary.Left > earlier.Summary.Left || now.Summary.Errors > earlier.Summary.Errors) {
		return now, false
	}
	outcome = now
	outcome.Written, outcome.Standing = true, report.AlreadyMigrated
	outcome.Summary.Migrated, outcome.Summary.Moves, outcome.Summary.Files = earlier.Summary.Migrated, earlier.Summary.Moves, earlier.Summary.Files
	if now.Summary.Errors > 0 {
		outcome.Standing = report.Partial
	}
	if onBranch {
		// A migration reads no state where nothing is positional any more, so it sees no destroy either.
		outcome.Summary.Destroys = max(now.Summary.Destroys, earlier.Summary.Destroys)
		outcome.Branch, outcome.Commit, outcome.Replaces = earlier.Branch, earlier.Commit, earlier.Replaces
	}
	return outcome, true
}
