package fleet

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/git"
)

func TestBranch(t *testing.T) {
	s := newTestFleet(t)
	s.repo("repos/a", "main.tf", "count\n", "README", "")
	s.write("repos/a/.terraform.lock.hcl", "")
	first := s.expect(s.branching(), "a migrated").Repositories[0]
	s.equal(s.git("repos/a", "rev-parse", "tfmod/keys"), first.Commit)
	s.equal(s.git("repos/a", "diff", "--name-only", "main", "tfmod/keys"), "main.tf\nmoved.tf")
	s.equal(s.git("repos/a", "status", "--porcelain", "--branch"), "## tfmod/keys\n?? .terraform.lock.hcl")
	s.equal(s.git("repos/a", "for-each-ref", "refs/tfmod"), "")
	description := s.read("out/repos/a/pull-request.md")

	// Again, on the branch and then from main.
	for _, branch := range []string{"tfmod/keys", "main"} {
		s.git("repos/a", "switch", "--quiet", branch)
		s.equal(s.expect(s.branching(), "a already-migrated").Repositories[0].Commit, first.Commit)
		s.equal(s.git("repos/a", "status", "--porcelain", "--branch", "--untracked-files=no"), "## "+branch)
		s.equal(s.read("out/repos/a/pull-request.md"), description)
	}
}

func TestRefusals(t *testing.T) {
	s := newTestFleet(t)
	for _, name := range []string{"edited", "in-the-way", "taken", "untracked"} {
		s.repo("repos/"+name, "main.tf", "count")
	}
	s.write("repos/edited/main.tf", "count # edited")
	s.write("repos/untracked/extra.tf", "")
	s.git("repos/taken", "branch", "tfmod/keys")
	s.git("repos/in-the-way", "branch", "tfmod")
	s.repo("repos/ignored", "main.tf", "count", ".gitignore", "main.tf")
	s.repo("repos/filtered", "main.tf", "count", ".gitattributes", "*.tf filter=crypt")
	s.write("repos/plain/main.tf", "count")
	summary := s.expect(s.branching(), "edited failed dirty", "filtered failed uncommittable", "ignored failed uncommittable",
		"in-the-way failed branch-exists", "plain failed not-git", "taken failed branch-exists", "untracked failed dirty")
	for _, r := range summary.Repositories {
		s.holds("repos/"+r.Name+"/main.tf", "count")
		s.absent("repos/" + r.Name + "/moved.tf")
		s.absent("out/repos/" + r.Name + "/pull-request.md")
	}

	s.repo("mono", "x/main.tf", "count", "y/main.tf", "count")
	s.expect(s.branching(s.path("mono/*")), "x failed shared-repository", "y failed shared-repository")
}

func TestWriteWithoutBranchCanBeRepeated(t *testing.T) {
	s := newTestFleet(t)
	s.repo("repos/a", "main.tf", "count")
	o := s.options()
	o.Write = true
	s.expect(o, "a migrated")
	s.expect(o, "a already-migrated")
	s.equal(s.git("repos/a", "status", "--porcelain", "--branch"), "## main\n M main.tf\n?? moved.tf")
}

func TestCommitHasGitsLineEnds(t *testing.T) {
	s := newTestFleet(t)
	s.repo("repos/a", "main.tf", "count\r\nx\r\n", ".gitattributes", "main.tf text eol=crlf")
	s.expect(s.branching(), "a migrated")
	s.equal(s.git("repos/a", "show", "HEAD:main.tf"), "for_each\nx")
	s.equal(s.git("repos/a", "status", "--porcelain"), "")
}

func TestInterruptedBranchIsFinished(t *testing.T) {
	for name, written := range map[string]bool{"before the write": false, "after it": true} {
		t.Run(name, func(t *testing.T) {
			s := newTestFleet(t)
			s.repo("repos/a", "main.tf", "count")
			g, err := git.Open(t.Context(), s.path("repos/a"))
			if err != nil {
				t.Fatal(err)
			}
			changes := []edit.Change{{Path: s.path("repos/a/main.tf"), Old: []byte("count"), New: []byte("for_each")}, {Path: s.path("repos/a/moved.tf"), New: []byte("moved\n")}}
			b, cut := brancher{g, "tfmod/keys"}, errors.New("cut off")
			commit, err := b.prepare(t.Context(), changes, "Migrate", "", false)
			if err != nil {
				t.Fatal(err)
			}
			err = b.land(t.Context(), commit, func() error {
				if written {
					return errors.Join(edit.Write(g.Dir, nil, changes), cut)
				}
				return cut
			})
			if !errors.Is(err, cut) {
				t.Fatal(err)
			}
			if _, err := Run(t.Context(), s.branching()); err != nil {
				t.Fatal(err)
			}
			s.equal(s.git("repos/a", "status", "--porcelain", "--branch"), "## tfmod/keys")
			s.equal(s.git("repos/a", "diff", "--name-only", "main"), "main.tf\nmoved.tf")
			s.equal(s.git("repos/a", "for-each-ref", "refs/tfmod"), "")
		})
	}
}

func TestRepositoryCannotRunCommands(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are shell scripts")
	}
	s := newTestFleet(t)
	s.repo("repos/a", "main.tf", "count", "data.bin", "x", ".gitattributes", "*.bin filter=Mark")
	for _, name := range []string{"mark", "hooks/pre-commit", "hooks/post-commit", "hooks/post-checkout", "hooks/post-index-change", "hooks/reference-transaction"} {
		name = filepath.Join("repos/a/.git", name)
		s.write(name, "#!/bin/sh\necho $0 >>'"+s.path("ran")+"'\n")
		if err := os.Chmod(s.path(name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, key := range []string{"core.fsmonitor", "filter.Mark.clean", "filter.Mark.smudge", "gpg.program", "diff.external", "core.pager"} {
		s.git("repos/a", "config", key, s.path("repos/a/.git/mark"))
	}
	s.git("repos/a", "config", "commit.gpgsign", "true")
	s.write("repos/a/data.bin", "x") // Git has to read it again.

	s.expect(s.branching(), "a migrated")
	s.absent("ran")
	s.git("repos/a", "status")
	s.holds("ran", "mark") // Plain git does run them.
}
