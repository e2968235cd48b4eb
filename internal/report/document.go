// Package report words the outcome of a run: for a terminal, a program, a code scanner or a pull request.
package report

import "github.com/tfmod/tfmod/transform"

// schemaVersion rises when a field of a Document is removed or changes its meaning.
const schemaVersion = 1

// Document is the JSON report, from which every other format is made. docs/reports.md describes its fields.
type Document struct {
	SchemaVersion int    `json:"schema_version"`
	ToolVersion   string `json:"tool_version"`
	Command       string `json:"command"`
	Written       bool   `json:"written"`
	// Withheld reports that --strict stopped the changes.
	Withheld      bool           `json:"withheld,omitempty"`
	Summary       Summary        `json:"summary"`
	Destroys      []Destroy      `json:"destroys"`
	Replacements  []Replacement  `json:"replacements"`
	Roots         []Root         `json:"roots"`
	Blocks        []Block        `json:"blocks"`
	Hazards       []Hazard       `json:"hazards"`
	Notes         []Note         `json:"notes"`
	Gaps          []Reason       `json:"gaps"`
	Errors        []Reason       `json:"errors"`
	Proof         Proof          `json:"proof"`
	Verifications []Verification `json:"verifications"`
	Files         []string       `json:"files"`
	Diff          string         `json:"diff,omitempty"`
	Since         *Since         `json:"since,omitempty"`

	aborted bool
}

// Since is the git revision of `scan --since`, with the number of findings that are left out because it has them.
type Since struct {
	Revision string `json:"revision"`
	Findings int    `json:"findings"`
}

type Summary struct {
	Migrated int `json:"migrated"`
	Left     int `json:"left"`
	Skipped  int `json:"skipped"`
	Pools    int `json:"pools"`
	Moves    int `json:"moves"`
	Destroys int `json:"destroys"`
	// Replacements counts the objects that the next plan will or may replace.
	Replacements int `json:"replacements,omitempty"`
	Pins         int `json:"pins,omitempty"`
	Hazards      int `json:"hazards"`
	Gaps         int `json:"gaps"`
	Errors       int `json:"errors"`
	Files        int `json:"files"`
}

// Findings counts the positional blocks that nobody has excused.
func (s Summary) Findings() int { return s.Migrated + s.Left }

type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`

	absolute string
}

type Reason struct {
	Code   string   `json:"code"`
	Cause  string   `json:"cause"`
	Remedy string   `json:"remedy,omitempty"`
	At     Location `json:"at,omitzero"`
}

type Note struct {
	Text string   `json:"text"`
	At   Location `json:"at,omitzero"`
}

type Destroy struct {
	Root        string `json:"root"`
	Environment string `json:"environment,omitempty"`
	Address     string `json:"address"`
	MovedTo     string `json:"moved_to,omitempty"`
	Successor   string `json:"successor,omitempty"`
}

type Root struct {
	Dir          string        `json:"dir"`
	Outside      bool          `json:"outside,omitempty"`
	Environments []Environment `json:"environments"`
	MovesFile    string        `json:"moves_file,omitempty"`
	Moves        []Move        `json:"moves"`
	Scripts      []string      `json:"scripts,omitempty"`
}

type Environment struct {
	Name      string   `json:"name,omitempty"`
	Workspace string   `json:"workspace,omitempty"`
	VarFiles  []string `json:"var_files"`
	State     string   `json:"state,omitempty"`
	Checked   bool     `json:"checked_against_state"`
}

type Move struct {
	From string `json:"from"`
	To   string `json:"to"`
}

type Block struct {
	Address    string           `json:"address"`
	Addresses  []string         `json:"addresses,omitempty"`
	At         Location         `json:"at,omitzero"`
	Status     transform.Status `json:"status"`
	Reason     *Reason          `json:"reason,omitempty"`
	Source     string           `json:"source,omitempty"`
	Key        string           `json:"key,omitempty"`
	KeyReason  string           `json:"key_reason,omitempty"`
	Moves      int              `json:"moves"`
	Pinned     bool             `json:"pinned,omitempty"`
	PinHelps   bool             `json:"pin_helps,omitempty"`
	Positional []Note           `json:"positional,omitempty"`
	Stability  *Stability       `json:"stability,omitempty"`
	Notes      []Note           `json:"notes,omitempty"`
}

func (b Block) isFinding() bool { return b.Status == transform.Migrated || b.Status == transform.Left }

type Stability struct {
	Family  []string `json:"family"`
	Root    string   `json:"root,omitempty"`
	Before  int      `json:"before"`
	After   int      `json:"after"`
	Causes  []Note   `json:"causes,omitempty"`
	Pinned  bool     `json:"pinned,omitempty"`
	Edits   []Edit   `json:"edits,omitempty"`
	Warning *Note    `json:"warning,omitempty"`
}

type Edit struct {
	Kind     transform.EditKind `json:"kind"`
	Items    []string           `json:"items"`
	Field    string             `json:"field,omitempty"`
	Original Disturbance        `json:"original"`
	Rewrite  Disturbance        `json:"rewrite"`
	Pinned   Disturbance        `json:"pinned"`
}

type Disturbance struct {
	Replaced int  `json:"replaced"`
	Updated  int  `json:"updated"`
	Listing  int  `json:"listing,omitempty"`
	Stops    bool `json:"stops,omitempty"`
}

type Hazard struct {
	Rule    string   `json:"rule"`
	Address string   `json:"address,omitempty"`
	Cause   string   `json:"cause"`
	Remedy  string   `json:"remedy,omitempty"`
	At      Location `json:"at,omitzero"`
}

type Proof struct {
	Expressions int `json:"expressions"`
	Inputs      int `json:"inputs"`
}

type Verification struct {
	Root        string   `json:"root"`
	Environment string   `json:"environment,omitempty"`
	Engine      string   `json:"engine"`
	Moves       int      `json:"moves"`
	Pending     []string `json:"pending"`
	Caused      []string `json:"caused"`
}
