package verify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

const (
	noOp    = "no-op"
	create  = "create"
	update  = "update"
	replace = "replace"
	destroy = "delete"
	forget  = "forget"
)

// harm ranks the actions by what is left of the object.
var harm = map[string]int{noOp: 0, update: 1, forget: 2, replace: 3, destroy: 3}

// instance is what a plan does to one object.
type instance struct {
	address string
	object  string // Its address in state; "" if it is new.
	action  string
	// after is nil if the object goes away.
	before, after map[string]any
	// wanted is what the configuration is seen to ask of it. An update keeps the rest from the object that it finds.
	wanted map[string]any
}

func (i *instance) String() string { return i.action + " " + i.address }

func actionOf(actions tfjson.Actions) string {
	if len(actions) != 1 {
		return replace
	}
	return string(actions[0])
}

// byBlock groups the managed instances of a plan by their address without keys, and counts the moves.
func byBlock(plan *tfjson.Plan) (blocks map[string][]*instance, moves int) {
	blocks = map[string][]*instance{}
	for _, c := range plan.ResourceChanges {
		if c.Mode != tfjson.ManagedResourceMode || c.Change == nil {
			continue
		}
		i := &instance{address: c.Address, action: actionOf(c.Change.Actions)}
		i.before, _ = c.Change.Before.(map[string]any)
		i.after, _ = withUnknowns(c.Change.After, c.Change.AfterUnknown).(map[string]any)
		if i.wanted = i.after; i.action == update {
			i.wanted = maps.Clone(i.after)
			maps.DeleteFunc(i.wanted, func(name string, value any) bool { return fingerprint(value) == fingerprint(i.before[name]) })
		}
		if c.Change.Importing != nil {
			i.object = "imported " + c.Type + " " + fingerprint(c.Change.Importing)
		} else if i.action != create {
			i.object = cmp.Or(c.PreviousAddress, c.Address)
		}
		if c.DeposedKey != "" {
			i.object, i.address = i.object+" "+c.DeposedKey, i.address+" (deposed)"
		} else if c.PreviousAddress != "" && c.PreviousAddress != c.Address {
			moves++
		}
		block := c.Type + "." + c.Name
		if path, err := addr.Parse(c.ModuleAddress); err == nil {
			block = path.WithoutKeys().String() + " " + block
		}
		blocks[block] = append(blocks[block], i)
	}
	return blocks, moves
}

// compare sorts the changes of the rewrite's plan into pending and caused.
func compare(v *finding.Verification, original, rewrite *tfjson.Plan, destroys []string) {
	before, _ := byBlock(original)
	after, moves := byBlock(rewrite)
	v.Moves = moves
	c := comparison{Verification: v, expected: map[string]bool{}, original: map[string]*instance{}}
	for _, address := range destroys {
		c.expected[address] = true
	}
	for block, instances := range before {
		if after[block] == nil {
			after[block] = []*instance{} // A block that only the original has is compared too.
		}
		for _, i := range instances {
			c.original[i.object] = i
		}
	}
	for _, block := range slices.Sorted(maps.Keys(after)) {
		c.block(before[block], after[block])
	}
	c.outputs(original.OutputChanges, rewrite.OutputChanges)
	failing := failingChecks(original)
	for _, check := range failingChecks(rewrite) {
		c.record("fail "+check, slices.Contains(failing, check))
	}
}

type comparison struct {
	*finding.Verification
	expected map[string]bool
	original map[string]*instance // By object.
	// shifted means that the original turns objects into their neighbours in place, so its ids come in another order.
	shifted bool
}

func (c *comparison) record(change string, pending bool) {
	if pending {
		c.Pending = append(c.Pending, change)
	} else {
		c.Caused = append(c.Caused, change)
	}
}

// effects lists what a plan does to the objects of a block, whatever their keys are.
func effects(instances []*instance) []string {
	var all []string
	for _, i := range instances {
		if i.action != noOp {
			all = append(all, i.action+" "+i.object+" "+fingerprint(i.after))
		}
	}
	slices.Sort(all)
	return all
}

