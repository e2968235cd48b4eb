//go:build linux

package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// command is a run, with what shows that it did its work.
type command struct {
	dir    string
	args   []string
	status int
	says   string // Part of its standard error, or of the ends of its output.
	// outFlag, if set, is given a new folder for each run.
	outFlag string
}

// cost is that of a process with its children. The memory is the peak of the largest.
type cost struct{ seconds, cpu, mib float64 }

// ends keeps the start and the end of a stream. Linux counts this process's peak memory
// towards that of each child, so it must never hold much.
type ends struct{ head, tail []byte }

const keptBytes = 4096

func (e *ends) Write(p []byte) (int, error) {
	n := min(len(p), keptBytes-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	e.tail = slices.Delete(e.tail, 0, max(0, len(e.tail)-keptBytes))
	return len(p), nil
}

func (c command) measure() (cost, error) {
	var stdout, stderr ends
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, &stdout, &stderr
	if c.outFlag != "" {
		cmd.Args = append(cmd.Args, c.outFlag, "out-"+rand.Text())
	}
	// Writing back the inputs, or an earlier run's output, would take a core from this one.
	syscall.Sync()
	start := time.Now()
	if err := cmd.Run(); cmd.ProcessState == nil {
		return cost{}, err
	}
	elapsed, state := time.Since(start), cmd.ProcessState
	said := slices.Concat(stdout.head, stdout.tail, stderr.head, stderr.tail)
	if state.ExitCode() != c.status || !bytes.Contains(said, []byte(c.says)) {
		return cost{}, fmt.Errorf("%v should exit %d and say %q, but ended with %v:\n%s", c.args, c.status, c.says, state, said)
	}
	return cost{elapsed.Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024}, nil
}

// compare runs the commands in turn, so that a change in the machine's load falls on all alike.
// It gives the median times and the highest memory of each.
func compare(rounds int, commands ...command) ([]cost, error) {
	seconds, cpu, costs := make([][]float64, len(commands)), make([][]float64, len(commands)), make([]cost, len(commands))
	for range rounds {
		for i, c := range commands {
			one, err := c.measure()
			if err != nil {
				return nil, err
			}
			seconds[i], cpu[i] = append(seconds[i], one.seconds), append(cpu[i], one.cpu)
			costs[i] = cost{median(seconds[i]), median(cpu[i]), max(costs[i].mib, one.mib)}
		}
	}
	return costs, nil
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}
