package report

import (
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform"
)

// Standing is how a repository came out of a run over many.
type Standing string

// The standings.
const (
	Migrated        Standing = "migrated"         // It has changes; in a dry run, a patch.
	Partial         Standing = "partial"          // It has changes or findings, and some root failed.
	AlreadyMigrated Standing = "already-migrated" // An earlier run wrote its changes.
	Left            Standing = "left"             // It has no changes, and something is left or was not read.
	Unchanged       Standing = "unchanged"        // It has nothing to migrate.
	Positional      Standing = "positional"       // A scan found positional blocks.
	Failed          Standing = "failed"
)

var standings = []Standing{Migrated, Partial, AlreadyMigrated, Positional, Left, Unchanged, Failed}

// Fleet is the summary of a run over many repositories. docs/bulk.md describes its fields.
type Fleet struct {
	SchemaVersion int              `json:"schema_version"`
	ToolVersion   string           `json:"tool_version"`
	Command       string           `json:"command"`
	Subcommand    string           `json:"subcommand"`
	Write         bool             `json:"write"`
	Shard         string           `json:"shard,omitempty"`
	Out           string           `json:"out"`
	Pending       int              `json:"pending"` // Repositories that an interrupted run did not reach.
	Totals        map[Standing]int `json:"totals"`
	Notes         []string         `json:"notes,omitempty"`
	Repositories  []Repository     `json:"repositories"`
}

// Repository is one row of the summary.
type Repository struct {
	Name     string   `json:"name"`
	Source   string   `json:"source"`
	Dir      string   `json:"dir"`
	Standing Standing `json:"status"`
	Written  bool     `json:"written"`
	Withheld bool     `json:"withheld,omitempty"`
	Branch   string   `json:"branch,omitempty"`
	Commit   string   `json:"commit,omitempty"`
	// Replaces is the commit that the branch had before it was made anew.
	Replaces string  `json:"replaces,omitempty"`
	Summary  Summary `json:"summary"`
	// These hold the first few. The repository's own report has all.
	Left    []LeftBlock `json:"left,omitempty"`
	Hazards []Hazard    `json:"hazards,omitempty"`
	Gaps    []Reason    `json:"gaps,omitempty"`
	Errors  []Reason    `json:"errors,omitempty"`
}

type LeftBlock struct {
	Address string `json:"address"`
	Reason
}

// Outcome is the row for the repository that the document is about, without its names.
func (d *Document) Outcome() Repository {
	r := Repository{Summary: d.Summary, Written: d.Written, Withheld: d.Withheld, Gaps: d.Gaps, Errors: d.Errors}
	for _, block := range d.Blocks {
		if block.Status == transform.Left && block.Reason != nil {
			left := LeftBlock{block.Address, *block.Reason}
			if left.At.File == "" {
				left.At = block.At
			}
			r.Left = append(r.Left, left)
		}
	}
	if d.Command != CommandScan {
		return r.concluded(Migrated, d.Summary.Files)
	}
	r.Hazards = d.Hazards
	return r.concluded(Positional, d.Summary.Findings())
}

// Outcome is the row for the repository. What only a person can move or correct counts as left.
func (d *MovedDocument) Outcome(withheld bool) Repository {
	shared := d.shared()
	r := Repository{Summary: shared.Summary, Written: d.Written, Withheld: withheld, Hazards: d.Hazards, Gaps: shared.Gaps, Errors: d.Errors}
	for _, u := range d.Unresolved {
		r.Left = append(r.Left, LeftBlock{u.Address, Reason{finding.CodeUnmatchedObject, u.String(), unresolvedRemedy, u.At}})
	}
	for _, moves := range d.misplaced() {
		r.Left = append(r.Left, LeftBlock{moves[0].From, Reason{finding.CodeKeyInUse, misplacedCause(moves), scriptRemedy, Location{File: moves[0].Root}}})
	}
	for _, s := range d.Stale {
		if s.byHand() {
			r.Left = append(r.Left, LeftBlock{s.From, Reason{finding.CodeEarlierMove, s.String(), s.remedy(false), s.At}})
		}
	}
	s := &r.Summary
	s.Left, s.Hazards, s.Gaps, s.Errors, s.Files = len(r.Left), len(r.Hazards), len(r.Gaps), len(r.Errors), len(d.Files)
	s.Replacements = len(shared.Replacements)
	return r.concluded(Migrated, s.Files)
}

// concluded sets the standing, which is the given one if the command found something to do, and cuts the lists short.
func (r Repository) concluded(standing Standing, found int) Repository {
	switch s := r.Summary; {
	case found > 0 && s.Errors > 0:
		r.Standing = Partial
	case found > 0:
		r.Standing = standing
	case s.Errors > 0:
		r.Standing = Failed
	case s.Left+s.Gaps > 0 || r.Withheld:
		r.Standing = Left
	default:
		r.Standing = Unchanged
	}
	const kept = 20
	r.Left, _ = split(r.Left, kept)
	r.Hazards, _ = split(r.Hazards, kept)
	r.Gaps, _ = split(r.Gaps, kept)
	r.Errors, _ = split(r.Errors, kept)
	return r
}

// NewFleet sums up what a command did in the repositories.
func NewFleet(version, command string, repositories []Repository) *Fleet {
	f := &Fleet{SchemaVersion: schemaVersion, ToolVersion: version, Command: "bulk", Subcommand: command, Totals: map[Standing]int{}, Repositories: repositories}
	for _, standing := range standings {
		f.Totals[standing] = 0
	}
	for _, r := range repositories {
		f.Totals[r.Standing]++
	}
	return f
}
