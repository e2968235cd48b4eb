package main

import (
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func hangupCommand(ts *testscript.TestScript, args []string) {
	if runtime.GOOS == "windows" {
		ts.Value(testKey{}).(testing.TB).Skip("Windows has no SIGHUP")
	}
	// The shell outlives tfmod, and passes on its status.
	const script = `file=$1; shift; tfmod "$@" & pid=$!
		until [ -e "$file" ] || ! kill -0 $pid; do sleep 0.05; done
		kill -HUP $pid; wait $pid`
	statusCommand(ts, append([]string{"1", "sh", "-c", script, "hangup"}, args...))
}
