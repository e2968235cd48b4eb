package fleet

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/project/paths"
)

// Not ext, which runs the command in its URL, nor a helper program of any other name.
const transports = "GIT_ALLOW_PROTOCOL=file:git:http:https:ssh"

// obtain makes sure that a URL has its clone. One with no work of its own on the default branch is brought up to date.
func obtain(ctx context.Context, t target) error {
	if !paths.Exists(t.Dir) {
		return clone(ctx, t)
	}
	g, err := git.Open(ctx, t.Dir)
	if err != nil {
		return err
	}
	if !paths.Exists(filepath.Join(t.Dir, ".git")) || git.WithoutCredentials(g.Config["remote.origin.url"]) != t.source() {
		return &finding.Reason{Code: finding.CodeClone, Cause: "this folder is not a clone of " + t.source(), Remedy: "remove it, or choose another --out", At: finding.Location{File: t.Dir}}
	}
	branch, upstream := defaultBranch(g)
	was := g.Resolve(ctx, upstream)
	if _, err := g.With(transports).Run(ctx, "fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", t.URL, g.Config["remote.origin.fetch"]); err != nil {
		return err
	}
	local := g.Resolve(ctx, "refs/heads/"+branch)
	if local == g.Resolve(ctx, upstream) || local != was && g.Resolve(ctx, local+"^") != "" {
		return nil // What is fetched has no parent here, so one that has is the user's.
	}
	if dirty, err := g.Uncommitted(ctx); err != nil || len(dirty) > 0 {
		return err
	}
	return rewind(ctx, g)
}

// defaultBranch is the one branch that a clone fetches.
func defaultBranch(g *git.Repository) (name, upstream string) {
	_, upstream, _ = strings.Cut(g.Config["remote.origin.fetch"], ":")
	return strings.TrimPrefix(upstream, "refs/remotes/origin/"), upstream
}

// rewind checks out what was last fetched. The branch of an earlier run stays, to be replaced.
func rewind(ctx context.Context, g *git.Repository) error {
	branch, upstream := defaultBranch(g)
	_, err := g.Run(ctx, "checkout", "--quiet", "-B", branch, upstream, "--")
	return err
}

// clone works under another name, so that a folder with the final one is always whole.
func clone(ctx context.Context, t target) error {
	parent := filepath.Dir(t.Dir)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return err
	}
	partial, err := os.MkdirTemp(parent, ".partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(partial) }()
	g, err := git.Open(ctx, partial)
	if err != nil {
		return err
	}
	if _, err := g.With(transports).Run(ctx, "clone", "--quiet", "--depth=1", "--no-tags", "--origin=origin", "--template=", "--no-recurse-submodules", "--", t.URL, "clone"); err != nil {
		return err
	}
	made := filepath.Join(partial, "clone")
	// The output folder is often kept as an artefact, so a token must not stay in the clone.
	if url := storedURL(t.URL); url != t.URL {
		if _, err := g.Run(ctx, "config", "--file", filepath.Join(made, ".git", "config"), "remote.origin.url", url); err != nil {
			return err
		}
		if err := os.RemoveAll(filepath.Join(made, ".git", "logs")); err != nil {
			return err
		}
	}
	if err := os.Rename(made, t.Dir); err != nil && !paths.IsDir(t.Dir) { // Another shard may have been first.
		return err
	}
	return nil
}

// storedURL keeps the user of an SSH address, which is no secret and is needed to push.
func storedURL(url string) string {
	if strings.HasPrefix(url, "http") {
		return git.WithoutCredentials(url)
	}
	return url
}
