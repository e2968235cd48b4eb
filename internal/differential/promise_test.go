package differential

import (
	"slices"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/transform"
)

// verdict gathers what one scenario showed.
type verdict struct {
	*scenario
	blocks []transform.Block
	// pinsReader is set if the block that reads one value, which is not migrated, has a pin.
	pinsReader bool
	faults     []string
	// checked names the promises that were put to the test.
	checked []string
	// objectsOfItem counts, by block, the objects that go with the item that the report's edits are about.
	objectsOfItem map[string]int
}

func (v *verdict) block(address string) transform.Block {
	if i := slices.IndexFunc(v.blocks, func(b transform.Block) bool { return b.Address == address }); i >= 0 {
		return v.blocks[i]
	}
	return transform.Block{Address: address, Status: "not found"}
}

func (v *verdict) pinned() bool {
	return v.pinsReader || slices.ContainsFunc(v.blocks, func(b transform.Block) bool { return b.Pinned })
}

// checkMigrated holds that every block with good keys is migrated, which is all that the generator makes.
func (v *verdict) checkMigrated() {
	addresses := slices.Clone(v.members)
	for _, b := range v.blocks {
		if !slices.Contains(addresses, b.Address) {
			addresses = append(addresses, b.Address)
		}
	}
	for _, address := range addresses {
		b, want := v.block(address), transform.Migrated
		if address == v.skip {
			want = transform.Skipped
		}
		switch {
		case b.Status == want:
			v.checked = append(v.checked, "blocks "+string(want))
		case v.mayStay(b):
			v.checked = append(v.checked, "blocks rightly left")
		default:
			v.fault("%s is %s, not %s: %v", address, b.Status, want, explain(b.Reason))
		}
	}
}

const unmatched, keyInUse = "unmatched-object", "key-in-use"

// mayStay knows the blocks that the scenario itself denies a key.
func (v *verdict) mayStay(b transform.Block) bool {
	switch {
	case b.Reason == nil:
		return false
	case b.Reason.Code == "follows", b.Reason.Code == "replace-triggered-by":
		return v.skip != "" || v.awkward && !v.counted()
	case b.Reason.Code == keyInUse, b.Reason.Code == unmatched && v.awkward && !v.counted():
		return v.awkward && !v.counted() // The names "0" and "1" are old keys too.
	case b.Reason.Code == unmatched && slices.Contains(v.traits, "shape: number times list"):
		// The key of a removed item's object has a number, of which state holds only the word that it picked.
		return missing(v.instancesFor(v.applied), v.instancesFor(v.today)) > 0
	case b.Reason.Code == unmatched:
		// Only the skipped lead knows which item the removed object stood for.
		return v.skip == v.prefixed(lead) && missing(v.instancesFor(v.applied), v.instancesFor(v.today)) > 0
	}
	return false
}

func explain(reason *transform.Reason) string {
	if reason == nil {
		return "no reason"
	}
	return reason.Code + ": " + reason.Cause
}

// checkMovesOnly is the first promise, where nothing was edited since the last apply.
func (v *verdict) checkMovesOnly(plan *tfjson.Plan) {
	v.checked = append(v.checked, "plans of moves only")
	for _, change := range v.changes(plan) {
		if !change.Change.Actions.NoOp() {
			v.fault("the plan is not moves only: %s", describe(change))
		}
	}
	for name, change := range plan.OutputChanges {
		if v.owns(name) && !change.Actions.NoOp() {
			v.fault("output %s changes: %s becomes %s", name, encode(change.Before), encode(change.After))
		}
	}
}

// checkEdit holds that objects follow their items, and that only the edit is planned unless a member needs its
// position and the report says so.
func (v *verdict) checkEdit(plan *tfjson.Plan) {
	host := v.prefixed(lead)
	if v.block(host).Status != transform.Migrated {
		return
	}
	v.checked = append(v.checked, "edits followed")
	for _, change := range v.changes(plan) {
		if c := change.Change; isOf(change, host) && c.Before != nil && c.After != nil && identityOf(c.Before) != identityOf(c.After) {
			v.fault("an object goes to another item: %s", describe(change))
		}
	}
	if slices.ContainsFunc(v.members, func(address string) bool {
		b := v.block(address)
		return b.Status != transform.Migrated || v.shifts && len(b.Positional) > 0
	}) {
		return
	}
	v.checked = append(v.checked, "edits planned exactly")
	before, after := v.instancesFor(v.applied), v.instancesFor(v.today)
	for _, member := range v.members {
		var got, want struct{ Created, Destroyed int }
		want.Created, want.Destroyed = v.copies*missing(after, before), v.copies*missing(before, after)
		updated := 0
		for _, change := range v.changes(plan) {
			switch actions := change.Change.Actions; {
			case !isOf(change, member) || actions.NoOp():
			case actions.Create():
				got.Created++
			case actions.Delete():
				got.Destroyed++
			case actions.Update() && v.resized && member == host && updated < v.copies:
				updated++
			default:
				v.fault("the plan holds more than the edit: %s", describe(change))
			}
		}
		if got != want {
			v.fault("the plan for %s is %+v, want %+v", member, got, want)
		}
	}
}

// missing counts the elements of a that b lacks.
func missing(a, b []string) int {
	return len(slices.DeleteFunc(slices.Clone(a), func(id string) bool { return slices.Contains(b, id) }))
}

// checkSameMeaning compares plans from an empty state, in which only the keys may differ.
func (v *verdict) checkSameMeaning(original, rewritten *tfjson.Plan) {
	v.checked = append(v.checked, "other inputs compared")
	if diff := cmp.Diff(v.planned(original), v.planned(rewritten)); diff != "" {
		v.fault("other inputs give another result (-original +rewritten):\n%s", diff)
	}
}

func (s *scenario) planned(plan *tfjson.Plan) (lines []string) {
	for _, change := range s.changes(plan) {
		lines = append(lines, change.Name+" "+encode(change.Change.After, change.Change.AfterUnknown))
	}
	for name, change := range plan.OutputChanges {
		if s.owns(name) {
			lines = append(lines, "output "+name+" "+encode(change.After, change.AfterUnknown))
		}
	}
	slices.Sort(lines)
	return lines
}
