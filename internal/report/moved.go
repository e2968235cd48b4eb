package report

import "github.com/tfmod/tfmod/moved"

// MovedRun is what `tfmod moved` did.
type MovedRun struct {
	Version               string
	Result                *moved.Result
	Check, Prune, Written bool
	Diff                  string
}

// MovedDocument is the JSON report of `tfmod moved`. docs/moves.md describes its fields.
type MovedDocument struct {
	SchemaVersion int    `json:"schema_version"`
	ToolVersion   string `json:"tool_version"`
	Command       string `json:"command"`
	Written       bool   `json:"written"`
	// InStep reports that the moved blocks were complete and right before this run.
	InStep       bool          `json:"in_step"`
	Reversed     bool          `json:"reversed,omitempty"`
	Pending      int           `json:"pending"`
	Summary      Summary       `json:"summary"`
	Destroys     []Destroy     `json:"destroys"`
	Replacements []Replacement `json:"replacements"`
	Roots        []Root        `json:"roots"`
	StateMoves   []StateMove   `json:"state_moves"`
	Stale        []Stale       `json:"stale"`
	Unresolved   []Unresolved  `json:"unresolved"`
	Pruned       []Move        `json:"pruned,omitempty"`
	Notes        []Note        `json:"notes"`
	Hazards      []Hazard      `json:"hazards"`
	Gaps         []Reason      `json:"gaps"`
	Errors       []Reason      `json:"errors"`
	Files        []string      `json:"files"`
	Diff         string        `json:"diff,omitempty"`

	check, prune bool
}

type StateMove struct {
	Root        string `json:"root"`
	Environment string `json:"environment,omitempty"`
	Move
}

type Stale struct {
	Root        string   `json:"root"`
	Environment string   `json:"environment,omitempty"`
	From        string   `json:"from"`
	To          string   `json:"to"`
	Should      string   `json:"should,omitempty"`
	Own         bool     `json:"own"`
	Reused      bool     `json:"reused,omitempty"`
	At          Location `json:"at"`
}

type Unresolved struct {
	Root        string   `json:"root"`
	Environment string   `json:"environment,omitempty"`
	Address     string   `json:"address"`
	Objects     []string `json:"objects"`
	Instances   []string `json:"instances"`
	At          Location `json:"at"`
}

// Document describes the run, with paths relative to the folder base.
func (r MovedRun) Document(base string) *MovedDocument {
	result, p := r.Result, Paths(base)
	d := &MovedDocument{
		SchemaVersion: schemaVersion, ToolVersion: r.Version, Command: "moved", Written: r.Written, InStep: result.InStep() && !r.Prune, Diff: r.Diff, check: r.Check, prune: r.Prune,
		Replacements: each(result.Replacements, p.replacement),
		Destroys:     each(result.Destroys, p.destroy), Notes: each(result.Notes, p.note), Gaps: each(result.Gaps, p.Reason), Errors: each(result.Errors, p.Reason),
		Files: each(result.Changes, func(c moved.Change) string { return p.Relative(c.Path) }),
		Roots: []Root{}, Hazards: []Hazard{}, StateMoves: []StateMove{}, Stale: []Stale{}, Unresolved: []Unresolved{},
	}
	for _, root := range result.Roots {
		dir := p.Relative(root.Dir)
		d.Roots = append(d.Roots, Root{
			Dir: dir, MovesFile: p.Relative(root.MovesFile), Environments: each(root.Environments, p.environment),
			Moves: each(root.Moves, func(m moved.Move) Move { return Move(m) }), Scripts: each(root.Scripts, p.Relative),
		})
		d.Pending, d.Reversed = d.Pending+root.Pending, d.Reversed || root.Reversed
		d.Pruned = append(d.Pruned, each(root.Pruned, func(m moved.Move) Move { return Move(m) })...)
		for _, address := range root.UnknownKeys {
			d.Hazards = append(d.Hazards, Hazard{
				Rule: "unknown-key", Address: address, At: Location{File: dir}, Remedy: "pass names from the configuration, and not ids",
				Cause: "its keys are unknown on an empty state, so a new deployment would not plan",
			})
		}
		for _, m := range root.StateMoves {
			d.StateMoves = append(d.StateMoves, StateMove{dir, m.Environment, Move{m.From, m.To}})
		}
		for _, s := range root.Stale {
			d.Stale = append(d.Stale, Stale{dir, s.Environment, s.From, s.To, s.Should, s.Own, s.Reused, p.location(s.At)})
		}
		for _, u := range root.Unresolved {
			d.Unresolved = append(d.Unresolved, Unresolved{dir, u.Environment, u.Address, u.Objects, u.Instances, p.location(u.At)})
		}
	}
	d.Summary = d.Outcome(false).Summary
	return d
}
