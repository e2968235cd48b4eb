package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform"
)

func TestFormats(t *testing.T) {
	migration := Run{Command: "migrate", Version: "v1.2.3", Result: sample(top(t)), Written: true, Diff: "--- a/main.tf\n"}
	found := sample(top(t))
	scan := Run{Command: "scan", Version: "v1.2.3", Result: &transform.Result{Top: found.Top, Blocks: found.Blocks, Hazards: found.Hazards, Gaps: found.Gaps, Errors: found.Errors}}
	for name, got := range map[string]string{
		"migrate.txt": render(t, migration, Text), "migrate.json": render(t, migration, JSON), "migrate.md": render(t, migration, Markdown),
		"scan.txt": render(t, scan, Text), "scan.github": render(t, scan, GitHub), "scan.md": render(t, scan, Markdown),
		"commit.txt": migration.Document(found.Top).CommitMessage(),
	} {
		golden(t, name, got)
	}
}

func TestTextEndsWithTheNextStep(t *testing.T) {
	for _, c := range []struct {
		name   string
		change func(*Run)
		want   string
	}{
		{"dry run", func(*Run) {}, "run again with --write"},
		{"written", func(r *Run) { r.Written = true }, "expect moves and the destroys listed above"},
		{"no destroys", func(r *Run) { r.Written, r.Result.Destroys = true, nil }, "expect only moves"},
		{"scripts", func(r *Run) { r.Written, r.Result.Roots[0].Scripts = true, []string{"mv.sh"} }, "with its script: mv.sh"},
		{"strict", func(r *Run) { r.Withheld, r.Result.Changes = true, nil }, "--strict allows no change"},
		{"empty", func(r *Run) { r.Result = &transform.Result{} }, "Nothing to migrate"},
		{"failed", func(r *Run) { r.Result = &transform.Result{Errors: []*finding.Reason{{Cause: "no state"}}} }, "Nothing is changed"},
	} {
		run := Run{Command: "migrate", Result: sample(top(t))}
		run.Result.Errors = nil
		c.change(&run)
		if got := render(t, run, Text); !strings.Contains(got, c.want) {
			t.Errorf("%s: want %q in\n%s", c.name, c.want, got)
		}
	}
}

func TestLargeMigrationStaysShort(t *testing.T) {
	result := sample(top(t))
	result.Destroys = nil
	for i := range 5000 {
		address := fmt.Sprintf("aws_subnet.app[%d]", i)
		result.Roots[0].Moves = append(result.Roots[0].Moves, finding.Move{From: address, To: `aws_subnet.app["x"]`})
		if i != 7 && i != 9 {
			result.Destroys = append(result.Destroys, finding.Destroy{Root: result.Top, Environment: "prod", Address: address})
		}
	}
	for i := range 500 {
		result.Roots = append(result.Roots, transform.Root{Dir: fmt.Sprint("idle", i), Environments: []finding.Environment{{State: "s"}}})
	}
	result.Destroys[3].Successor = `aws_subnet.app["new"]`
	for _, format := range []Format{Text, Markdown} {
		got := render(t, Run{Command: "migrate", Result: result}, format)
		if lines := strings.Count(got, "\n"); lines > 150 {
			t.Errorf("%s has %d lines", format, lines)
		}
		for _, want := range []string{"4,998 objects", "aws_subnet.app[0..6,8,10..4999]", "prod.tfvars", "5,003 moves", "may have become a replacement"} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q:\n%s", format, want, got)
			}
		}
	}
}

func TestPathsAreRelative(t *testing.T) {
	root := filepath.VolumeName(top(t)) + string(filepath.Separator)
	base := Paths(filepath.Join(root, "home", "repo", "envs"))
	for path, want := range map[string]string{
		filepath.Join(root, "home", "repo", "envs", "a.tf"): "a.tf",
		filepath.Join(root, "home", "repo", "b.tf"):         "../b.tf",
		filepath.Join(root, "tmp", "state"):                 filepath.ToSlash(filepath.Join(root, "tmp", "state")),
		"tofu state pull":                                   "tofu state pull",
		"":                                                  "",
	} {
		if got := base.Relative(path); got != want {
			t.Errorf("%q is %q, want %q", path, got, want)
		}
	}
}

func TestFleetFormats(t *testing.T) {
	row := func(name string, run Run) Repository {
		r := run.Document(top(t)).Outcome()
		r.Name, r.Source, r.Dir = name, "https://example.com/"+name, "/out/clones/"+name
		return r
	}
	whole := sample(top(t))
	repositories := []Repository{
		row("dns", Run{Result: &transform.Result{}}),
		row("iam", Run{Result: &transform.Result{Blocks: whole.Blocks[1:]}}),
		row("legacy", Run{Result: &transform.Result{Errors: whole.Errors}}),
		row("network", Run{Written: true, Result: &transform.Result{Blocks: whole.Blocks[:1], Changes: whole.Changes, Roots: whole.Roots}}),
		row("platform", Run{Written: true, Result: whole}),
	}
	repositories[3].Branch, repositories[4].Branch = "keys", "keys"
	fleet := NewFleet("v1.2.3", CommandMigrate, repositories)
	fleet.Write, fleet.Out = true, "out"
	for name, format := range map[string]Format{"fleet.txt": Text, "fleet.md": Markdown, "fleet.json": JSON} {
		var out strings.Builder
		if err := fleet.Print(&out, format, Layout{}); err != nil {
			t.Fatal(err)
		}
		golden(t, name, out.String())
	}
}

func TestMeter(t *testing.T) {
	for bar, want := range map[bool]string{
		false: "read 2 repositories\n[1/2] a\\n: failed\n",
		true:  "\r\x1b[Kreading   [========================] 2/2 b\r\x1b[Kmigrate   [============            ] 1/2 a\\n\r\x1b[K",
	} {
		var out strings.Builder
		meter := Meter{&Terminal{W: &out}, CommandMigrate, bar}
		meter.Step(2, 2, "b", nil, false)
		meter.Step(1, 2, "a\n", &Repository{Standing: Failed}, false)
		meter.Clear()
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
