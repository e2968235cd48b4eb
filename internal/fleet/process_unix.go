//go:build unix

package fleet

import (
	"os/exec"
	"syscall"
)

// isolate gives a worker a session of its own. It then has no terminal on which ssh could
// prompt, and everything that it starts is in one process group.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func killGroup(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // Usually none is left.
