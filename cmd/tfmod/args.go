package main

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/git"
	"github.com/tfmod/tfmod/internal/report"
	"github.com/tfmod/tfmod/internal/suggest"
)

var longFlag = regexp.MustCompile(`(?s)^--?([a-z][a-z-]+)(=.*)?$`)

// doubleDashes turns Terraform's spelling, -var-file=x, into --var-file=x. The values of flags stay as they are.
func doubleDashes(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...)
	cmd := root
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		match := longFlag.FindStringSubmatch(args[i])
		if match == nil {
			if sub := slices.IndexFunc(cmd.Commands(), func(c *cobra.Command) bool { return c.Name() == args[i] }); sub >= 0 {
				cmd = cmd.Commands()[sub]
			}
			continue
		}
		args[i] = "--" + match[1] + match[2]
		if flag := cmd.Flag(match[1]); flag != nil && flag.NoOptDefVal == "" && match[2] == "" {
			i++
		}
	}
	return args
}

var plainArgument = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandToWrite is the command line with --write. It is "" if that holds a value, which may be a secret, or cannot be copied.
func commandToWrite(cmd *cobra.Command, args []string) string {
	words := []string{cmd.Root().Name()}
	for _, arg := range doubleDashes(cmd.Root(), args) {
		flag, _, _ := strings.Cut(arg, "=")
		if flag == "--var" || flag == "--write" || flag == "--" || strings.Contains(strings.ReplaceAll(arg, "_", "-"), "backend-config=") ||
			git.WithoutCredentials(arg) != arg || report.Plain(arg) != arg {
			return ""
		}
		if !plainArgument.MatchString(arg) {
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		words = append(words, arg)
	}
	return strings.Join(append(words, "--write"), " ")
}

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return &finding.Reason{Code: finding.CodeUsage, Cause: fmt.Sprintf(format, args...), Remedy: "see `" + cmd.CommandPath() + " --help`"}
}

// flagError never repeats what was typed as a value, which may be a secret.
func flagError(cmd *cobra.Command, err error) error {
	if before := cmd.Flags().Args(); cmd.HasSubCommands() && len(before) > 0 {
		return noSuchCommand(cmd, before) // The flag belongs to the command that was meant.
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		switch name := unknown.GetSpecifiedName(); {
		case name == "chdir":
			return usageError(cmd, "there is no -chdir: give the folder as an argument")
		case unknown.GetSpecifiedShortnames() != "":
			return usageError(cmd, "unknown flag -%s", name)
		default:
			var known []string
			cmd.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
			return usageError(cmd, "%v%s", err, strings.Replace(suggest.DidYouMean(name, known), "mean ", "mean --", 1))
		}
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if _, own := invalid.GetFlag().Value.(interface{ quotesNothing() }); own {
			return usageError(cmd, "--%s %v", invalid.GetFlag().Name, invalid.Unwrap())
		}
	}
	return usageError(cmd, "%v", err)
}

// noSuchCommand refuses the arguments of a command that only holds others.
func noSuchCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return usageError(cmd, "unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usageError(cmd, "unknown command %q", args[0])
}

func showHelp(cmd *cobra.Command, _ []string) error { return cmd.Help() }

func oneFolderAtMost(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return usageError(cmd, "%s takes one folder, but has %d arguments", cmd.Name(), len(args))
	}
	return nil
}

func folderOf(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return "string" }
func (c *choice) quotesNothing() {}

func (c *choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return errors.New("takes " + strings.Join(c.allowed, " or "))
	}
	*c.value = value
	return nil
}

// parsed is a flag that hands each use to a function, so that uses of several flags keep their order.
type parsed func(string) error

func (p parsed) String() string         { return "" }
func (p parsed) Type() string           { return "string" }
func (p parsed) quotesNothing()         {}
func (p parsed) Set(value string) error { return p(value) }
