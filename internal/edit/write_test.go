package edit

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

func TestWrite(t *testing.T) {
	top := makeTree(t, oldTree)
	replaced := false
	must(t, migrate(top, func(operation, name string) error {
		wantSafe(t, top)
		if replaced && (operation == "create" || operation == "write") {
			t.Errorf("%s is staged after a file was replaced", name)
		}
		replaced = replaced || operation == "rename"
		return nil
	}))
	wantTree(t, top, newTree)
	if outcome, err := Recover(top); Interrupted(top) || outcome != "" || err != nil {
		t.Errorf("a complete write is taken for an interrupted one: %q, %v", outcome, err)
	}
}

func TestWriteTellsEmptyFromAbsent(t *testing.T) {
	before, after := files{"gone": "", "emptied": "x", "filled": ""}, files{"new": "", "emptied": "", "filled": "x"}
	top := makeTree(t, before)
	must(t, Write(top, nil, changesBetween(top, before, after)))
	wantTree(t, top, after)
}

func TestWriteRefusesAFileThatChanged(t *testing.T) {
	for _, name := range []string{"modules/m/main.tf", "prod/moved.tf", "prod/notes.txt", "quiet/main.tf"} {
		t.Run(name, func(t *testing.T) {
			edited := with(oldTree, files{name: "# mine\n"})
			top := makeTree(t, edited)
			if reason := wantCode(t, migrate(top, proceed), finding.CodeFileChanged); reason.At.File != filepath.Join(top, name) {
				t.Errorf("the error names %s", reason.At.File)
			}
			wantTree(t, top, edited)
		})
	}
}

func TestWriteUndoesItselfWhenAFileChangesMeanwhile(t *testing.T) {
	for _, name := range []string{"prod/moved.tf", "prod/notes.txt"} {
		top, mine := makeTree(t, oldTree), files{name: "# mine\n"}
		wantCode(t, migrate(top, func(operation, _ string) error {
			if operation == "rename" {
				put(t, top, mine)
			}
			return nil
		}), finding.CodeFileChanged)
		wantTree(t, top, with(oldTree, mine))
	}
}

func TestWriteRefusesAReadOnlyFileBeforeAnyStep(t *testing.T) {
	top := makeTree(t, oldTree)
	must(t, os.Chmod(filepath.Join(top, "prod/notes.txt"), 0o444))
	wantCode(t, migrate(top, func(operation, name string) error {
		t.Errorf("%s %s", operation, name)
		return nil
	}), finding.CodeReadOnly)
	wantTree(t, top, oldTree)
}

func TestWriteRefusesUnsafePaths(t *testing.T) {
	content := files{"top/a": "x", "top/.git/config": "x"}
	parent := makeTree(t, content)
	top := filepath.Join(parent, "top")
	create := func(name string) Change { return Change{Path: filepath.Join(top, name), New: []byte("x")} }
	for _, name := range []string{"../out.tf", ".git/hooks/pre-commit", "sub/.GIT/config", MarkerName, journalName, "b"} {
		wantCode(t, Write(top, nil, []Change{create("b"), create(name)}), finding.CodeUnsafePath)
	}
	wantCode(t, Write(top, []string{parent}, []Change{create("b")}), finding.CodeUnsafePath)
	wantTree(t, parent, content)
}

// A failure is tried at each step: once, for every later step that needs space, and for all later steps.
func TestFailureAtEveryStep(t *testing.T) {
	for kind, failsAgain := range map[string]func(operation string) bool{
		"once":      func(string) bool { return false },
		"full disk": func(operation string) bool { return operation != "rename" && operation != "remove" },
		"lost disk": func(string) bool { return true },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			for first := 1; ; first++ {
				top, step := makeTree(t, oldTree), 0
				err := migrate(top, func(operation, _ string) error {
					wantSafe(t, top)
					if step++; step == first || step > first && failsAgain(operation) {
						return syscall.ENOSPC
					}
					return nil
				})
				if step < first {
					must(t, err)
					return
				}
				if err == nil || !strings.Contains(err.Error(), syscall.ENOSPC.Error()) {
					t.Fatalf("step %d: got %v", first, err)
				}
				if wasWritten := maps.Equal(configuration(snapshot(t, top)), newTree); wasWritten || kind == "lost disk" && first > 1 {
					wantCode(t, err, finding.CodeInterruptedWrite)
					wantRecovery(t, top)
				} else {
					wantCode(t, err, finding.CodeWriteFailed)
					wantTree(t, top, oldTree)
				}
			}
		})
	}
}

func TestRunsAtOnceDoNotInterleave(t *testing.T) {
	version := func(n int) files {
		return files{"sub/a.tf": fmt.Sprint(n), "sub/b.tf": fmt.Sprint(n), "sub/deep/c.tf": fmt.Sprint(n)}
	}
	for round := range 10 {
		top := makeTree(t, version(-1))
		tops := []string{top, filepath.Join(top, "sub")}[:1+round%2]
		results := make([]error, 4)
		var runs sync.WaitGroup
		for n := range results {
			runs.Go(func() { results[n] = Write(tops[n%len(tops)], nil, changesBetween(top, version(-1), version(n))) })
		}
		runs.Wait()
		winner := -1
		for n, err := range results {
			reason, _ := errors.AsType[*finding.Reason](err)
			switch {
			case err == nil && winner < 0:
				winner = n
			case reason == nil || reason.Code != finding.CodeFileChanged && (len(tops) == 1 || reason.Code != finding.CodeInterruptedWrite):
				t.Fatalf("run %d: %v, of %v", n, err, results)
			}
		}
		if winner < 0 {
			t.Fatalf("no run wrote: %v", results)
		}
		wantTree(t, top, version(winner))
	}
}

func TestAWriteUnderWayIsNotRecovered(t *testing.T) {
	top := makeTree(t, oldTree)
	var others sync.WaitGroup
	must(t, migrate(top, func(operation, _ string) error {
		if operation == "rename" {
			others.Go(func() {
				if Interrupted(top) {
					t.Error("Interrupted is true")
				}
			})
			others.Go(func() {
				if outcome, err := Recover(top); outcome != "" || err != nil {
					t.Errorf("Recover: %q, %v", outcome, err)
				}
			})
			time.Sleep(2 * lockInterval)
		}
		return nil
	}))
	others.Wait()
	wantTree(t, top, newTree)
}
