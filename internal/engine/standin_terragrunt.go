package engine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
)

const (
	terragruntName = "terragrunt"
	// nestedVariable has the fingerprint of the call that was passed on. In checkedVariable it would admit an engine call with the same arguments.
	nestedVariable = "TFMOD_STAND_IN_TERRAGRUNT"
)

// nestedTerragruntMain serves a hook or a run_cmd that calls terragrunt. Its engine calls come back to the stand-in,
// so this concerns what terragrunt writes by itself. No read needs a bootstrap, which is left out.
func nestedTerragruntMain(answers string) int {
	_ = errors.Join(os.Unsetenv("TG_BACKEND_BOOTSTRAP"), os.Setenv("TG_NO_STACK_GENERATE", "true")) // The names are valid.
	args, environ := os.Args[1:], os.Environ()
	is := func(group, command string) bool {
		return slices.Contains(args, group) && slices.Contains(args, command)
	}
	switch {
	case is("backend", "bootstrap"):
		return 0
	case is("backend", "delete") || is("backend", "migrate") || is("stack", "clean"):
		return refuseNested(answers, finding.Reason{
			Code: finding.CodeWouldWrite, Cause: "a hook or command of the unit has terragrunt delete or move a state", Remedy: "keep it to the commands that need it, or " + exportState,
		})
	}
	var b brief
	self, err := os.Executable()
	if err = errors.Join(err, readJSON(filepath.Join(answers, briefFile), &b)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	args = withFlagsInstead(args, readOnlyFlags(self, b.DownloadDir))
	dir, _ := os.Getwd() // Terragrunt says why it is not known.
	call := fingerprint(args, dir, "")
	if dropFromPath(answers); os.Getenv(nestedVariable) == call { // A wrapper takes this for the real one, and must not find it again.
		environ = os.Environ()
	}
	// A version manager may pick another one in this folder. If it fails, so will the call.
	if help, err := exec.Command(terragruntName, "--help").Output(); err == nil {
		if err := (Workdir{}).checkHelp(help); err != nil {
			return refuseNested(answers, *finding.AsReason(err))
		}
	}
	environ = append(environ, nestedVariable+"="+call)
	cmd := exec.Command(terragruntName, args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = environ, os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return cmd.ProcessState.ExitCode()
}

func refuseNested(answers string, reason finding.Reason) int {
	var b brief
	_ = readJSON(filepath.Join(answers, briefFile), &b) // Without it, nobody waits for the answer.
	reason.At = finding.Location{File: b.Dir}
	answer(filepath.Join(answers, refusalFile), reason)
	return 1
}

// The commands that take readOnlyFlags, and the groups that do not, whose own commands have such names.
var (
	runCommands   = strings.Fields("run apply destroy force-unlock import init output plan refresh show state test validate render print generate")
	otherCommands = strings.Fields("exec hcl strict")
)

// withFlagsInstead replaces the call's own flags of these names, if its command takes them.
func withFlagsInstead(args, flags []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		if !strings.HasPrefix(args[i], "-") || !slices.ContainsFunc(flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") }) {
			kept = append(kept, args[i])
		} else if !hasValue && (name == "tf-path" || name == "download-dir") {
			i++
		}
	}
	if i := slices.IndexFunc(kept, func(arg string) bool { return slices.Contains(slices.Concat(runCommands, otherCommands), arg) }); i >= 0 && slices.Contains(runCommands, kept[i]) {
		return withOwnFlags(kept, flags...)
	}
	return kept
}
