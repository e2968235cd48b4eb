package transform

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/pin"
	"github.com/tfmod/tfmod/transform/internal/prove"
)

// checkShifts objects to moves that, after a list edit, would change what the original leaves alone.
func (r *run) checkShifts(d *deployment, shifted map[*config.Block]bool) {
	outcome := d.root.outcome
	stored := outcome.Stored[d.Environment]
	if stored == nil || len(shifted) == 0 {
		return
	}
	edit := prove.Edit{Tree: d.root.Tree, Inputs: d.inputs, Shifted: shifted, Kept: objectsIn(stored, ownKey)}
	if r.options.Pin {
		edit.Pinned = r.keptByPins(d)
	}
	edit.Moved = objectsIn(stored, func(i *eval.Instance) (addr.Key, bool) {
		if !r.isMigrated(i.Block) || i.Block.Addr.Mode == addr.Data {
			return i.Key, true
		}
		key, paired := outcome.Was(d.Name, i.Scope.Path, i.Block)[i.Key]
		return key, paired
	})
	for _, shift := range prove.Shifts(edit) {
		if note := (Note{Text: shift.Reason.Cause, At: shift.Reason.At}); shift.Pending && !slices.Contains(outcome.Notes, note) {
			outcome.Notes = append(outcome.Notes, note)
		}
		for _, cause := range shift.Blocks {
			if !shift.Pending && outcome.Objections[cause] == nil {
				outcome.Objections[cause] = shift.Reason
			}
		}
	}
}

// keptByPins holds the blocks whose pins will be what their objects have.
func (r *run) keptByPins(d *deployment) map[*config.Block]bool {
	kept := map[*config.Block]bool{}
	all := func(*config.Module, *config.Block) flow.Treatment { return flow.Followed }
	for _, use := range flow.Follow([]*eval.Scope{eval.New(d.root.edited, d.inputs).Root}, all).Uses {
		if m := r.byDir[use.Module.Dir]; m != nil && pin.FollowsState(use) {
			kept[m.Blocks[use.Block.Addr]] = true
		}
	}
	return kept
}

// isShifted reports whether an instance gets another object than the one at its position.
func isShifted(was map[addr.Key]addr.Key) bool {
	for declared, stored := range was {
		if declared != stored && !stored.IsZero() {
			return true
		}
	}
	return false
}

func ownKey(i *eval.Instance) (addr.Key, bool) { return i.Key, true }

// objectsIn finds an instance's object, given the key that state has for it and for each module instance around it.
func objectsIn(stored *statetree.Node, keyOf func(*eval.Instance) (addr.Key, bool)) func(*eval.Instance) *state.Object {
	var find func(*eval.Instance) *statetree.Node
	find = func(i *eval.Instance) *statetree.Node {
		if i == nil {
			return stored
		}
		if key, ok := keyOf(i); ok {
			return find(i.Scope.Call).Instances(i.Block.Addr)[key]
		}
		return nil
	}
	return func(i *eval.Instance) *state.Object {
		if node := find(i); node != nil && len(node.Objects) > 0 {
			return node.Objects[0]
		}
		return nil
	}
}
