package report

import (
	"path/filepath"
	"strings"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform"
)

// Run is what a command did.
type Run struct {
	Command  string // "scan" is worded as findings, and any other as a migration.
	Version  string
	Result   *transform.Result
	Written  bool
	Withheld bool // --strict stopped the changes.
	Diff     string
	Since    *Since
	// Aborted says that an error came before any result.
	Aborted bool
}

// Document describes the run, with paths relative to the folder base.
func (r Run) Document(base string) *Document {
	result, p := r.Result, Paths(base)
	return &Document{
		SchemaVersion: schemaVersion, ToolVersion: r.Version, Command: r.Command,
		Written: r.Written, Withheld: r.Withheld, Diff: r.Diff, Since: r.Since, aborted: r.Aborted,
		Gaps:          each(result.Gaps, p.Reason),
		Destroys:      each(result.Destroys, p.destroy),
		Replacements:  each(result.Replacements, p.replacement),
		Roots:         each(result.Roots, p.root),
		Blocks:        each(result.Blocks, p.block),
		Hazards:       each(result.Hazards, p.hazard),
		Notes:         each(result.Notes, p.note),
		Errors:        each(result.Errors, p.Reason),
		Proof:         Proof(result.Proof),
		Verifications: each(result.Verifications, p.verification),
		Files:         each(result.Changes, func(c transform.Change) string { return p.Relative(c.Path) }),
		Summary:       Summarize(result),
	}
}

// Summarize counts what a result holds.
func Summarize(result *transform.Result) Summary {
	s := Summary{
		Pins:     result.Pins,
		Destroys: len(result.Destroys), Replacements: len(result.Replacements), Hazards: len(result.Hazards),
		Gaps: len(result.Gaps), Errors: len(result.Errors), Files: len(result.Changes),
	}
	for _, block := range result.Blocks {
		switch block.Status {
		case transform.Migrated:
			s.Migrated++
		case transform.Left:
			s.Left++
		case transform.Skipped:
			s.Skipped++
		case transform.Pool:
			s.Pools++
		}
	}
	scripted := false
	for _, root := range result.Roots {
		s.Moves, scripted = s.Moves+len(root.Moves), scripted || len(root.Scripts) > 0
	}
	if scripted { // Only the blocks count the moves of a script.
		s.Moves = 0
		for _, block := range result.Blocks {
			s.Moves += block.Moves
		}
	}
	return s
}

// each never returns nil, so that JSON has an empty list and not null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func where[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Paths is the folder to which a report's paths are relative.
type Paths string

// Relative shortens an absolute path, and uses forward slashes.
func (p Paths) Relative(path string) string {
	if !filepath.IsAbs(path) {
		return p.within(path)
	}
	relative, err := filepath.Rel(string(p), path)
	// Climbing all the way up is harder to read than the path itself.
	if err != nil || strings.HasPrefix(relative, "..") && filepath.Join(filepath.VolumeName(path)+string(filepath.Separator), relative) == path {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(relative)
}

// within shortens the absolute paths that stand as words in a sentence.
func (p Paths) within(text string) string {
	prefix := string(p) + string(filepath.Separator)
	if filepath.Dir(string(p)) == string(p) || p == "" || !strings.Contains(text, prefix) {
		return text
	}
	text = strings.TrimPrefix(text, prefix)
	for _, opening := range []string{" ", "(", "`", `"`, "'", "="} {
		text = strings.ReplaceAll(text, opening+prefix, opening)
	}
	return text
}

func (p Paths) location(at finding.Location) Location {
	return Location{File: p.Relative(at.File), Line: at.Line, Column: at.Column, absolute: at.File}
}

// Reason is a reason as reports hold it.
func (p Paths) Reason(r *finding.Reason) Reason {
	return Reason{Code: r.Code, Cause: p.within(r.Cause), Remedy: p.within(r.Remedy), At: p.location(r.At)}
}

func (p Paths) note(n finding.Note) Note { return Note{Text: p.within(n.Text), At: p.location(n.At)} }

func (p Paths) destroy(d finding.Destroy) Destroy {
	d.Root = p.Relative(d.Root)
	return Destroy(d)
}

func (p Paths) hazard(h finding.Hazard) Hazard {
	return Hazard{Rule: h.Rule, Address: h.Address, Cause: p.within(h.Cause), Remedy: p.within(h.Remedy), At: p.location(h.At)}
}

func (p Paths) verification(v finding.Verification) Verification {
	return Verification{
		Root: p.Relative(v.Root), Environment: v.Environment, Engine: v.Engine, Moves: v.Moves,
		Pending: append([]string{}, v.Pending...), Caused: append([]string{}, v.Caused...),
	}
}

func (p Paths) root(r transform.Root) Root {
	return Root{
		Dir: p.Relative(r.Dir), Outside: r.Outside, MovesFile: p.Relative(r.MovesFile),
		Environments: each(r.Environments, p.environment),
		Moves:        each(r.Moves, func(m finding.Move) Move { return Move(m) }),
		Scripts:      each(r.Scripts, p.Relative),
	}
}

func (p Paths) environment(e finding.Environment) Environment {
	return Environment{Name: e.Name, Workspace: e.Workspace, VarFiles: each(e.VarFiles, p.Relative), State: p.Relative(e.State), Checked: e.State != ""}
}

func (p Paths) block(b transform.Block) Block {
	block := Block{
		Address: b.Address, Addresses: b.Addresses, At: p.location(b.At), Status: b.Status,
		Source: redact(b.Source), Key: b.Key, KeyReason: b.KeyReason, Moves: b.Moves, Pinned: b.Pinned, PinHelps: b.PinHelps,
		Positional: each(b.Positional, p.note), Notes: each(b.Notes, p.note),
	}
	if b.Reason != nil {
		block.Reason = new(p.Reason(b.Reason))
	}
	if s := b.Stability; s != nil {
		block.Stability = &Stability{Family: append([]string{}, s.Family...), Before: s.Before, After: s.After, Pinned: s.Pinned, Causes: each(s.Causes, p.note)}
		if s.Root != "" {
			block.Stability.Root = p.Relative(s.Root)
		}
		block.Stability.Edits = each(s.Edits, func(e transform.Edit) Edit {
			return Edit{e.Kind, each(e.Items, redact), redact(e.Field), Disturbance(e.Original), Disturbance(e.Rewrite), Disturbance(e.Pinned)}
		})
		if s.Warning != nil {
			block.Stability.Warning = new(p.note(*s.Warning))
		}
	}
	return block
}

// RootDirs lists the folders in which a plan must not run while the changes are being written.
func (r Run) RootDirs() []string {
	return each(r.Result.Roots, func(root transform.Root) string { return root.Dir })
}
