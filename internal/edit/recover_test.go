package edit

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfmod/tfmod/internal/finding"
)

// wantRecovery demands a whole tree with nothing left over, and an outcome that says which tree.
func wantRecovery(t *testing.T, top string) (outcome string) {
	t.Helper()
	wantSafe(t, top)
	left := snapshot(t, top)
	interrupted := Interrupted(top)
	wantTree(t, top, left)
	outcome, err := recoverAll(top, func(_, _ string) error { wantSafe(t, top); return nil })
	must(t, err)
	if interrupted != (outcome != "") {
		t.Fatalf("Interrupted was %v, but the outcome is %q", interrupted, outcome)
	}
	if strings.HasPrefix(outcome, "finished") {
		wantTree(t, top, newTree)
	} else {
		wantTree(t, top, oldTree)
	}
	return outcome
}

// TestMain doubles as the run that is killed.
func TestMain(m *testing.M) {
	if top := os.Getenv("TFMOD_TEST_KILL_IN"); top != "" {
		left, _ := strconv.Atoi(os.Getenv("TFMOD_TEST_KILL_AFTER"))
		err := migrate(top, func(_, _ string) error {
			if left--; left < 0 {
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				time.Sleep(time.Minute)
			}
			return nil
		})
		if err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

func TestKillAtEveryStep(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	outcomes := map[string]bool{}
	for step := 0; ; step++ {
		top := makeTree(t, oldTree)
		run := exec.Command(self)
		run.Env = append(os.Environ(), "TFMOD_TEST_KILL_IN="+top, "TFMOD_TEST_KILL_AFTER="+strconv.Itoa(step))
		out, err := run.CombinedOutput()
		if len(out) > 0 && err != nil {
			t.Fatalf("step %d: %s", step, out)
		}
		if err == nil {
			wantTree(t, top, newTree)
			break
		}
		verb, _, _ := strings.Cut(wantRecovery(t, top), " ")
		outcomes[verb] = true
	}
	if !outcomes["finished"] || !outcomes["undid"] {
		t.Errorf("the outcomes were only %v", outcomes)
	}
}

func removeMatching(t *testing.T, top, pattern string) {
	t.Helper()
	for name := range snapshot(t, top) {
		if matches, _ := filepath.Match(pattern, filepath.Base(name)); matches {
			must(t, os.Remove(filepath.Join(top, name)))
		}
	}
}

func TestRecoveryCanBeInterruptedToo(t *testing.T) {
	t.Parallel()
	half := snapshot(t, halfWritten(t))
	for lost, want := range map[string]files{"nothing": newTree, "*-1.new": oldTree} {
		for last := 0; ; last++ {
			top, step := makeTree(t, half), 0
			removeMatching(t, top, lost)
			_, err := recoverAll(top, func(_, _ string) error {
				if step++; step > last {
					return errors.New("dead")
				}
				return nil
			})
			if err != nil {
				wantRecovery(t, top)
			}
			wantTree(t, top, want)
			if err == nil {
				break
			}
		}
	}
}

func TestRecoverFindsAWriteFromAboveAndBelow(t *testing.T) {
	half := files{"other/main.tf": ""}
	for name, text := range snapshot(t, halfWritten(t)) {
		half["repo/"+name] = text
	}
	half["repo/apart/main.tf"] = ""
	for dir, touched := range map[string]bool{".": true, "repo": true, "repo/modules": true, "repo/quiet": true, "repo/apart": false, "other": false} {
		dir := filepath.Join(makeTree(t, half), dir)
		interrupted := Interrupted(dir)
		outcome, err := Recover(dir)
		if interrupted != touched || strings.HasPrefix(outcome, "finished") != touched || err != nil || Interrupted(dir) {
			t.Errorf("%s: %v, %q, %v", dir, interrupted, outcome, err)
		}
	}
}

func TestWriteRefusesAfterAnInterruptedOne(t *testing.T) {
	top := halfWritten(t)
	left := snapshot(t, top)
	for _, from := range []string{top, filepath.Join(top, "quiet")} {
		wantCode(t, Write(from, nil, []Change{{Path: filepath.Join(top, "quiet/x.tf"), New: []byte("x")}}), finding.CodeInterruptedWrite)
		wantTree(t, top, left)
	}
}

func TestRecoverAfterSomeoneIntervened(t *testing.T) {
	mine := "# mine\n"
	for name, c := range map[string]struct {
		put    files
		remove string
		want   files // Nil if recovery has to refuse.
	}{
		"markers deleted":              {remove: MarkerName, want: newTree},
		"replaced file restored":       {put: oldTree, want: oldTree},
		"waiting file created by hand": {put: files{"prod/moved.tf": mine}, want: with(oldTree, files{"prod/moved.tf": mine})},
		"replaced file edited":         {put: files{"modules/m/main.tf": mine}},
		"edited and markers deleted":   {put: files{"modules/m/main.tf": mine}, remove: MarkerName},
		"copies deleted":               {remove: stagedPrefix + "*"},
		"journal deleted":              {remove: journalName},
	} {
		t.Run(name, func(t *testing.T) {
			top := halfWritten(t)
			put(t, top, c.put)
			removeMatching(t, top, c.remove)
			left := snapshot(t, top)
			if !Interrupted(top) {
				t.Error("Interrupted is false")
			}
			if _, err := Recover(top); c.want == nil {
				wantCode(t, err, finding.CodeInterruptedWrite)
				wantTree(t, top, left)
			} else {
				must(t, err)
				wantTree(t, top, c.want)
			}
		})
	}
}

func TestRecoverDropsAJournalThatIsCutOff(t *testing.T) {
	text := snapshot(t, halfWritten(t))[journalName]
	for _, length := range []int{0, 1, len(text) / 2, len(text) - 2} {
		wantRecovery(t, makeTree(t, with(oldTree, files{journalName: text[:length]})))
	}
}

// plantedJournal would have recovery create one file and delete another, since a third is already new.
func plantedJournal(t *testing.T, create, remove string, adjust func(*journal)) files {
	t.Helper()
	x := digestOf([]byte("x"))
	j := &journal{Version: 1, ID: "0123456789abcdef", Guarded: []string{".", path.Dir(create), path.Dir(remove)},
		Files: []entry{{Path: create, New: x}, {Path: remove, Old: x}, {Path: "done", New: x}}}
	planted := files{"top/done": "x", "top/kept": "x", "top/.git/config": "x", "outside/kept": "x", path.Join("top", j.staged(0, newSide)): "x"}
	if adjust != nil {
		adjust(j)
	}
	text, err := json.Marshal(j)
	must(t, err)
	planted["top/"+journalName] = string(text)
	return planted
}

func TestRecoverDistrustsTheJournal(t *testing.T) {
	sound := makeTree(t, plantedJournal(t, "new", "kept", nil))
	if outcome, err := Recover(sound); !strings.HasPrefix(outcome, "finished") || err != nil {
		t.Fatalf("the sound journal that the others vary: %q, %v", outcome, err)
	}
	for name, planted := range map[string]files{
		"create outside": plantedJournal(t, "../outside/new", "kept", nil),
		"delete outside": plantedJournal(t, "new", "../outside/kept", nil),
		"absolute":       plantedJournal(t, "new", filepath.ToSlash(filepath.Join(sound, "outside/kept")), nil),
		"git hook":       plantedJournal(t, ".git/hooks/pre-commit", "kept", nil),
		"git config":     plantedJournal(t, "new", ".Git./config", nil),
		"itself":         plantedJournal(t, "new", journalName, nil),
		"guard outside":  plantedJournal(t, "new", "kept", func(j *journal) { j.Guarded = append(j.Guarded, "../outside") }),
		"folder outside": plantedJournal(t, "new", "kept", func(j *journal) { j.Created = []string{"../outside"} }),
		"path in the id": plantedJournal(t, "new", "kept", func(j *journal) { j.ID = "/../../outside/aaaaaaaa" }),
		"newer version":  plantedJournal(t, "new", "kept", func(j *journal) { j.Version = 2 }),
		"not JSON":       {"top/" + journalName: "hello"},
		"a folder":       {"top/" + journalName + "/x": ""},
	} {
		t.Run(name, func(t *testing.T) {
			parent := makeTree(t, planted)
			_, err := Recover(filepath.Join(parent, "top"))
			wantCode(t, err, finding.CodeInvalidJournal)
			wantTree(t, parent, planted)
		})
	}
}

func TestRecoverKeepsAnEditOfAWholeTree(t *testing.T) {
	mine := files{"modules/m/main.tf": "# mine\n"}
	for diesAt, want := range map[string]files{"mkdir scripts": oldTree, "remove " + journalName: newTree} {
		top := makeTree(t, oldTree)
		var left files
		must(t, migrate(top, func(operation, name string) error {
			if operation+" "+name == diesAt {
				left = snapshot(t, top)
			}
			return nil
		}))
		top = makeTree(t, with(left, mine))
		if outcome, err := Recover(top); outcome == "" || err != nil {
			t.Fatalf("%s: %q, %v", diesAt, outcome, err)
		}
		wantTree(t, top, with(want, mine))
	}
}
