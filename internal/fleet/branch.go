package fleet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
)

// pendingRef holds the commit from before the files are written until the branch is checked out,
// so that a run which is cut off in between can be finished.
const pendingRef = "refs/tfmod/pending"

// brancher commits changes on a new branch, with git's plumbing alone.
type brancher struct {
	*git.Repository
	name string
}

func (b brancher) ref() string { return "refs/heads/" + b.name }

// branchCommit is a commit that holds the changes.
type branchCommit struct {
	id       string
	exists   bool   // The branch has it already.
	replaces string // The branch's present commit, which an earlier run made from an older commit or state.
}

// prepare makes the commit, and changes neither files, index nor any branch. A branch that exists may
// only be extended, if it is checked out, or be replaced, if it is still at an earlier run's own commit.
func (b brancher) prepare(ctx context.Context, changes []edit.Change, message, own string, extends bool) (c branchCommit, err error) {
	head := b.Resolve(ctx, "HEAD")
	if head == "" {
		return c, &finding.Reason{Code: finding.CodeGit, Cause: "the repository has no commit yet", Remedy: "commit its files first"}
	}
	tree, err := b.tree(ctx, changes)
	if err != nil {
		return c, err
	}
	switch existing := b.Resolve(ctx, b.ref()); {
	case existing == "" || extends:
	case b.Resolve(ctx, existing+"^{tree}") == tree && (existing != own || b.Contains(ctx, existing, head)):
		return branchCommit{id: existing, exists: true}, nil
	case existing == own:
		c.replaces = own
	default:
		return c, &finding.Reason{Code: finding.CodeBranchExists, Cause: fmt.Sprintf("the branch %s exists, and holds something else", b.name), Remedy: "delete it, or choose another --branch"}
	}
	// A branch named a keeps a/b from being made, and the other way round.
	branches, err := b.Run(ctx, "for-each-ref", "--format=%(refname)", "refs/heads/")
	for other := range strings.FieldsSeq(branches) {
		if strings.HasPrefix(other, b.ref()+"/") || strings.HasPrefix(b.ref(), other+"/") {
			return c, &finding.Reason{Code: finding.CodeBranchExists, Cause: fmt.Sprintf("%s is in the way of the branch %s", other, b.name), Remedy: "choose another --branch"}
		}
	}
	if err != nil {
		return c, err
	}
	c.id, err = b.identified(ctx).Feed(ctx, []byte(message), "commit-tree", "--no-gpg-sign", "-p", "HEAD", tree)
	return c, err
}

// identified falls back on the tool's own name, since a CI runner often has none.
func (b brancher) identified(ctx context.Context) *git.Repository {
	g := b.Repository
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		if _, err := b.Run(ctx, "var", "GIT_"+role+"_IDENT"); err != nil {
			g = g.With("GIT_"+role+"_NAME=tfmod", "GIT_"+role+"_EMAIL=tfmod@localhost")
		}
	}
	return g
}

// tree is the tree of HEAD with the changes, made in an index of its own.
func (b brancher) tree(ctx context.Context, changes []edit.Change) (string, error) {
	scratch, err := os.MkdirTemp("", "tfmod-index-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	g := b.With("GIT_INDEX_FILE=" + filepath.Join(scratch, "index"))
	if _, err := g.Run(ctx, "read-tree", "HEAD"); err != nil {
		return "", err
	}
	for _, change := range changes {
		if err := stage(ctx, g, change); err != nil {
			return "", err
		}
	}
	return g.Run(ctx, "write-tree")
}

func stage(ctx context.Context, g *git.Repository, change edit.Change) error {
	path, err := filepath.Rel(g.Dir, change.Path)
	if err != nil {
		return err
	}
	path = filepath.ToSlash(path)
	refuse := func(cause string) error {
		return &finding.Reason{Code: finding.CodeUncommittable, Cause: cause, Remedy: "run tfmod with --write in this repository alone, and commit by hand", At: finding.Location{File: change.Path}}
	}
	entry, err := g.Run(ctx, "ls-files", "--stage", "--", path)
	if err != nil {
		return err
	}
	mode, _, tracked := strings.Cut(entry, " ")
	switch {
	case !tracked && change.Old != nil:
		return refuse("this file would change, but git does not track it here")
	case change.New == nil:
		_, err := g.Run(ctx, "update-index", "--force-remove", "--", path)
		return err
	case !tracked && change.Executable:
		mode = "100755"
	case !tracked:
		mode = "100644"
	}
	// Without its filter, a file that git-crypt or the like protects would be committed in the clear.
	attribute, err := g.Run(ctx, "check-attr", "filter", "--", path)
	if err != nil {
		return err
	}
	if !strings.HasSuffix(attribute, ": filter: unspecified") && !strings.HasSuffix(attribute, ": filter: unset") {
		return refuse("git passes this file through a filter, and bulk runs none")
	}
	blob, err := g.Feed(ctx, change.New, "hash-object", "-w", "--stdin", "--path="+path)
	if err != nil {
		return err
	}
	_, err = g.Run(ctx, "update-index", "--add", "--cacheinfo", mode+","+blob+","+path)
	return err
}

// land writes the files, and switches to the branch.
func (b brancher) land(ctx context.Context, c branchCommit, write func() error) error {
	ctx = context.WithoutCancel(ctx)
	if c.replaces != "" {
		if _, err := b.Run(ctx, "update-ref", "-d", b.ref(), c.replaces); err != nil {
			return err
		}
	}
	if _, err := b.Run(ctx, "update-ref", pendingRef, c.id); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err // The next run finds out whether the files hold the commit.
	}
	return b.finish(ctx, c.id)
}

// finish can be repeated from any point.
func (b brancher) finish(ctx context.Context, commit string) error {
	from := b.Resolve(ctx, b.ref())
	if from != "" && from != commit {
		from = commit + "^" // Git refuses to move the branch from anywhere else.
	}
	for _, step := range [][]string{
		{"read-tree", "-i", "-m", commit + "^", commit},
		{"update-ref", b.ref(), commit, from},
		{"symbolic-ref", "-m", "tfmod bulk", "HEAD", b.ref()},
		{"update-ref", "-d", pendingRef},
	} {
		if _, err := b.Run(ctx, step...); err != nil {
			return err
		}
	}
	return nil
}

// resume finishes a run that was cut off after it wrote the files. It forgets one that was cut off before.
func (b brancher) resume(ctx context.Context) error {
	commit := b.Resolve(ctx, pendingRef)
	if commit == "" {
		return nil
	}
	if head := b.Resolve(ctx, "HEAD"); head == commit || head == b.Resolve(ctx, commit+"^") && b.filesHold(ctx, commit) {
		return b.finish(ctx, commit)
	}
	_, err := b.Run(ctx, "update-ref", "-d", pendingRef)
	return err
}

func (b brancher) filesHold(ctx context.Context, commit string) bool {
	paths, err := b.Run(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", commit+"^", commit)
	for _, path := range git.Records(paths) {
		blob, _ := b.Run(ctx, "hash-object", "--", path) // Empty for a deleted file, as is its id.
		if blob != b.Resolve(ctx, commit+":"+path) {
			return false
		}
	}
	return err == nil
}
