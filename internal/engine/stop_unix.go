//go:build !windows

package engine

import (
	"os/exec"
	"syscall"
)

// stopAbruptly keeps the terminal's signals from a command, and kills it with its providers, so that it adds no file to a folder that is being removed.
func stopAbruptly(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
