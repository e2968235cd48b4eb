package report

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
)

// Crash words a panic. Call it in the deferred function, while the stack is still there.
// A panic's value may quote a secret, so it is shown only on request.
func Crash(value any) *finding.Reason {
	cause := "tfmod met an internal error" + panicLocation()
	if err, ok := value.(runtime.Error); ok {
		cause += ": " + err.Error()
	}
	if os.Getenv("TFMOD_DEBUG") != "" {
		cause += fmt.Sprintf("\n%v\n%s", value, strings.ReplaceAll(string(debug.Stack()), "\t", "    "))
	}
	return &finding.Reason{
		Code: finding.CodeInternal, Cause: cause,
		Remedy: "this is a bug: please report it; TFMOD_DEBUG=1 shows the details, which may hold secrets",
	}
}

// panicLocation names tfmod's innermost frame below the panic.
func panicLocation() string {
	callers := make([]uintptr, 64)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for below, more := false, true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if below && (strings.HasPrefix(frame.Function, "github.com/tfmod/tfmod/") || strings.HasPrefix(frame.Function, "main.")) {
			return fmt.Sprintf(" in %s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
		below = below || frame.Function == "runtime.gopanic"
	}
	return ""
}
