// Package baseline takes out of a scan the findings that a git revision already has.
package baseline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/transform"
)

// Baseline is a commit of the repository that holds some folders.
type Baseline struct {
	git              *git.Repository
	revision, commit string
	dirs             []string // From the top of the repository.
}

// Open finds the revision.
func Open(ctx context.Context, revision string, dirs []string) (*Baseline, error) {
	b, top := &Baseline{revision: revision}, ""
	for _, given := range dirs {
		dir, err := filepath.Abs(given)
		if err == nil {
			dir, err = filepath.EvalSymlinks(dir)
		}
		if err != nil {
			return nil, &finding.Reason{Code: finding.CodeNotAFolder, Cause: "there is no folder " + given, Remedy: "check the path"}
		}
		own := git.Top(dir)
		if top = cmp.Or(top, own); own == "" {
			return nil, &finding.Reason{Code: finding.CodeNotGit, Cause: "--since needs git, and this folder is in no repository", Remedy: "leave out --since", At: finding.Location{File: dir}}
		} else if own != top {
			return nil, &finding.Reason{Code: finding.CodeUsage, Cause: "--since takes the folders of one git repository, and this is in another", Remedy: "scan each by itself", At: finding.Location{File: dir}}
		}
		b.dirs = append(b.dirs, relative(top, dir))
	}
	var err error
	if b.git, err = git.Open(ctx, top); err != nil {
		return nil, err
	}
	if _, err := b.git.Run(ctx, "rev-parse", "--git-dir"); err != nil {
		return nil, err // Such as a repository that git does not trust, in which no revision would be found.
	}
	if b.commit = b.git.Resolve(ctx, revision+"^{commit}"); b.commit == "" || strings.HasPrefix(b.commit, "^") {
		return nil, &finding.Reason{
			Code: finding.CodeUsage, Cause: fmt.Sprintf("--since: the repository has no commit %q", revision),
			Remedy: "check the name, or fetch it: a checkout in CI often has one commit, and a branch only as origin/NAME",
		}
	}
	return b, nil
}

// identity stays the same when a finding's lines shift, or its block is edited or goes to another file of its module.
type identity struct{ module, rule, address string }

// Subtract drops the findings of a scan that the revision has too, and counts them. What failed or was not read stays.
func (b *Baseline) Subtract(ctx context.Context, result *transform.Result) (dropped int, err error) {
	if len(result.Blocks)+len(result.Hazards) == 0 {
		return 0, nil
	}
	err = engine.InScratch(func(scratch string) error {
		if scratch, err = filepath.EvalSymlinks(scratch); err == nil {
			dropped, err = b.subtract(ctx, result, scratch)
		}
		return err
	})
	return dropped, err
}

func (b *Baseline) subtract(ctx context.Context, result *transform.Result, scratch string) (dropped int, err error) {
	renamed, err := b.renamed(ctx, filepath.Join(scratch, "git"))
	if err != nil {
		return 0, err
	}
	formerName := func(at finding.Location) string {
		name := relative(b.git.Dir, at.File)
		return cmp.Or(renamed[name], name)
	}
	var files []string
	for _, block := range result.Blocks {
		files = append(files, formerName(block.At))
	}
	for _, h := range result.Hazards {
		files = append(files, formerName(h.At))
	}
	scratch = filepath.Join(scratch, "tree")
	old, err := b.scan(ctx, scratch, files)
	if err != nil {
		return 0, err
	}
	known := map[identity]bool{}
	for _, block := range old.Blocks {
		if block.Status != transform.Pool {
			known[identity{filepath.Dir(relative(scratch, block.At.File)), "", block.Address}] = true
		}
	}
	for _, h := range old.Hazards {
		known[identity{filepath.Dir(relative(scratch, h.At.File)), h.Rule, h.Address}] = true
	}
	had := func(at finding.Location, rule, address string) bool {
		name := formerName(at)
		// Where the revision could not be scanned, only a file that has not changed is sure to hold nothing new.
		return known[identity{filepath.Dir(name), rule, address}] || len(old.Errors) > 0 && sameContent(at.File, filepath.Join(scratch, name))
	}
	before := len(result.Blocks) + len(result.Hazards)
	result.Blocks = slices.DeleteFunc(result.Blocks, func(block transform.Block) bool {
		return (block.Status == transform.Migrated || block.Status == transform.Left) && had(block.At, "", block.Address)
	})
	result.Hazards = slices.DeleteFunc(result.Hazards, func(h transform.Hazard) bool { return had(h.At, h.Rule, h.Address) })
	if len(old.Errors) > 0 && len(result.Blocks)+len(result.Hazards) > 0 {
		result.Notes = append(result.Notes, finding.Note{Text: fmt.Sprintf(
			"%s does not load at %s, so a finding in a file that has changed since may be an old one", relative(scratch, old.Errors[0].At.File), b.revision)})
	}
	return before - len(result.Blocks) - len(result.Hazards), nil
}

