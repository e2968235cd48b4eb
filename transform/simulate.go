package transform

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/pin"
	"github.com/tfmod/tfmod/transform/internal/stability"
)

// simulate tries ordinary edits on each migrated family, in the first module instance where it has two items.
// It leaves the blocks that an edit would harm more than it does today, with pins or without.
func (r *run) simulate() (left bool) {
	type trial struct {
		*block
		stability.Subject
	}
	trials, tried := map[*deployment][]trial{}, map[*family]bool{}
	for _, m := range r.modules {
		for _, b := range migrated(m.blocks) {
			if tried[b.family] {
				continue
			}
			b.family.stability = nil
			if d, subject := r.subjectOf(b); d != nil {
				trials[d], tried[b.family] = append(trials[d], trial{b, subject}), true
			}
		}
	}
	harmed := map[*config.Block]*Reason{}
	for _, root := range r.roots {
		for _, d := range root.deployments {
			if len(trials[d]) == 0 {
				continue
			}
			simulator := r.newSimulator(d)
			for _, t := range trials[d] {
				report := simulator.Simulate(t.Subject)
				t.family.stability = r.stabilityOf(root, t.block, report)
				r.judge(root, t.block, report, harmed)
			}
		}
	}
	return r.leaveAll(harmed)
}

// judge warns of a rewrite that is worse than the original, and objects to it if pins are no cure.
func (r *run) judge(root *root, b *block, report stability.Report, harmed map[*config.Block]*Reason) {
	for _, trial := range report.Trials {
		if !trial.Worse {
			continue
		}
		when := "when " + editedAs[trial.Kind] + " (" + trial.Items[0] + ")"
		if len(trial.Harmed) == 0 {
			if s := b.family.stability; s.Warning == nil && !r.options.Pin && trial.Pinned != trial.Rewrite {
				s.Warning = &Note{At: b.At(), Text: fmt.Sprintf("%s, the plan does more harm after the migration of %s than before it; migrate with --pin, which cures that", when, b.Addr)}
			}
			continue
		}
		// The block whose objects are destroyed may have the wrong key itself.
		path := trial.Harmed[0]
		culprit := b
		if declared := root.Tree.Descend(path.Parent()).Module.Blocks[path.Last().Block]; r.isMigrated(declared) {
			culprit = r.blocks[declared]
		}
		cause := fmt.Sprintf("with the key %s, objects of %s would be destroyed %s, which they are not today; pins do not cure that", culprit.family.choice.Text, path, when)
		if culprit.family.choice.Given {
			b.family.stability.Warning = &Note{At: culprit.At(), Text: cause}
			continue
		}
		for _, member := range migrated(culprit.family.blocks) {
			if harmed[member.Block] == nil {
				harmed[member.Block] = &Reason{Code: finding.CodeHarmfulKey, At: member.At(), Cause: cause, Remedy: "choose what really names its objects with --key, or keep it as it is"}
			}
		}
	}
}

// newSimulator takes the pins that Options.Pin writes, or else works out those that it would write once they are needed.
func (r *run) newSimulator(d *deployment) *stability.Simulator {
	original, rewrite := stability.Configuration{Tree: d.root.Tree, Inputs: d.inputs}, stability.Configuration{Tree: d.root.edited, Inputs: d.inputs}
	return stability.New(original, rewrite, func() (stability.Configuration, bool) {
		p := r.positions
		at := slices.Index(p.deployments, d)
		// The environments have been read, so nothing waits on the context.
		if at < 0 || p.pins == nil && r.writePins(context.Background(), everyUse) != nil || len(p.pins.Files) == 0 {
			return rewrite, false
		}
		return stability.Configuration{Tree: p.pins.Trees[at], Inputs: p.pins.Inputs[at], Rerun: pin.Rerun}, true
	}, r.options.Pin)
}

// subjectOf returns no deployment if the block has fewer than two instances everywhere.
func (r *run) subjectOf(b *block) (*deployment, stability.Subject) {
	for tree, d := range b.module.deployments {
		scopes, _ := d.world.Scopes(tree)
		for _, scope := range scopes {
			moved, blocked := r.renamed(d.root.Tree, d, scope.Path)
			if keys := d.newKeys(scope.Path, b); blocked == nil && len(keys) > 1 {
				return d, stability.Subject{Module: scope.Path, Moved: moved, Block: b.Addr, Lists: b.family.choice.Source.Expressions(), Keys: keys, Parallel: r.readsInStep(b.family)}
			}
		}
	}
	return nil, stability.Subject{}
}

func (r *run) stabilityOf(root *root, b *block, report stability.Report) *Stability {
	if len(report.Trials) == 0 {
		return nil
	}
	removal := report.Trials[0]
	found := &Stability{Root: root.Dir, Before: removal.Original.Disturbed(), After: removal.Rewrite.Disturbed(), Causes: r.unlisted(report.Causes, b.family)}
	if r.options.Pin {
		found.After, found.Pinned = removal.Pinned.Disturbed(), true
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
	stability.Change: "a field is changed", stability.RemoveInStep: "an item is removed",
}

// unlisted words the causes that no member of the family lists as positional already.
func (r *run) unlisted(causes []stability.Cause, f *family) []Note {
	var notes []Note
	for _, c := range causes {
		listed := slices.ContainsFunc(r.liveIn(f), func(use *flow.Use) bool {
			at := r.locate(use)
			return at.File == c.Range.Filename && c.Range.Start.Line <= at.Line && at.Line <= c.Range.End.Line
		})
		if !listed && len(notes) < maxCauses {
			notes = append(notes, Note{Text: fmt.Sprintf("%s of %s changes when %s", c.Argument, c.Block, editedAs[c.Kind]), At: finding.At(c.Range)})
		}
	}
	return notes
}
