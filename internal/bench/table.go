//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// figure is one row of the table.
type figure struct {
	what string
	// from gives the measurements that value is computed from.
	from         string
	value, bound float64 // A bound of 0 is none.
	unit         string
	atLeast      bool
}

func (f figure) met() bool {
	if f.atLeast || f.bound == 0 {
		return f.value >= f.bound
	}
	return f.value <= f.bound
}

func table(figures []figure) string {
	var out strings.Builder
	out.WriteString("| Work | Result | Target | Met | Measured |\n|---|---|---|---|---|\n")
	for _, f := range figures {
		relation, verdict := "≤", "yes"
		if f.atLeast {
			relation = "≥"
		}
		target := fmt.Sprintf("%s %g%s", relation, f.bound, f.unit)
		switch {
		case f.bound == 0:
			target, verdict = "none", ""
		case !f.met():
			verdict = "**no**"
		}
		fmt.Fprintf(&out, "| %s | %.3g%s | %s | %s | %s |\n", f.what, f.value, f.unit, target, verdict, f.from)
	}
	return out.String()
}

func missed(figures []figure) error {
	count := 0
	for _, f := range figures {
		if !f.met() {
			count++
		}
	}
	if count > 0 {
		return fmt.Errorf("%d of %d targets are missed", count, len(figures))
	}
	return nil
}

func machine() string {
	model := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // Without it, the architecture has to do.
	if found := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); found != nil {
		model = string(found[1])
	}
	var system unix.Sysinfo_t
	_ = unix.Sysinfo(&system) // It fails only on a bad pointer.
	text := fmt.Sprintf("Measured on Linux with %d cores of %s and %.0f GiB, %s",
		runtime.NumCPU(), model, float64(system.Totalram)*float64(system.Unit)/(1<<30), runtime.Version())
	if version, err := exec.Command("tofu", "version").Output(); err == nil {
		line, _, _ := strings.Cut(string(version), "\n")
		text += ", " + line
	}
	return text + "."
}

const (
	figuresStart = "<!-- scripts/bench -update writes from here -->\n"
	figuresEnd   = "<!-- to here -->\n"
)

func updatePage(path, figures string) error {
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), figuresStart)
	_, after, found := strings.Cut(rest, figuresEnd)
	if !found {
		return fmt.Errorf("%s lacks the lines %q and %q", path, figuresStart, figuresEnd)
	}
	return os.WriteFile(path, []byte(before+figuresStart+"\n"+figures+"\n"+figuresEnd+after), 0o666)
}
