package variables

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tfmod/tfmod/internal/project/paths"
)

// Variable is a var file, or else one value in the form that -var takes.
type Variable struct {
	File, Name, Value string
}

// Getenv looks a name up in an environment, in which a later entry wins.
func Getenv(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// FromEnvironment lists the TF_VAR_ variables.
func FromEnvironment(environ []string) []Variable {
	var found []Variable
	for _, entry := range environ {
		if rest, ok := strings.CutPrefix(entry, "TF_VAR_"); ok {
			name, value, _ := strings.Cut(rest, "=")
			found = append(found, Variable{Name: name, Value: value})
		}
	}
	return found
}

// FromCLIArgs lists what TF_CLI_ARGS_plan and TF_CLI_ARGS give to a plan in dir. The engines put them in that order.
func FromCLIArgs(dir string, getenv func(name string) string) []Variable {
	// The process environment speaks to every root, but a relative path in it fits only some.
	return slices.DeleteFunc(ParseArguments(dir, CLIArgs(getenv)), func(v Variable) bool { return v.File != "" && !paths.Exists(v.File) })
}

// CLIArgs lists the arguments that the environment adds to a plan.
func CLIArgs(getenv func(name string) string) []string {
	return slices.Concat(SplitWords(getenv("TF_CLI_ARGS_plan")), SplitWords(getenv("TF_CLI_ARGS")))
}

// ParseArguments picks -var and -var-file from a command line.
func ParseArguments(dir string, words []string) []Variable {
	var arguments []Variable
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(strings.TrimPrefix(words[i], "-"), "=")
		if flag = strings.TrimPrefix(flag, "-"); flag != "var" && flag != "var-file" {
			continue
		}
		if !joined && i+1 < len(words) {
			i++
			value = words[i]
		}
		if name, text, ok := strings.Cut(value, "="); flag == "var" && ok {
			arguments = append(arguments, Variable{Name: name, Value: text})
		} else if flag == "var-file" && value != "" {
			arguments = append(arguments, Variable{File: paths.Resolve(dir, value)})
		}
	}
	return arguments
}

// SplitWords splits as a shell does, without expanding anything.
func SplitWords(line string) []string {
	var words []string
	var word strings.Builder
	var quote rune
	escaped := false
	for _, c := range line + " " {
		switch {
		case escaped:
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'':
			escaped = true
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !unicode.IsSpace(c):
			word.WriteRune(c)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	return words
}
