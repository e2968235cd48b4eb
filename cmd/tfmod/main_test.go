package main

import (
	"os"
	"runtime"
	"runtime/metrics"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfmod/tfmod/transform"
)

func TestTerraformSpelling(t *testing.T) {
	for typed, want := range map[string]string{
		"migrate -var-file=a -var b=c -no-color -write x": "migrate --var-file=a --var b=c --no-color --write x",
		"-no-color migrate -state - -h":                   "--no-color migrate --state - -h",
		"migrate --report -state -state=-var":             "migrate --report -state --state=-var",
		"bulk -j4 -j 4 -- -write":                         "bulk -j4 -j 4 -- -write",
	} {
		if got := strings.Join(doubleDashes(newRoot(&console{}), strings.Fields(typed)), " "); got != want {
			t.Errorf("%q became %q, want %q", typed, got, want)
		}
	}
}

func TestInputFlags(t *testing.T) {
	var got transform.Inputs
	cmd := &cobra.Command{}
	addInputFlags(cmd, &got)
	err := cmd.ParseFlags([]string{
		"--var", `a=["x,y=z"]`, "--var-file", "f", "--var", "a=", "--absent", "a,b", "--env", "dev",
		"--env", `prod:root=r,state=C:\s,workspace=w,var-file=1,var_file=2,backend-config=key=prod`,
	})
	if err != nil {
		t.Fatal(err)
	}
	want := transform.Inputs{
		Variables: []transform.Variable{{Name: "a", Value: `["x,y=z"]`}, {File: "f"}, {Name: "a"}},
		Absent:    []string{"a,b"},
		Environments: []transform.EnvironmentOptions{
			{Name: "dev"},
			{Name: "prod", Root: "r", State: `C:\s`, Workspace: "w", VarFiles: []string{"1", "2"}, BackendConfig: []string{"key=prod"}},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPanicIsAnError(t *testing.T) {
	t.Setenv("TFMOD_DEBUG", "")
	var stderr strings.Builder
	c := &console{out: &stderr, err: &stderr}
	root := newRoot(c)
	root.AddCommand(&cobra.Command{Use: "crash", Run: func(*cobra.Command, []string) { panic("letmein") }})
	status := c.execute(t.Context(), root, []string{"crash"})
	if got := stderr.String(); status != 1 || !strings.Contains(got, "internal error") || strings.Contains(got, "letmein") {
		t.Errorf("exit status %d, and %q", status, got)
	}
}

func visibleCommands(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			commands = append(commands, visibleCommands(sub)...)
		}
	}
	return commands
}

func TestEveryCommandHasExamples(t *testing.T) {
	for _, cmd := range visibleCommands(newRoot(&console{})) {
		if !strings.Contains(cmd.Example, "tfmod ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}

func TestEveryFlagIsInTheManual(t *testing.T) {
	manual := readFile(t, "../../docs/commands.md") + readFile(t, "../../docs/bulk.md")
	for _, cmd := range newRoot(&console{}).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(manual, "`--"+flag.Name+"`") && !strings.Contains(manual, "`--"+flag.Name+" ") {
				t.Errorf("docs/commands.md lacks %s --%s", cmd.Name(), flag.Name)
			}
		})
	}
}

func TestCollectorTightensAsTheHeapGrows(t *testing.T) {
	t.Setenv("GOGC", "")
	pace := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	tuneCollector(oneRunPace)
	if metrics.Read(pace); pace[0].Value.Uint64() <= 100 {
		t.Errorf("a small heap is collected at %d%%", pace[0].Value.Uint64())
	}
	held := make([]byte, 2*oneRunPace.easyHeap)
	for cycle := 0; pace[0].Value.Uint64() != tightestPercent; cycle++ {
		if cycle == 1000 {
			t.Fatalf("a large heap is collected at %d%%", pace[0].Value.Uint64())
		}
		runtime.GC()
		metrics.Read(pace)
	}
	runtime.KeepAlive(held)
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}
