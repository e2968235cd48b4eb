package transform

import (
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
)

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

// Hazard is a cause of replacements other than position: the stable id of a Rule, a Cause, a Remedy, the [Location] At,
// and an Address within its module, which may be empty.
type Hazard = finding.Hazard

// Verification compares the real plans, before and after, that an Engine makes for an Environment of the folder Root.
// It counts the Moves, and lists as "action address" the changes that were Pending anyway and those Caused by the rewrite.
type Verification = finding.Verification

// Result is what a migration would do. Nothing has been written. Every path in it is absolute.
type Result struct {
	// Top is the top of the git repository, or outside git the working directory.
	Top      string
	Roots    []Root
	Blocks   []Block // Every positional block, by file and line.
	Changes  []Change
	Destroys []Destroy
	Notes    []Note    // Remarks that concern no single block.
	Errors   []*Reason // What failed. No change touches a root that failed.
	// Gaps name the code, callers and states that may exist and could not be read. What depends on one is left.
	Gaps    []*Reason
	Proof   Proof
	Hazards []Hazard
	// Pins counts the pins that Changes add.
	Pins int
	// Replacements lists the objects that the next plan would replace, whatever the cause.
	Replacements []Replacement
	// Verifications is set by Options.Verify. If one fails, Errors says so and there are no Changes.
	Verifications []Verification
}

// Root is a root module that the migration concerns.
type Root struct {
	Dir          string
	Outside      bool // Not below the given folder: it calls a module that is.
	Environments []Environment
	MovesFile    string // Empty if it gets no moved blocks.
	Moves        []Move
	Scripts      []string // The state mv scripts that stand in for moved blocks.
}

// Status is what happened to a block.
type Status string

// The statuses.
const (
	Migrated Status = "migrated"
	Left     Status = "left"    // It is positional, and Reason says why it stays.
	Skipped  Status = "skipped" // The user excluded it.
	Pool     Status = "pool"    // A number of replicas that read a list in turn: fine as it is.
)

// Block is a resource, data source or module call whose instances are named by position.
type Block struct {
	// Address is the address within its module; Addresses are those from the roots, without keys.
	Address   string
	Addresses []string
	At        Location // Its count or for_each.
	Status    Status
	Reason    *Reason // Nil if it is migrated.

	Source    string // The collection that drives it, as written.
	Key       string // An expression in which the element is `item`.
	KeyReason string
	Moves     int
	Pinned    bool
	// PinHelps is set where Options.Pin would stop something from shifting.
	PinHelps bool
	// Positional lists the places that still depend on a position.
	Positional []Note
	// Stability is set on the first migrated block of each family that has at least two items.
	Stability *Stability
	Notes     []Note
}

// Stability is the outcome of removing one item in a simulation.
type Stability struct {
	Family []string // The addresses of the blocks that share the keys.
	Root   string   // The folder of the root in which the edits were tried.
	// Before and After count the objects of other items, and further downstream, that would change.
	Before, After int
	Causes        []Note // The expressions that still disturb them, but for those in a member's Positional.
	// Pinned is set if After is that of the pinned rewrite, as it is with Options.Pin.
	Pinned bool
	// Edits has each ordinary edit that was tried. The first is the removal that Before and After are about.
	Edits []Edit
	// Warning is set if an edit does more harm after the migration than before it, unless Options.Pin is used.
	Warning *Note
}

// EditKind is a kind of ordinary edit.
type EditKind string

// The kinds of edit.
const (
	Remove       EditKind = "remove"
	Insert       EditKind = "insert"
	Reorder      EditKind = "reorder"
	ChangeField  EditKind = "change"
	RemoveInStep EditKind = "remove-in-step" // Also from the lists of equal length that are read by position.
)

// Edit is an ordinary edit, with what the plan after it would disturb.
type Edit struct {
	Kind EditKind
	// Items has the address of each element, field or number that is edited, such as var.zones[0].
	// An insertion goes before that element, and a reordering exchanges each pair.
	Items []string
	// Field is what an inserted item differs in from the next one, or "" for all of it.
	Field string
	// Rewrite is without pins, and Pinned with them, whatever Options.Pin is.
	Original, Rewrite, Pinned Disturbance
}

// Disturbance counts what a plan does besides creating, deleting or changing the edited item's own objects.
type Disturbance struct {
	Replaced, Updated int
	// Listing counts the objects that change only because they list the items, as a group lists its members.
	Listing int
	// Stops is set if the plan ends in an error. The counts then cover the objects that could be planned.
	Stops bool
}

// Proof says how much the offline proof compared.
type Proof struct {
	Expressions int // Distinct rewritten expressions.
	Inputs      int // Sets of inputs, real and perturbed.
}
