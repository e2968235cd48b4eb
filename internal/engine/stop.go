package engine

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// A cancelled engine gets two interrupts, the second of which makes it stop its providers at once. Then it is killed.
const killDelay = 400 * time.Millisecond

func stopGently(cmd *exec.Cmd) {
	if runtime.GOOS == "windows" {
		return
	}
	cmd.Cancel = func() error {
		// Either fails only if it has ended.
		time.AfterFunc(killDelay/2, func() { _ = cmd.Process.Signal(os.Interrupt) })
		time.AfterFunc(killDelay, func() { _ = cmd.Process.Kill() })
		return cmd.Process.Signal(os.Interrupt)
	}
}

// runWithoutOrphans leaves no process of a command that is cut short. An engine that outlived its wrapper would
// go on without the files that keep it from writing. A variable marks the processes: a group of their own could
// not prompt on the terminal, and an orphan's parent tells nothing.
func runWithoutOrphans(ctx context.Context, cmd *exec.Cmd) error {
	mark := "TF_TFMOD_CALL_" + rand.Text() + "=1" // Some wrappers pass on only TF_*.
	cmd.Env = append(cmd.Env, mark)
	defer context.AfterFunc(ctx, func() {
		time.Sleep(killDelay)
		killMarked(mark)
	})()
	err := cmd.Run()
	const signalled = 128 // A shell adds it to the signal that has ended its child.
	if status := cmd.ProcessState.ExitCode(); ctx.Err() != nil || status < 0 || status > signalled {
		killMarked(mark)
	}
	return err
}

// killMarked spares the stand-ins, which end by themselves once they have restored the user's files.
func killMarked(mark string) {
	self, _ := os.Executable() // Without it there is no stand-in.
	killed := map[int32]bool{}
	for before := -1; len(killed) > before; { // One may have started another meanwhile.
		before = len(killed)
		pids, _ := process.Pids() // Each of these calls fails for a process that has ended, or is another user's.
		for _, pid := range pids {
			p := &process.Process{Pid: pid}
			if environ, _ := p.Environ(); !slices.Contains(environ, mark) {
				continue
			}
			if program, _ := p.Exe(); program != self && p.Kill() == nil {
				killed[pid] = true
			}
		}
	}
}
