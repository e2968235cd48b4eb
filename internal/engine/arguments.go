package engine

import (
	"slices"
	"strings"
)

// commandLine is an engine's arguments, with each flag in the form -name or -name=value.
type commandLine struct{ words, flags []string }

// takesValue lists the flags whose value may be the next argument.
var takesValue = []string{
	"backend-config", "from-module", "lock-timeout", "lockfile", "plugin-dir", "var", "var-file",
	"out", "state", "parallelism", "target", "exclude", "replace", "generate-config-out",
}

func parseCommandLine(args []string) (line commandLine) {
	var waiting []int // Terragrunt may put other flags between one and its value.
	for _, arg := range args {
		switch flag := strings.TrimLeft(arg, "-"); {
		case flag != arg:
			if slices.Contains(takesValue, flag) {
				waiting = append(waiting, len(line.flags))
			}
			line.flags = append(line.flags, "-"+flag)
		case len(waiting) == 0:
			line.words = append(line.words, arg)
		default:
			next := 0
			if last := len(waiting) - 1; waiting[last] == len(line.flags)-1 && line.flags[waiting[last]] != line.flags[waiting[0]] {
				next = last
			}
			line.flags[waiting[next]] += "=" + arg
			waiting = slices.Delete(waiting, next, next+1)
		}
	}
	// One that has got no value would take the next flag for it, which may be the one that keeps a command from writing.
	line.flags = slices.DeleteFunc(line.flags, func(flag string) bool { return slices.Contains(takesValue, flag[1:]) })
	return line
}

// StateFlag is the file that -state names among a plan's arguments, or "".
func StateFlag(args []string) string {
	files := append([]string{""}, parseCommandLine(args).values("state")...)
	return files[len(files)-1]
}

// command leaves out the operands, which may be secret.
func (l commandLine) command() string {
	n := 1
	if len(l.words) > 0 && slices.Contains([]string{"workspace", "state", "providers"}, l.words[0]) {
		n = 2
	}
	return strings.Join(l.words[:min(n, len(l.words))], " ")
}

// only lists the flags with these names, in their order.
func (l commandLine) only(names ...string) []string {
	return slices.DeleteFunc(slices.Clone(l.flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag[1:], "=")
		return !slices.Contains(names, name)
	})
}

func (l commandLine) values(name string) (values []string) {
	for _, flag := range l.only(name) {
		_, value, _ := strings.Cut(flag, "=")
		values = append(values, value)
	}
	return values
}
