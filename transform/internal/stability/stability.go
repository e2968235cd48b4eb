// Package stability simulates taking one item away, before and after a migration.
// A plan of moves only does not show that the code is cured; this does.
package stability

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
)

// Simulator runs the simulations of one environment.
type Simulator struct {
	old, edited version
}

// New takes a root before and after, and its inputs.
func New(old, edited *config.Tree, options eval.Options) *Simulator {
	return &Simulator{version{tree: old, options: options}, version{tree: edited, options: options}}
}

// Outcome counts the objects that change though they belong to no removed item.
type Outcome struct {
	Before, After int
	// Causes has the arguments that still change, where they stand in the original.
	Causes []finding.Note
}

const maxCauses = 8

// Remove takes an item from a member's list in one module instance, whose address after the
// migration is moved. It returns false if there is no input that one item can be taken from.
func (s *Simulator) Remove(scope *eval.Scope, moved addr.Path, member *detect.Member, choice *key.Choice) (Outcome, bool) {
	r, ok := findRemoval(scope, member, choice)
	if !ok {
		return Outcome{}, false
	}
	before, after := s.old.simulate(scope.Path, r), s.edited.simulate(moved, r)
	// With positions, the objects that go are the last ones, and they are not the removed item's own.
	outcome := Outcome{Before: max(0, before.changed+before.gone-after.gone), After: after.changed}
	for _, c := range after.causes {
		block := s.old.tree.Descend(c.module).Module.Blocks[c.block]
		note := finding.Note{Text: c.argument + " of " + c.module.Child(c.block, addr.Key{}).String(), At: finding.At(block.Syntax.TypeRange)}
		if attribute := block.Body.Attributes[c.argument]; attribute != nil {
			note.At = finding.At(attribute.SrcRange)
		}
		if outcome.After > 0 && len(outcome.Causes) < maxCauses && !slices.Contains(outcome.Causes, note) {
			outcome.Causes = append(outcome.Causes, note)
		}
	}
	return outcome, before.ok && after.ok
}
