package engine

import (
	"os/exec"
	"syscall"
)

// stopAbruptly keeps Ctrl-C from a command. Cancelling kills it, so that it can save nothing.
func stopAbruptly(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