// block judges one block. Where the plans differ, as they do after the list was edited,
// both must still arrive at the same objects, and the rewrite may disturb none needlessly.
func (c *comparison) block(original, rewrite []*instance) {
	same := slices.Equal(effects(original), effects(rewrite))
	changing := slices.DeleteFunc(slices.Clone(original), func(i *instance) bool { return i.action == noOp })
	noMoreDeletes := deletes(rewrite) <= deletes(original)
	for _, i := range rewrite {
		if i.action != noOp {
			c.record(i.String(), same || c.isPending(i, changing, rewrite, noMoreDeletes))
		}
	}
	if same {
		return
	}
	c.shifted = c.shifted || slices.ContainsFunc(changing, func(i *instance) bool { return i.action == update })
	if len(c.Caused) > 0 {
		return
	}
	// Nothing that the original would do may get lost either.
	for _, o := range changing {
		if o.action == update && !slices.ContainsFunc(rewrite, func(i *instance) bool { return i.after != nil && covers(o.wanted, i.after) }) {
			c.record("omit "+o.String(), false)
		}
	}
	if len(original) > 0 && survivors(original) != survivors(rewrite) {
		verb := "add an instance to "
		if survivors(rewrite) < survivors(original) {
			verb = "omit an instance of "
		}
		c.record(verb+strings.TrimSuffix(original[0].address, keyOf(original[0].address)), false)
	}
}

func keyOf(address string) string {
	if path, err := addr.Parse(address); err == nil && len(path) > 0 {
		return path.Last().Key.String()
	}
	return ""
}

func survivors(instances []*instance) int {
	return len(slices.DeleteFunc(slices.Clone(instances), func(i *instance) bool { return i.after == nil }))
}

func deletes(instances []*instance) int {
	return len(slices.DeleteFunc(slices.Clone(instances), func(i *instance) bool { return i.action != destroy }))
}

// isPending reports whether a change follows from what the original changes too, and is no worse for its object.
func (c *comparison) isPending(i *instance, changing, rewrite []*instance, noMoreDeletes bool) bool {
	was := c.original[i.object]
	switch {
	case i.object == "":
	case was == nil:
		return false
	case i.action == destroy && c.expected[i.object]:
		// For a removed item, the original deletes the last object in place of the item's own.
		return harm[was.action] == harm[destroy] || was.after != nil && noMoreDeletes
	case harm[i.action] > harm[was.action], isRebuiltElsewhere(i, rewrite):
		return false
	case i.after == nil:
		return was.after == nil
	}
	return slices.ContainsFunc(changing, func(o *instance) bool { return o.after != nil && covers(o.wanted, i.after) })
}

// isRebuiltElsewhere reports whether an object is given up although another instance is being made into just what it is: a wrong move.
func isRebuiltElsewhere(i *instance, rewrite []*instance) bool {
	if i.after != nil && covers(i.wanted, i.before) {
		return false
	}
	return slices.ContainsFunc(rewrite, func(other *instance) bool {
		if other == i || other.action == noOp || other.after == nil || other.before != nil && covers(other.wanted, other.before) {
			return false
		}
		return covers(other.wanted, i.before)
	})
}

func (c *comparison) outputs(original, rewrite map[string]*tfjson.Change) {
	for _, name := range slices.Sorted(maps.Keys(rewrite)) {
		now, was := rewrite[name], original[name]
		if was == nil {
			c.record("create output."+name, false)
			continue
		}
		action, changed := actionOf(now.Actions), actionOf(was.Actions) != noOp
		agree := compatible(withUnknowns(now.After, now.AfterUnknown), withUnknowns(was.After, was.AfterUnknown))
		switch {
		case action != noOp:
			c.record(action+" output."+name, changed && (agree || c.shifted))
		case !agree && !c.shifted:
			c.record("omit "+actionOf(was.Actions)+" output."+name, false)
		}
	}
}

func failingChecks(plan *tfjson.Plan) []string {
	var failing []string
	for _, check := range plan.Checks {
		if check.Status == tfjson.CheckStatusFail || check.Status == tfjson.CheckStatusError {
			failing = append(failing, check.Address.ToDisplay)
		}
	}
	slices.Sort(failing)
	return failing
}
