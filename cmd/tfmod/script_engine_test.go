package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
	"github.com/rogpeppe/go-internal/testscript"
)

// engineIn takes -chdir DIR off the arguments, initialises that root, and returns a way to run $ENGINE there.
func engineIn(ts *testscript.TestScript, args []string) (run func(...string), rest []string) {
	dir := "."
	if len(args) >= 2 && args[0] == "-chdir" {
		dir, args = args[1], args[2:]
	}
	run = func(args ...string) {
		ts.Check(ts.Exec(tool(ts, ts.Getenv("ENGINE")), append([]string{"-chdir=" + dir}, args...)...))
	}
	if _, err := os.Stat(filepath.Join(ts.MkAbs(dir), ".terraform")); err != nil {
		run("init", "-no-color")
	}
	return run, args
}

func applyCommand(ts *testscript.TestScript, args []string) {
	run, flags := engineIn(ts, args)
	run(append([]string{"apply", "-no-color", "-auto-approve"}, flags...)...)
}

var planCounts = []string{"moves", "create", "update", "delete", "replace", "outputs"}

// planCommand holds a real plan to the stated counts. Every other count must be zero.
func planCommand(ts *testscript.TestScript, args []string) {
	run, args := engineIn(ts, args)
	saved := filepath.Join(ts.Getenv("TMPDIR"), "plan")
	want, command := map[string]int{}, []string{"plan", "-no-color", "-out=" + saved}
	for _, arg := range args {
		name, value, _ := strings.Cut(arg, "=")
		n, err := strconv.Atoi(value)
		switch {
		case strings.HasPrefix(arg, "-"):
			command = append(command, arg)
		case err != nil || !slices.Contains(planCounts, name):
			ts.Fatalf("usage: plan [-chdir DIR] [-FLAG=VALUE] [COUNT=N], with the counts %v", planCounts)
		case n != 0:
			want[name] = n
		}
	}
	run(command...)
	run("show", "-json", saved)
	var plan tfjson.Plan
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &plan))
	if got, what := tally(&plan); !maps.Equal(got, want) {
		ts.Fatalf("the plan has %v, want %v:\n%s", got, want, strings.Join(what, "\n"))
	}
}

func tally(plan *tfjson.Plan) (counts map[string]int, what []string) {
	counts = map[string]int{}
	add := func(kind, address string) {
		counts[kind]++
		what = append(what, fmt.Sprintf("%s: %s", kind, address))
	}
	for _, change := range plan.ResourceChanges {
		if change.Mode != tfjson.ManagedResourceMode {
			continue
		}
		if change.PreviousAddress != "" {
			add("moves", change.Address)
		}
		switch actions := change.Change.Actions; {
		case actions.Replace():
			add("replace", change.Address)
		case !actions.NoOp():
			add(string(actions[0]), change.Address)
		}
	}
	for name, change := range plan.OutputChanges {
		if !change.Actions.NoOp() {
			add("outputs", name)
		}
	}
	return counts, what
}
