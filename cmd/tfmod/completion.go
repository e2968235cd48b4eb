package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var completionExamples = map[string]string{
	"completion": "  source <(tfmod completion bash)\n  tfmod completion zsh --help",
	"bash":       "  source <(tfmod completion bash)",
	"zsh":        `  tfmod completion zsh > "${fpath[1]}/_tfmod"`,
	"fish":       "  tfmod completion fish > ~/.config/fish/completions/tfmod.fish",
	"powershell": "  tfmod completion powershell | Out-String | Invoke-Expression",
	"help":       "  tfmod help migrate",
}

// addCompletion adds cobra's own commands, with examples, and tells the shell what each flag takes.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		if cmd.Example == "" {
			cmd.Example = completionExamples[cmd.Name()]
		}
		if cmd.Name() == "completion" {
			cmd.Args, cmd.RunE = noSuchCommand, showHelp // Or the help would end up in the shell's profile.
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completeValue(flag)) // It fails only if the flag has one.
		})
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(root)
}

// completeValue goes by the name that the flag's help gives its value.
func completeValue(flag *pflag.Flag) cobra.CompletionFunc {
	name, _ := pflag.UnquoteUsage(flag)
	if value, ok := flag.Value.(*choice); ok {
		return cobra.FixedCompletions(value.allowed, cobra.ShellCompDirectiveNoFileComp)
	}
	switch {
	case name == "DIR":
		return completeFolders
	case strings.Contains(name, "FILE") || name == "PROGRAM":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.NoFileCompletions
}

var completeFolders = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
