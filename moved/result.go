package moved

import (
	"slices"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
)

// Inputs say where the configuration, its variables and its state are. Relative paths start at the working directory.
//
//	Dir           string                the folder to work on; by default the working directory
//	State         string                a state file, or "-"
//	Stdin         io.Reader             what "-" reads
//	StateDir      string                exported state, in folders named as the roots are
//	NoState       bool                  read no state at all
//	Variables     []Variable            var files and single values, in command order
//	Environments  []EnvironmentOptions  deployments that are declared, and not found
//	Workspaces    []string              only these; any other that has state counts as unseen
//	Absent        []string              var files, backend configurations, workspaces or environments that are not deployed
//	Undeployed    []string              folders or globs whose roots are never deployed
//	Engine        string                tofu, terraform or a path; by default the one that the root uses
//	NoEngine      bool                  run none of tofu, terraform and terragrunt
//	Init          bool                  let tfmod initialise a root
//	Timeout       time.Duration         for each command that reads state; zero means a default
//	Confined      bool                  distrust the repository: its files lead nowhere outside it, and only Engine or Init runs an engine
//	Environ       []string              the process environment; nil means os.Environ()
type Inputs = project.Options

// Variable is a var File, or else a Name with a Value in the form that -var takes.
type Variable = project.Variable

// EnvironmentOptions declare one deployment of a root: its Name, its Workspace, its VarFiles, and either a State file or the
// BackendConfig that init takes. The folder Root may be empty if it is Dir, or if there is only one root.
type EnvironmentOptions = project.EnvironmentOptions

// Location is a place in a file: the absolute path File, with a Line and a Column that count from 1, or are 0 for the whole file.
type Location = finding.Location

// Reason says why something was not done: a stable Code, a Cause, a Remedy, and the [Location] At, which may be zero.
// Errors about bad input are of type *Reason.
type Reason = finding.Reason

// Note is a remark, Text, about the [Location] At.
type Note = finding.Note

// Change is the content of the file at Path: Old is nil for a new file, and New for one to delete.
// Executable is the mode of such a file; a changed one keeps its own.
type Change = edit.Change

// Move is one moved block, with the addresses From and To as they are written.
type Move = finding.Move

// Destroy is an object that the next plan would destroy: the one at Address in the state of an Environment of the folder Root.
// It may have been MovedTo another address all the same, and may have a Successor, the new instance at its position.
type Destroy = finding.Destroy

// Replacement is an object that the next plan would replace: the one at Address, after the moves, in an Environment of the
// folder Root. It has a Cause, and may have a Remedy. Certain is unset if the provider may make that change in place.
type Replacement = finding.Replacement

// Environment says what was read for one deployment of a root: its Name, its Workspace, its VarFiles in order of precedence,
// and the file or command that gave its State, if any. Revision is that state's lineage and serial.
type Environment = finding.Environment

// Stale is a moved block From one address To another, at the [Location] At, that an Environment has not applied yet and that would
// give an object another's key. Should is where the object belongs, or empty if that is not known. Own is set if tfmod wrote
// the block, and Reused if its source is declared again, which fails the plan.
type Stale = moves.Stale

// StateMove is a move From one address To another that a `state mv` script makes in an Environment.
type StateMove = moves.StateMove

// Unresolved is the block at Address and the [Location] At, which in an Environment has Objects that no instance claims, beside
// Instances that have no object. Both hold keys with brackets, or addresses where the objects are of another block.
type Unresolved = moves.Unresolved

// Result is what Find would change. Nothing has been written. Every path in it is absolute.
type Result struct {
	// Top is the top of the git repository, or outside git the working directory.
	Top      string
	Roots    []Root
	Changes  []Change
	Destroys []Destroy // As they are with the Changes made.
	// Replacements lists what the next plan would replace, likewise.
	Replacements []Replacement
	Notes        []Note
	// Gaps name the roots and modules that could not be read, and whose objects were not checked.
	Gaps   []*Reason
	Errors []*Reason // No change touches a root that has one.
}

// Root is one root module with its moves.
type Root struct {
	Dir          string
	Environments []Environment
	MovesFile    string // Empty if it gets no moved blocks.
	Moves        []Move // Those that it lacks.
	Scripts      []string
	// StateMoves are those of the Scripts. Without scripts, they are those that would save an object, and that no moved block can make.
	StateMoves []StateMove
	// Reversed says that Moves are tfmod's own turned round, and do not come from state.
	Reversed bool
	// Pending counts the moves, in each environment, that are written, not yet applied, and right.
	Pending    int
	Stale      []Stale
	Unresolved []Unresolved
	// UnknownKeys lists the blocks that get keys which are unknown on an empty state. Each has a note.
	UnknownKeys []string
	// Pruned lists the moves that Options.Prune deletes.
	Pruned []Move
}

// InStep reports whether the moved blocks as they are take every object to its instance.
func (r *Result) InStep() bool {
	return len(r.Errors)+len(r.Gaps) == 0 && !slices.ContainsFunc(r.Roots, func(root Root) bool {
		return len(root.Moves)+len(root.Scripts)+len(root.StateMoves)+len(root.Stale)+len(root.Unresolved) > 0
	})
}
