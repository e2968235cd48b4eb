package transform

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

func (r *run) note(note Note) { r.notes = append(r.notes, note) }

// result puts together what the passes found.
func (r *run) result() *Result {
	result := &Result{Top: r.project.Top, Errors: distinctReasons(r.errors)}
	changes := map[string]Change{}
	r.addChanges(changes, r.editedFiles(), nil)
	described := map[*block]*Block{}
	for _, b := range r.blocks {
		described[b] = new(r.describe(b))
	}
	result.Hazards = distinctHazards(r.describePositions(described))
	for _, m := range r.modules {
		for _, b := range m.blocks {
			result.Blocks = append(result.Blocks, *described[b])
		}
		if m.proof != nil && len(migrated(m.blocks)) > 0 {
			result.Proof.Expressions += m.proof.Expressions
			result.Proof.Inputs += m.proof.Inputs
			r.noteConsequences(m)
		}
	}
	r.addFrozen(changes)
	result.Pins = r.addPins(changes)
	for _, root := range r.roots {
		if len(root.reached()) == 0 || root.Undeployed {
			continue
		}
		described := Root{Dir: root.Dir, Outside: root.Outside}
		for _, d := range root.deployments {
			if d.unseen == nil && d.StateErr == nil {
				described.Environments = append(described.Environments, d.Environment.Environment)
			}
		}
		if outcome := root.outcome; outcome != nil {
			described.MovesFile, described.Moves, described.Scripts = outcome.MovesFile, outcome.Moves, outcome.Scripts
			result.Destroys = append(result.Destroys, outcome.Destroys...)
			result.Replacements = append(result.Replacements, outcome.Replacements...)
			r.notes = append(r.notes, outcome.Notes...)
			if root.Library && len(outcome.Moves) > 0 && root.deployments[0].State == nil {
				r.note(Note{At: Location{File: outcome.MovesFile}, Text: "these moves come from the defaults, and would harm a caller with other lists: if this is a module for others, use --undeployed instead"})
			}
			for _, change := range outcome.Changes {
				changes[change.Path] = change
			}
		}
		result.Roots = append(result.Roots, described)
	}
	if !r.scanning {
		result.Changes = slices.SortedFunc(maps.Values(changes), func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
		result.Notes = distinct(r.notes)
	}
	sortBlocks(result.Blocks)
	return result
}

// addChanges lays the new content of files over earlier changes. oldVarFiles has the old content of the var files among them.
func (r *run) addChanges(changes map[string]Change, files, oldVarFiles map[string][]byte) {
	for _, m := range r.modules {
		for _, file := range m.Files {
			if src, ok := files[file.Path]; ok && !bytes.Equal(src, file.Src) {
				changes[file.Path] = Change{Path: file.Path, Old: file.Src, New: src}
			}
		}
	}
	for path, old := range oldVarFiles {
		if earlier, changed := changes[path]; changed {
			old = earlier.Old
		}
		changes[path] = Change{Path: path, Old: old, New: files[path]}
	}
}

func sortBlocks(blocks []Block) {
	slices.SortStableFunc(blocks, func(a, b Block) int { return compareLocations(a.At, b.At) })
}

func compareLocations(a, b Location) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func (r *run) describe(b *block) Block {
	described := Block{Address: b.Addr.String(), At: b.At(), Status: b.status, Reason: b.reason}
	for i, c := range b.module.callers {
		described.Addresses = append(described.Addresses, c.tree.Path.Child(b.Addr, addr.Key{}).String())
		if c.root.outcome != nil && (i == 0 || b.module.callers[i-1].root != c.root) {
			described.Moves += c.root.outcome.Count[b.Block]
		}
	}
	described.Addresses = distinct(described.Addresses)
	f := b.family
	if f == nil {
		return described
	}
	source := f.Sources[0]
	if b.status == Migrated {
		source, described.Key, described.KeyReason = f.choice.Source, f.choice.Text, f.choice.Reason
		if migrated(f.blocks)[0] == b {
			described.Stability = f.stability
		}
	}
	described.Source = source.Describe(b.module.printable)
	return described
}

// printable is an expression's text, unless it spells out values that may be secrets.
func (m *module) printable(e syntax.Expr) string {
	text := hclgen.Text(m.Module, e)
	spelled := syntax.Contains(e, func(part syntax.Expr) bool {
		literal, ok := syntax.String(part)
		return ok && len(literal) > 3 && len(m.Reach(e)) == 0
	})
	if spelled || secret.Shaped(text) {
		return "a literal list"
	}
	return text
}

// noteConsequences says what the user may want to do after a module's migration.
func (r *run) noteConsequences(m *module) {
	if !slices.ContainsFunc(m.callers, func(c caller) bool {
		return !c.root.Undeployed && (!c.root.Library || c.root.deployments[0].State != nil)
	}) {
		r.note(Note{At: Location{File: m.Dir}, Text: "if others call this module, this is a breaking change: release it as one, and have each caller run `tfmod moved` as it upgrades"})
	}
	for _, c := range m.callers {
		if c.root.edited == nil {
			continue
		}
		before, after := referencesIn(m.Module), referencesIn(c.root.edited.Descend(c.tree.Path).Module)
		for _, name := range slices.Sorted(maps.Keys(m.Locals)) {
			if ref := (config.Ref{Kind: config.ToLocal, Name: name}); before[ref] && !after[ref] {
				r.note(Note{At: finding.At(m.Locals[name].SrcRange), Text: "local." + name + " is no longer used, and can be removed"})
			}
		}
		return
	}
}

func referencesIn(m *config.Module) map[config.Ref]bool {
	used := map[config.Ref]bool{}
	for _, file := range m.Files {
		for _, argument := range syntax.Arguments(file.Body) {
			config.Refs(argument.Expr, argument.Bound, func(ref config.Ref, _ hcl.Traversal) {
				used[ref] = true
			})
		}
	}
	return used
}
