package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tfmod/tfmod/internal/testenv"
)

const smallRoot = `variable "names" {
  default = ["ann", "bob", "cy"]
}

resource "terraform_data" "user" {
  count            = length(var.names)
  triggers_replace = var.names[count.index]
}
`

// BenchmarkBulk gives the ratios of dry runs: 1,000 repositories against 100, and two cores against one.
func BenchmarkBulk(b *testing.B) {
	cores := twoCores(b)
	dir, template := b.TempDir(), smallRepository(b)
	for i := range 1000 {
		if err := os.CopyFS(filepath.Join(dir, fmt.Sprintf("r%03d", i)), os.DirFS(template)); err != nil {
			b.Fatal(err)
		}
	}
	run := func(glob string, repositories int, cores []string) (time.Duration, float64) {
		cmd := exec.Command(testenv.Tool(b, "taskset"), "-c", strings.Join(cores, ","), "tfmod", "bulk", filepath.Join(dir, glob), "--out", b.TempDir())
		start := time.Now()
		out, err := cmd.Output()
		if err != nil || !strings.Contains(string(out), fmt.Sprintf(": %d to migrate", repositories)) {
			b.Fatalf("%v\n%.2000s", err, out)
		}
		return time.Since(start), float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024 // Of the largest process.
	}
	for b.Loop() {
		few, fewMiB := run("r0*", 100, cores)
		many, manyMiB := run("r*", 1000, cores)
		serial, _ := run("r*", 1000, cores[:1])
		b.ReportMetric(many.Seconds(), "s/1000")
		b.ReportMetric(many.Seconds()/few.Seconds(), "time-1000/100")
		b.ReportMetric(manyMiB/fewMiB, "memory-1000/100")
		b.ReportMetric(manyMiB, "MiB")
		b.ReportMetric(serial.Seconds()/many.Seconds(), "speedup-2-cores")
	}
}

func twoCores(b *testing.B) []string {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 {
		b.Skip("this needs two cores")
	}
	var cores []string
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, fmt.Sprint(core))
		}
	}
	return cores
}

func smallRepository(b *testing.B) string {
	dir := b.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(smallRoot), 0o666); err != nil {
		b.Fatal(err)
	}
	for _, command := range [][]string{{"git", "init", "--template="}, {"tofu", "apply", "-auto-approve"}} {
		cmd := exec.Command(testenv.Tool(b, command[0]), command[1:]...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), testenv.Offline()...)
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
	}
	return dir
}