// scan covers the folders that were asked for. If one of the files lay elsewhere, it covers
// the whole repository, since the callers of a module decide what is found in it.
func (b *Baseline) scan(ctx context.Context, scratch string, files []string) (*transform.Result, error) {
	if err := export(ctx, b.git, b.commit, scratch); err != nil {
		return nil, err
	}
	elsewhere := func(name string) bool {
		return !slices.ContainsFunc(b.dirs, func(dir string) bool { return filepath.IsLocal(relative(dir, name)) })
	}
	names := slices.Clone(b.dirs)
	for _, file := range files {
		if _, err := os.Stat(filepath.Join(scratch, file)); err == nil && filepath.IsLocal(file) && elsewhere(file) {
			names = append(names, ".", filepath.Dir(file))
		}
	}
	var dirs []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if info, err := os.Stat(filepath.Join(scratch, name)); err == nil && info.IsDir() {
			dirs = append(dirs, filepath.Join(scratch, name))
		}
	}
	if len(dirs) == 0 {
		return &transform.Result{}, nil
	}
	old, err := transform.Scan(ctx, dirs...)
	if err != nil {
		return nil, err
	}
	old.Errors = slices.DeleteFunc(old.Errors, func(r *finding.Reason) bool { return r.Code == finding.CodeNoConfiguration })
	return old, nil
}

// export writes the files of a commit, and of the submodules that are checked out, through an index of its own.
func export(ctx context.Context, g *git.Repository, commit, dir string) error {
	if err := os.MkdirAll(filepath.Join(dir, ".git"), 0o777); err != nil {
		return err
	}
	g = g.With("GIT_INDEX_FILE=" + filepath.Join(dir, ".git", "index"))
	if _, err := g.Run(ctx, "read-tree", "--no-sparse-checkout", commit); err != nil {
		return err
	}
	if _, err := g.Run(ctx, "checkout-index", "--all", "--prefix="+filepath.ToSlash(dir)+"/"); err != nil {
		return err
	}
	entries, err := g.Run(ctx, "ls-files", "--stage", "-z")
	for _, entry := range git.Records(entries) {
		facts, name, _ := strings.Cut(entry, "\t")
		id, isSubmodule := strings.CutPrefix(strings.TrimSuffix(facts, " 0"), "160000 ")
		if top := filepath.Join(g.Dir, name); isSubmodule && git.Top(top) == top {
			submodule, err := git.Open(ctx, top)
			if err == nil && submodule.Resolve(ctx, id+"^{commit}") != "" {
				err = export(ctx, submodule, id, filepath.Join(dir, name))
			}
			if err != nil {
				return err
			}
		}
	}
	return err
}

func relative(top, path string) string {
	if name, err := filepath.Rel(top, path); err == nil {
		return name
	}
	return path
}

func sameContent(a, b string) bool {
	first, firstErr := os.ReadFile(a)
	second, secondErr := os.ReadFile(b)
	return firstErr == nil && secondErr == nil && bytes.Equal(first, second)
}
