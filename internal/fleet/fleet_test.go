package fleet

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/report"
)

func TestDryRunWritesOnlyToOut(t *testing.T) {
	s := newTestFleet(t)
	s.repo("repos/a", "main.tf", "count\n")
	s.repo("repos/docs", "README", "")
	s.repo("repos/mixed", "x/main.tf", "count\n", "y/main.tf", "broken")
	s.expect(s.options(s.path("repos/*"), s.path("gone")), "a migrated", "docs unchanged", "gone failed not-a-folder", "mixed partial syntax")
	s.equal(s.git("repos/a", "status", "--porcelain"), "")
	s.holds("out/summary.md", "| `a` | to migrate |")
	s.holds("out/summary.json", `"partial": 1`)
	s.holds("out/repos/gone/report.txt", "no such folder")

	s.git("repos/a", "apply", s.path("out/repos/a/changes.patch"))
	s.equal(s.read("repos/a/main.tf"), "for_each\n")
	s.expect(s.options(s.path("repos/a")), "a unchanged")
	s.absent("out/repos/a/changes.patch")
}

func TestOneRepositoryCannotStopTheOthers(t *testing.T) {
	s := newTestFleet(t)
	for _, how := range []string{"hog", "overflow", "panic"} {
		s.write("repos/"+how+"/main.tf", how)
		s.write("repos/"+how+"-next/main.tf", "count")
	}
	o := s.options()
	o.Jobs, o.MaxMemory = 1, 128<<20
	s.expect(o, "hog failed memory", "hog-next migrated", "overflow failed internal", "overflow-next migrated", "panic failed internal", "panic-next migrated")
	if strings.Contains(s.read("out/summary.json"), "letmein") {
		t.Error("the value of a panic is in the summary")
	}
}

func TestTimeout(t *testing.T) {
	s := newTestFleet(t)
	s.write("repos/hang/main.tf", "hang")
	s.write("repos/slow/main.tf", "slow")
	s.write("repos/then/main.tf", "count")
	o := s.options()
	o.Timeout = 3 * time.Second
	s.expect(o, "hang failed timeout", "slow failed timeout", "then migrated")
}

func TestResume(t *testing.T) {
	s := newTestFleet(t)
	for _, name := range []string{"a", "b", "d"} {
		s.write("repos/"+name+"/main.tf", "count")
	}
	s.write("repos/c/main.tf", "slow")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o := s.options()
	o.Jobs, o.Progress = 1, func(step Step) {
		if step.Outcome != nil && step.Name == "b" {
			time.AfterFunc(50*time.Millisecond, cancel)
		}
	}
	if summary, err := Run(ctx, o); err != nil || summary.Pending != 2 || summary.Totals[report.Failed] != 0 {
		t.Fatalf("got %+v, %v", summary, err)
	}

	s.write("repos/b/main.tf", "edited since")
	s.write("repos/c/main.tf", "count")
	var resumed []string
	o.Progress = func(step Step) {
		if step.Resumed {
			resumed = append(resumed, step.Name)
		}
	}
	// The second of these follows a complete run, and so starts afresh.
	for range 2 {
		s.expect(o, "a migrated", "b unchanged", "c migrated", "d migrated")
		s.equal(strings.Join(resumed, " "), "a")
	}
}

func TestOneRunAtATime(t *testing.T) {
	s := newTestFleet(t)
	s.write("repos/a/main.tf", "count")
	held, err := openJournal(s.options().Settings, "")
	if err != nil {
		t.Fatal(err)
	}
	defer held.close()
	if _, err := Run(t.Context(), s.options()); err == nil || finding.AsReason(err).Code != "busy" {
		t.Errorf("got %v", err)
	}
}

func TestCallersAcrossRepositoriesAndShards(t *testing.T) {
	s := newTestFleet(t)
	s.repo("repos/app", "envs/prod/main.tf", `module "m" { source = "git::https://git.example.com/Acme/modules.git//vpc?ref=v1" }`+
		"\n"+`# source = "git::https://git.example.com/acme/modules.git//dns"`)
	s.repo("repos/lib", "vpc/main.tf", "count\n"+`source = "../subnet"`, "subnet/main.tf", "count", "dns/main.tf", "count")
	s.git("repos/lib", "remote", "add", "origin", "git@git.example.com:acme/modules.git")
	s.repo("repos/modules", "vpc/main.tf", "count")
	s.git("repos/modules", "remote", "add", "origin", "git@git.example.com:other/modules.git")

	o := s.options()
	o.Shard, o.Shards = 2, 2
	lib := s.expect(o, "lib migrated").Repositories[0]
	if lib.Summary.Migrated != 1 || len(lib.Left) != 2 || slices.ContainsFunc(lib.Left, func(b report.LeftBlock) bool { return b.Cause != "app/envs/prod" }) {
		t.Errorf("got %+v", lib)
	}
	o.Shard = 1
	s.expect(o, "app unchanged", "modules migrated")
	s.holds("out/summary-2-of-2.json", `"shard": "2/2"`)

	o.Shard, o.Write, o.Strict = 2, true, true
	s.expect(o, "lib left")
	s.equal(s.git("repos/lib", "status", "--porcelain"), "")
}

func TestStateFolder(t *testing.T) {
	s := newTestFleet(t)
	for _, name := range []string{"a", "b", "c"} {
		s.write("repos/"+name+"/main.tf", "options")
	}
	s.write("states/a/terraform.tfstate", "")
	s.write("states/b.tfstate", "")
	o := s.options()
	o.StateDir = s.path("states")
	s.expect(o, "a unchanged", "b unchanged", "c unchanged")
	s.holds("out/repos/a/report.txt", "state a\n")
	s.holds("out/repos/b/report.txt", "state b.tfstate\n")
	s.holds("out/repos/c/report.txt", "state .\n")
}

func TestNothingIsWrittenOutsideARepository(t *testing.T) {
	s := newTestFleet(t)
	s.write("elsewhere/main.tf", "count")
	s.write("repos/a/README", "")
	if err := os.Symlink(s.path("elsewhere/main.tf"), s.path("repos/a/main.tf")); err != nil {
		t.Skip(err)
	}
	o := s.options()
	o.Write = true
	s.expect(o, "a failed outside-repository")
	s.equal(s.read("elsewhere/main.tf"), "count")
}

func TestCloneFollowsItsOriginUntilItIsWritten(t *testing.T) {
	s := newTestFleet(t)
	s.repo("origin/net", "main.tf", "nothing")
	urls := []string{s.url("origin/net"), s.url("origin/none")}
	s.expect(s.options(urls...), "net unchanged", "none failed git")
	s.repo("origin/net", "main.tf", "count")
	s.expect(s.branching(urls[0]), "net migrated")
	s.expect(s.branching(urls[0]), "net already-migrated")
	s.equal(s.git("out/clones/net", "show", "tfmod/keys:main.tf"), "for_each")
	s.equal(s.git("origin/net", "branch", "--format=%(refname:short)"), "main")

	s.repo("other/net", "main.tf", "count")
	s.expect(s.options(s.url("other/net")), "net failed clone")
}
