package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tfmod/tfmod/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the files that cmp expects in the fixtures")

const fixtures = "../../fixtures"

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"tfmod": main}) }

// TestFixtures runs every script below fixtures. fixtures/README.md describes their commands.
func TestFixtures(t *testing.T) {
	var dirs []string
	err := filepath.WalkDir(fixtures, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".txtar" && !slices.Contains(dirs, filepath.Dir(path)) {
			dirs = append(dirs, filepath.Dir(path))
		}
		return err
	})
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, dir := range dirs {
		name, _ := filepath.Rel(fixtures, dir)
		t.Run(filepath.ToSlash(name), func(t *testing.T) {
			t.Parallel()
			files, _ := filepath.Glob(filepath.Join(dir, "*.txtar"))
			testscript.Run(t, testscript.Params{Files: files, UpdateScripts: *update, RequireUniqueNames: true, Setup: setUp, Cmds: scriptCommands, Condition: condition})
		})
	}
}

// condition knows [judge:ENGINE], which holds if that is the release that tfmod follows.
func condition(name string) (bool, error) {
	if engine, ok := strings.CutPrefix(name, "judge:"); ok {
		return testenv.IsJudge(engine), nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	"status":     positive(statusCommand),
	"apply":      positive(applyCommand),
	"plan":       positive(planCommand),
	"cloud":      positive(cloudCommand),
	"frozen":     positive(frozenCommand),
	"hangup":     positive(hangupCommand),
	"backend":    positive(backendCommand),
	"aws":        positive(awsCommand),
	"commit":     positive(commitCommand),
	"replace":    positive(replaceCommand),
	"repeat":     positive(repeatCommand),
	"refused":    positive(refusedCommand),
	"manual":     positive(manualCommand),
	"examples":   positive(examplesCommand),
	"jq":         toolCommand("jq"),
	"pre-commit": toolCommand("pre-commit"),
	"git":        toolCommand("git"),
	"tofu":       toolCommand("tofu"),
	"terraform":  toolCommand("terraform"),
	"terragrunt": toolCommand("terragrunt"),
}

type testKey struct{}

func setUp(env *testscript.Env) error {
	env.Values[testKey{}] = env.T()
	env.Vars = slices.Concat(env.Vars, testenv.Offline(), []string{
		"ENGINE=tofu", "HOME=" + filepath.Join(env.WorkDir, ".tmp"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	})
	return nil
}

func positive(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

func tool(ts *testscript.TestScript, name string) string {
	return testenv.Tool(ts.Value(testKey{}).(testing.TB), name)
}

func toolCommand(name string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if err := ts.Exec(tool(ts, name), args...); (err != nil) != negated {
			ts.Fatalf("%s ended with: %v", name, err)
		}
	}
}

func statusCommand(ts *testscript.TestScript, args []string) {
	if len(args) < 2 {
		ts.Fatalf("usage: status N command [args]")
	}
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// commitCommand commits all of a folder but state and caches, and first makes it a repository if it is none.
func commitCommand(ts *testscript.TestScript, args []string) {
	dir, git := append(args, ".")[0], tool(ts, "git")
	ts.Check(ts.Exec(git, "-C", dir, "init", "--quiet", "--initial-branch=main"))
	info := filepath.Join(ts.MkAbs(dir), ".git", "info")
	ts.Check(os.MkdirAll(info, 0o777))
	ts.Check(os.WriteFile(filepath.Join(info, "exclude"), []byte(".terraform*\n.terragrunt-cache\n*.tfstate*\n/.tmp\n"), 0o666))
	ts.Check(ts.Exec(git, "-C", dir, "add", "--all"))
	ts.Check(ts.Exec(git, "-C", dir, "commit", "--quiet", "--allow-empty", "--message=Set up"))
}

func replaceCommand(ts *testscript.TestScript, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(text, args[1], args[2], 1)), 0o666))
}
