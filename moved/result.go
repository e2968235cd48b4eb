package moved

import (
	"slices"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
)

// The values that Options and Result are made of. Every path in a Result is absolute.
type (
	// Inputs say which folder, state and variables to read.
	Inputs = project.Options
	// Variable is a var file, or one value.
	Variable = project.Variable
	// EnvironmentOptions declare one deployment of a root.
	EnvironmentOptions = project.EnvironmentOptions

	// Location is a line and column of a file.
	Location = finding.Location
	// Reason is a cause with its remedy.
	Reason = finding.Reason
	// Note is a remark about one location.
	Note = finding.Note
	// Change is the old and the new content of one file.
	Change = edit.Change
	// Move is one moved block.
	Move = finding.Move
	// Destroy is an object that the next plan would destroy.
	Destroy = finding.Destroy
	// Replacement is an object that the next plan would replace.
	Replacement = finding.Replacement
	// Environment says what was read for one deployment of a root.
	Environment = finding.Environment
	// Stale is an unapplied moved block that would give an object another's key, or one whose source is declared again.
	Stale = moves.Stale
	// StateMove is a move that a `state mv` script makes in one environment.
	StateMove = moves.StateMove
	// Unresolved is a block whose objects could not be told apart, or match no instance.
	Unresolved = moves.Unresolved
)

// Result is what Find would change. Nothing has been written.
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
