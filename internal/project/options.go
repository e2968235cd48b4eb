package project

import (
	"io"
	"os"
	"time"

	"github.com/tfmod/tfmod/internal/project/variables"
)

// Options say what a run concerns. Relative paths start at the working directory.
type Options struct {
	// Dir is the folder to work on; empty means the working directory.
	Dir string
	// State is a state file, or "-" for Stdin. It belongs to the root in Dir, or else to the only root.
	State string
	Stdin io.Reader
	// Variables are the var files and single values, in command order. Roots outside Dir do not get them.
	Variables    []Variable
	Environments []EnvironmentOptions

	// Workspaces limits the roots below Dir to these. Any other that has state counts as unseen.
	Workspaces []string
	// Absent names var files, backend configurations, workspaces or environments that are not deployed.
	Absent []string
	// Undeployed holds folders or globs whose roots are never deployed.
	Undeployed []string

	// NoState reads no state at all.
	NoState bool
	// StateDir holds exported state, in folders named as the roots are from the top of the repository.
	StateDir string

	// Engine is the name or path of tofu or terraform; empty picks the one that the root uses.
	Engine string
	// NoEngine forbids running tofu, terraform and terragrunt. Init lets tfmod initialise a root.
	NoEngine, Init bool
	// Timeout limits each command that reads state; zero means a default.
	Timeout time.Duration
	// Confined distrusts the repository: its files cannot lead to state, variables or a write
	// outside it, and no engine runs unless Engine or Init asks for one.
	Confined bool
	// Environ is the process environment; nil means os.Environ().
	Environ []string
}

// Variable is a var file, or else one value in the form that -var takes.
type Variable = variables.Variable

// EnvironmentOptions declare one deployment of a root.
type EnvironmentOptions struct {
	Name string
	// Root is its folder. It may be empty if it is Dir, or if there is only one root.
	Root      string
	Workspace string
	// State is a state file; without one, state comes from the backend.
	State    string
	VarFiles []string
	// BackendConfig holds files or KEY=VALUE pairs, as init takes them.
	BackendConfig []string
}

func (o *Options) allowsEngine() bool {
	return !o.NoEngine && (!o.Confined || o.Engine != "" || o.Init)
}

// howToGiveState names a flag that the command has: a run over many repositories has no --state.
func (o *Options) howToGiveState() string {
	if o.Confined {
		return "export the state to the folder of --state-dir"
	}
	return "pass it with --state FILE"
}

func (o *Options) environ() []string {
	if o.Environ == nil {
		return os.Environ()
	}
	return o.Environ
}

func (o *Options) getenv(name string) string {
	return variables.Getenv(o.environ(), name)
}
