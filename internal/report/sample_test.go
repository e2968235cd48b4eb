package report

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform"
)

var update = flag.Bool("update", false, "rewrite the expected reports in testdata")

// top holds the sources whose lines a scan shows.
func top(tb testing.TB) string {
	tb.Helper()
	dir, err := filepath.Abs("testdata")
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

// sample has something in every field.
func sample(dir string) *transform.Result {
	in := func(name string) string { return filepath.Join(dir, name) }
	at := func(line int) finding.Location { return finding.Location{File: in("main.tf"), Line: line, Column: 3} }
	shifting := finding.Note{Text: "cidrsubnet takes the position as a number", At: at(3)}
	return &transform.Result{
		Top: dir,
		Roots: []transform.Root{
			{
				Dir: dir, MovesFile: in("moved.tf"),
				Environments: []finding.Environment{{Name: "prod", Workspace: "live", VarFiles: []string{in("prod.tfvars")}, State: in("prod.tfstate")}},
				Moves:        []finding.Move{{From: "aws_subnet.app[0]", To: `aws_subnet.app["a"]`}, {From: "aws_subnet.app[1]", To: `aws_subnet.app["b"]`}},
			},
			{Dir: in("envs/dev"), Outside: true, Environments: []finding.Environment{{Name: "default"}}, MovesFile: in("envs/dev/moved.tf"), Moves: []finding.Move{{From: "module.net.aws_subnet.app[0]", To: `module.net.aws_subnet.app["d"]`}}},
		},
		Blocks: []transform.Block{
			{
				Address: "aws_subnet.app", Addresses: []string{"aws_subnet.app", "module.net.aws_subnet.app"}, At: at(2), Status: transform.Migrated,
				Source: "var.subnets", Key: "item.name", KeyReason: "name names the item", Moves: 2, PinHelps: true, Positional: []finding.Note{shifting},
				Stability: &transform.Stability{Before: 8, After: 1, Family: []string{"aws_subnet.app"}, Causes: []finding.Note{shifting}},
			},
			{
				Address: "aws_iam_user.ci", At: at(7), Status: transform.Left,
				Reason: &finding.Reason{Code: "duplicate-keys", Cause: "two items of " + in("prod.tfvars") + " have the same name", Remedy: "choose a key with --key", At: at(7)},
			},
			{Address: "aws_instance.old", At: at(11), Status: transform.Skipped, Reason: &finding.Reason{Code: "ignored", Cause: "goes away in May"}},
			{Address: "aws_instance.web", At: at(15), Status: transform.Pool, Reason: &finding.Reason{Code: "pool", Cause: "replicas that read var.zones in turn"}},
		},
		Changes:       []transform.Change{{Path: in("main.tf")}, {Path: in("moved.tf")}},
		Destroys:      []finding.Destroy{{Root: dir, Environment: "prod", Address: "aws_subnet.app[1]", MovedTo: `aws_subnet.app["b"]`, Successor: `aws_subnet.app["c"]`}},
		Notes:         []finding.Note{{Text: "this root is never deployed", At: finding.Location{File: in("examples")}}},
		Errors:        []*finding.Reason{{Code: "syntax", Cause: "it does not parse: Unclosed block", Remedy: "fix the file", At: finding.Location{File: in("envs/qa/main.tf"), Line: 4}}},
		Gaps:          []*finding.Reason{{Code: "submodule", Cause: "this submodule is not checked out", Remedy: "run `git submodule update --init`", At: finding.Location{File: in("vendor")}}},
		Proof:         transform.Proof{Expressions: 5, Inputs: 6},
		Hazards:       []finding.Hazard{{Rule: "module-depends-on", Address: "module.net", Cause: "depends_on defers its data sources", Remedy: "pass an input instead", At: at(19)}},
		Verifications: []finding.Verification{{Root: dir, Environment: "prod", Engine: "tofu", Moves: 2, Pending: []string{"update aws_vpc.main"}}},
	}
}

func render(tb testing.TB, run Run, format Format) string {
	tb.Helper()
	var out bytes.Buffer
	if err := run.Document(run.Result.Top).Print(&out, format, Layout{}); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(bytes.ReplaceAll(want, []byte("\r\n"), []byte("\n"))), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}
