//go:build !unix

package fleet

import "os/exec"

// Without process groups, a worker stops its own children when its input ends.

func isolate(*exec.Cmd) {}

func killGroup(*exec.Cmd) {}
