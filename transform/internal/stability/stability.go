// Package stability simulates taking one item away, before and after a migration.
// A plan of moves only does not show that the code is cured; this does.
package stability

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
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
	// Causes has the arguments that still change by themselves, and not only because an object that they refer to does.
	Causes []Cause
}

// Cause is an argument in the original.
type Cause struct {
	Block    addr.Path
	Argument string
	Range    hcl.Range
}

// Remove takes an item from a member's list in one module instance, whose address after the
// migration is moved. It returns false if there is no input that one item can be taken from.
func (s *Simulator) Remove(scope *eval.Scope, moved addr.Path, member *detect.Member, choice *key.Choice) (Outcome, bool) {
	r, ok := findRemoval(scope, member, choice)
	if !ok {
		return Outcome{}, false
	}
	before, after := s.old.simulate(scope.Path, r, identity), s.edited.simulate(moved, r, identity)
	// With positions, the objects that go are the last ones, and they are not the removed item's own.
	outcome := Outcome{Before: max(0, before.changed+before.gone-after.gone), After: after.changed}
	if outcome.After > 0 {
		for _, c := range s.edited.simulate(moved, r, nil).causes {
			block := s.old.tree.Descend(c.module).Module.Blocks[c.block]
			found := Cause{c.module.Child(c.block, addr.Key{}), c.argument, block.Syntax.Range()}
			if attribute := block.Body.Attributes[c.argument]; attribute != nil {
				found.Range = attribute.SrcRange
			}
			outcome.Causes = append(outcome.Causes, found)
		}
	}
	return outcome, before.ok && after.ok
}
