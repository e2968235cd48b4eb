// Package stability plans ordinary edits of a list in memory: on the original, on the rewrite and on the
// pinned rewrite. A plan of moves only does not show that the code is cured; this does.
package stability

import (
	"cmp"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Configuration is a root with the inputs of one environment.
type Configuration struct {
	Tree   *config.Tree
	Inputs eval.Options
	// Rerun gives new items the pins that another run of tfmod would write. It is nil if there are no pins.
	Rerun func(*config.Tree, eval.Options) eval.Options
}

// Simulator runs the simulations of one environment.
type Simulator struct {
	original, rewrite *version
	pinned            func() *version
	// writesPins is set if the pinned rewrite is the one that the user gets.
	writesPins bool
}

// New takes the versions of a root. pinned is called only when it is needed, and returns false if nothing has a pin.
func New(original, rewrite Configuration, pinned func() (Configuration, bool), writesPins bool) *Simulator {
	s := &Simulator{original: newVersion(original), rewrite: newVersion(rewrite), writesPins: writesPins}
	s.pinned = sync.OnceValue(func() *version {
		if configuration, ok := pinned(); ok {
			return newVersion(configuration)
		}
		return s.rewrite
	})
	return s
}

// Subject is a migrated block in one module instance.
type Subject struct {
	// Module and Moved are the address of the module instance in the original and in the rewrite.
	Module, Moved addr.Path
	Block         addr.Block
	// Lists are the expressions of the original that its items come from.
	Lists []syntax.Expr
	// Keys maps the old key of each instance to the new one.
	Keys map[addr.Key]addr.Key
	// Parallel is set if its family reads a list that has one entry for each item, and so gets no pin.
	Parallel bool
}

// Kind is a kind of ordinary edit.
type Kind string

// The kinds.
const (
	Remove       Kind = "remove"
	Insert       Kind = "insert"
	Reorder      Kind = "reorder"
	Change       Kind = "change"
	RemoveInStep Kind = "remove-in-step"
)

// Outcome counts what a plan does besides creating, deleting or changing the edited item's own objects.
type Outcome struct {
	// Replaced includes an object that is destroyed at one key and created at another.
	Replaced, Updated int
	// Listing counts the objects that change only because they list the items, as a group lists its members.
	Listing int
	// Stops is set if the plan ends in an error. The counts then cover the objects that could be planned.
	Stops bool
}

// Disturbed is the number of objects that change though the edit is none of their concern.
func (o Outcome) Disturbed() int { return o.Replaced + o.Updated }

// Trial is one edit with its plans.
type Trial struct {
	Kind Kind
	// Items has the address of each element or number that is edited, such as var.zones[0].
	// An insertion goes before that element, and a reordering exchanges each pair.
	Items []string
	// Field is what a new item differs in from the one after it, or "" for all of it.
	Field string

	Original, Rewrite, Pinned Outcome
	// Worse is set if the rewrite destroys or changes more objects than the original does.
	Worse bool
	// Harmed is set if the pinned rewrite, too, destroys more objects than the original does. It lists their blocks.
	Harmed []addr.Path
}

// Report is what the edits of one subject showed.
type Report struct {
	// Trials starts with a removal. It is empty if there is no input that one item can be taken from.
	Trials []Trial
	// Causes has the arguments that still change by themselves, and not only because an object that they refer to does.
	Causes []Cause
}

// Cause is an argument in the original.
type Cause struct {
	Kind     Kind
	Block    addr.Path
	Argument string
	Range    hcl.Range
}

// Simulate tries each kind of ordinary edit but a rename.
func (s *Simulator) Simulate(subject Subject) Report {
	edits := s.ordinaryEdits(subject)
	best := s.rewrite
	if s.writesPins || slices.ContainsFunc(edits, func(e *edit) bool {
		return s.isWorse(e) || s.rewrite.plan(e).outcome(e.kind, s.rewrite.plan(e.removal)).Disturbed() > 0
	}) {
		best = s.pinned()
	}
	written := s.rewrite
	if s.writesPins {
		written = best
	}
	var report Report
	for _, e := range edits {
		before, after, pinned, removal := s.original.plan(e), s.rewrite.plan(e), best.plan(e), best.plan(e.removal)
		if before.pastLimit || after.pastLimit || pinned.pastLimit {
			break
		}
		trial := Trial{
			Kind: e.kind, Items: e.items(), Field: e.field,
			Original: before.outcome(e.kind, removal), Rewrite: after.outcome(e.kind, removal), Pinned: pinned.outcome(e.kind, removal),
			Worse: s.isWorse(e),
		}
		if trial.Worse && !e.partial && pinned.destroyed() > before.destroyed() {
			for _, b := range pinned.where(func(b *blockPlan) bool { return b.destroyed() > before.of(b).destroyed() }) {
				trial.Harmed = append(trial.Harmed, b.module.Child(b.block, addr.Key{}))
			}
		}
		report.Trials = append(report.Trials, trial)
		if written.plan(e).outcome(e.kind, removal).Disturbed() > 0 {
			for _, shifted := range written.shifted(e, removal) {
				report.Causes = s.addCauses(report.Causes, e, shifted)
			}
		}
	}
	return report
}

func (s *Simulator) isWorse(e *edit) bool {
	before, after := s.original.plan(e), s.rewrite.plan(e)
	return !before.stops && cmp.Or(cmp.Compare(after.destroyed(), before.destroyed()), cmp.Compare(after.touched(), before.touched())) > 0
}

func (s *Simulator) addCauses(causes []Cause, e *edit, shifted *blockPlan) []Cause {
	block := s.original.Tree.Descend(shifted.module).Module.Blocks[shifted.block]
	if block == nil {
		return causes
	}
	for _, argument := range shifted.arguments {
		found := Cause{e.kind, shifted.module.Child(shifted.block, addr.Key{}), argument, block.Syntax.Range()}
		if attribute := block.Body.Attributes[argument]; attribute != nil {
			found.Range = attribute.SrcRange
		} else if block.Addr.Mode == addr.Module {
			continue // The rewrite has added it.
		}
		if !slices.ContainsFunc(causes, func(c Cause) bool { return c.Argument == found.Argument && slices.Equal(c.Block, found.Block) }) {
			causes = append(causes, found)
		}
	}
	return causes
}
