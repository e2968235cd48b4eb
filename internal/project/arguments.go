package project

import (
	"slices"
	"strings"
	"unicode"
)

// implicitArguments lists the variables that a plan gets without the user typing them:
// from TF_CLI_ARGS, and from a unit's extra_arguments.
func (r *Root) implicitArguments() []Variable {
	options := &r.project.options
	words := slices.Concat(splitWords(options.getenv("TF_CLI_ARGS")), splitWords(options.getenv("TF_CLI_ARGS_plan")))
	// The process environment speaks to every root, but a relative path in it fits only some.
	arguments := slices.DeleteFunc(parseArguments(r.Dir, words), func(v Variable) bool { return v.File != "" && !exists(v.File) })
	return append(arguments, r.unitArguments()...)
}

// parseArguments picks -var and -var-file from a command line.
func parseArguments(dir string, words []string) []Variable {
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
			arguments = append(arguments, Variable{File: resolve(dir, value)})
		}
	}
	return arguments
}

// splitWords splits as a shell does, without expanding anything.
func splitWords(line string) []string {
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
