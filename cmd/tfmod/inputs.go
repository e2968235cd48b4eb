package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/transform"
)

// addInputFlags defines the flags that say which state and variables to read.
func addInputFlags(cmd *cobra.Command, in *transform.Inputs) {
	flags := cmd.Flags()
	flags.StringVar(&in.State, "state", "", "read state from `FILE`, raw or from show -json; - is standard input")
	flags.Var(parsed(func(file string) error {
		if file == "" {
			return errors.New("takes the name of a file")
		}
		in.Variables = append(in.Variables, transform.Variable{File: file})
		return nil
	}), "var-file", "read variables from `FILE`, as plan does (repeatable)")
	flags.Var(parsed(func(pair string) error {
		name, value, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return errors.New("takes NAME=VALUE")
		}
		in.Variables = append(in.Variables, transform.Variable{Name: name, Value: value})
		return nil
	}), "var", "set a variable, as plan does: `NAME=VALUE` (repeatable)")
	flags.Var(parsed(func(text string) error {
		environment, err := parseEnvironment(text)
		in.Environments = append(in.Environments, environment)
		return err
	}), "env", "declare an environment: `NAME:KEY=VALUE,...` with the keys "+environmentKeys+" (repeatable)")
	flags.StringArrayVar(&in.Workspaces, "workspace", nil, "read only the workspace `NAME` (repeatable)")
	flags.StringArrayVar(&in.Absent, "absent", nil, "declare that the environment or var file `NAME` is not deployed (repeatable)")
	flags.StringArrayVar(&in.Undeployed, "undeployed", nil, "declare that the roots at `PATTERN`, such as examples, are never deployed (repeatable)")
	flags.BoolVar(&in.NoState, "no-state", false, "take the moves from the configuration, unchecked against state")
	flags.StringVar(&in.StateDir, "state-dir", "", "find exported states in `DIR`, by the names of root and environment")
	flags.StringVar(&in.Engine, "engine", "", "run `PROGRAM` (tofu, terraform or a path) for remote state and plans")
	flags.BoolVar(&in.NoEngine, "no-engine", false, "run no other program")
	flags.BoolVar(&in.Init, "init", false, "initialise a root that needs it before reading its state")
	flags.DurationVar(&in.Timeout, "timeout", 0, "stop an engine call after this `DURATION`, such as 90s or 10m")
}

// checkInputFlags refuses flags that contradict each other.
func checkInputFlags(cmd *cobra.Command, in *transform.Inputs) error {
	if in.Timeout < 0 {
		return usageError(cmd, "--timeout cannot be negative")
	}
	if in.StateDir != "" && !paths.IsDir(in.StateDir) {
		return usageError(cmd, "--state-dir: there is no folder %s", in.StateDir)
	}
	return exclusive(cmd, [][2]string{
		{"no-state", "state"}, {"no-state", "state-dir"}, {"no-engine", "engine"}, {"no-engine", "init"}, {"no-engine", "verify"},
	})
}

func exclusive(cmd *cobra.Command, pairs [][2]string) error {
	given := func(name string) bool {
		flag := cmd.Flag(name)
		return flag != nil && flag.Changed && flag.Value.String() != "false"
	}
	for _, pair := range pairs {
		if given(pair[0]) && given(pair[1]) {
			return usageError(cmd, "--%s and --%s contradict each other", pair[0], pair[1])
		}
	}
	return nil
}

const environmentKeys = "root, workspace, state, var-file and backend-config"

// parseEnvironment reads prod:state=prod.tfstate,var-file=prod.tfvars.
func parseEnvironment(text string) (transform.EnvironmentOptions, error) {
	name, settings, _ := strings.Cut(text, ":")
	environment := transform.EnvironmentOptions{Name: name}
	if name == "" || strings.ContainsAny(name, "=,") {
		return environment, errors.New("takes NAME:KEY=VALUE,..., such as prod:state=prod.tfstate,var-file=prod.tfvars")
	}
	single := map[string]*string{"root": &environment.Root, "workspace": &environment.Workspace, "state": &environment.State}
	repeated := map[string]*[]string{"var-file": &environment.VarFiles, "backend-config": &environment.BackendConfig}
	for setting := range strings.FieldsFuncSeq(settings, func(r rune) bool { return r == ',' }) {
		key, value, _ := strings.Cut(setting, "=")
		key = strings.ReplaceAll(key, "_", "-")
		switch {
		case value == "" || single[key] == nil && repeated[key] == nil:
			return environment, fmt.Errorf("%s: each setting is KEY=VALUE, and the keys are %s", name, environmentKeys)
		case repeated[key] != nil:
			*repeated[key] = append(*repeated[key], value)
		case *single[key] != "":
			return environment, fmt.Errorf("%s: %s is set twice", name, key)
		default:
			*single[key] = value
		}
	}
	return environment, nil
}

// inputFiles lists the files that the flags name for reading.
func inputFiles(in *transform.Inputs) []string {
	files := []string{in.State}
	for _, variable := range in.Variables {
		files = append(files, variable.File)
	}
	for _, environment := range in.Environments {
		files = append(append(files, environment.State), environment.VarFiles...)
	}
	return files
}
