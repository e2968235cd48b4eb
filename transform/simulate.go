package transform

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/stability"
)

// simulate tries ordinary edits on each migrated family, in the first module instance where it has two items.
func (r *run) simulate() {
	simulators := map[*deployment]*stability.Simulator{}
	for _, m := range r.modules {
		for _, b := range migrated(m.blocks) {
			if b.family.stability != nil {
				continue
			}
			root, d, subject := r.subjectOf(b)
			if d == nil {
				continue
			}
			if simulators[d] == nil {
				simulators[d] = r.newSimulator(root, d)
			}
			b.family.stability = r.stabilityOf(b, simulators[d].Simulate(subject))
		}
	}
}

func (r *run) newSimulator(root *root, d *deployment) *stability.Simulator {
	original, rewrite := stability.Configuration{Tree: root.Tree, Inputs: d.inputs}, stability.Configuration{Tree: root.edited, Inputs: d.inputs}
	return stability.New(original, rewrite, func() (stability.Configuration, bool) {
		tree, inputs, ok := r.pinned(root, d)
		if !ok {
			return rewrite, false
		}
		return stability.Configuration{Tree: tree, Inputs: inputs}, true
	}, r.options.Pin)
}

// subjectOf returns no deployment if the block has fewer than two instances everywhere.
func (r *run) subjectOf(b *block) (*root, *deployment, stability.Subject) {
	for _, c := range b.module.callers {
		for _, d := range c.root.deployments {
			scopes, _ := d.world.Scopes(c.tree)
			for _, scope := range scopes {
				moved, blocked := r.renamed(c.root.Tree, d, scope.Path)
				if keys := d.newKeys(scope.Path, b); blocked == nil && len(keys) > 1 {
					return c.root, d, stability.Subject{Module: scope.Path, Moved: moved, Block: b.Addr, Lists: b.family.choice.Source.Expressions(), Keys: keys}
				}
			}
		}
	}
	return nil, nil, stability.Subject{}
}

func (r *run) stabilityOf(b *block, report stability.Report) *Stability {
	if len(report.Trials) == 0 {
		return nil
	}
	removal := report.Trials[0]
	found := &Stability{Before: removal.Original.Disturbed(), After: removal.Rewrite.Disturbed(), Causes: r.unlisted(report.Causes, b.family)}
	if r.options.Pin {
		found.After = removal.Pinned.Disturbed()
	}
	for _, member := range migrated(b.family.blocks) {
		found.Family = append(found.Family, member.Addr.String())
	}
	for _, trial := range report.Trials {
		found.Edits = append(found.Edits, Edit{
			Kind: EditKind(trial.Kind), Items: trial.Items, Field: trial.Field,
			Original: Disturbance(trial.Original), Rewrite: Disturbance(trial.Rewrite), Pinned: Disturbance(trial.Pinned),
		})
	}
	return found
}

const maxCauses = 8

var editedAs = map[stability.Kind]string{
	stability.Remove: "an item is removed", stability.Insert: "an item is inserted", stability.Reorder: "items are reordered",
	stability.Change: "another item is changed", stability.RemoveInStep: "an item is removed",
}

// unlisted words the causes that no member of the family lists as positional already.
func (r *run) unlisted(causes []stability.Cause, f *family) []Note {
	var notes []Note
	for _, c := range causes {
		listed := slices.ContainsFunc(r.live(), func(use *flow.Use) bool {
			at := r.locate(use)
			return slices.Contains(f.blocks, r.blockOf(use)) && at.File == c.Range.Filename && c.Range.Start.Line <= at.Line && at.Line <= c.Range.End.Line
		})
		if !listed && len(notes) < maxCauses {
			notes = append(notes, Note{Text: fmt.Sprintf("%s of %s changes when %s", c.Argument, c.Block, editedAs[c.Kind]), At: finding.At(c.Range)})
		}
	}
	return notes
}
