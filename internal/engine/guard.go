package engine

import (
	"regexp"
	"strings"
)

// uncheckedFlag stops an engine that a wrapper or a provider starts past tfmod's checks. It gets the flag through
// TF_CLI_ARGS, for the commands that may write or open a state.
const uncheckedFlag = "-tfmod-has-not-checked-this"

// reattachVariable does so below terragrunt, where units, hooks and shims set TF_CLI_ARGS themselves.
// No engine starts while it is not JSON. The stand-in gives it the user's value back.
const reattachVariable = "TF_REATTACH_PROVIDERS"

const fromModule = "-from-module="

// stopped is what such an engine says. For two commands, OpenTofu does not name the flag.
var stopped = regexp.MustCompile(uncheckedFlag + `|Usage: tofu \[global options\] (init|import)|` + reattachVariable + `: invalid character 't' in numeric literal`)

var guardedCommands = strings.Fields(`apply console destroy force_unlock graph import init output plan providers providers_schema query refresh show taint test test_cleanup untaint
	env_delete env_new env_select workspace_delete workspace_new workspace_select
	state_identities state_list state_ls state_move state_mv state_pull state_push state_remove state_replace_provider state_rm state_show`)

func guard(env map[string]string, except string) {
	for _, command := range guardedCommands {
		if command != strings.ReplaceAll(except, " ", "_") {
			env["TF_CLI_ARGS_"+command] += " " + uncheckedFlag
		} else if command == "init" { // A wrapper's own init fails on it, before it reaches a backend. That of tfmod takes it back.
			env["TF_CLI_ARGS_init"] = fromModule + "./tfmod-unchecked"
		}
	}
}
