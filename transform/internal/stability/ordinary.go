package stability

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
)

// editor works out the edits that a person would make to the list of one subject.
type editor struct {
	*Simulator
	Subject
	// positions gives the position that an instance has in the original, by its new key.
	positions map[addr.Key]int
	inputs    []input
}

// item is an element of a list that stands for some of the subject's instances.
type item struct {
	list     input
	position int
	// instances is their number, and first the position of the first among all the subject's instances.
	instances, first int
	// parallel has the lists that must be edited with it, and numbers those that say how many items are used.
	parallel, numbers []input
}

const (
	maxPositions = 3
	maxRemovals  = 3
	maxFields    = 8
)

func (s *Simulator) ordinaryEdits(subject Subject) []*edit {
	scope := match.ScopeAt(s.original.today.Root, subject.Module)
	if scope == nil {
		return nil
	}
	e := &editor{Simulator: s, Subject: subject, positions: map[addr.Key]int{}, inputs: inputsOf(scope, subject.Lists...)}
	for position, instance := range scope.Expand(subject.Block).Instances {
		e.positions[subject.Keys[instance.Key]] = position
	}
	items := e.items()
	if len(items) == 0 {
		return nil
	}
	first := e.freeItem(e.withParallelLists(items[0]))
	inStep := e.removalInStep(first)
	fields := e.fieldsOf(first)
	edits := []*edit{e.removal(first), e.insertion(first, fields), e.reordering(first), e.fieldChange(first, fields)}
	edits = slices.DeleteFunc(edits, func(found *edit) bool { return found == nil })
	for _, found := range edits {
		found.removal, found.partial = edits[0], inStep != nil && found.kind != Change
	}
	if inStep != nil {
		edits = append(edits, inStep)
	}
	for _, other := range items[1:] {
		other = e.withParallelLists(other)
		if removal := e.removal(other); !edits[0].overlaps(other.list) && !s.original.plan(removal).invalid {
			removal.partial = e.removalInStep(other) != nil
			edits = append(edits, removal)
		}
	}
	return edits
}

// rekeying is what an edit does to the subject's keys in the rewrite.
type rekeying struct {
	lost, gained int
	// first is the lowest position among the lost ones.
	first int
	ok    bool
}

func (e *editor) rekeying(tried *edit) rekeying {
	scope := match.ScopeAt(e.rewrite.tomorrow(tried).world.Root, e.Moved)
	if scope == nil || scope.Expand(e.Block).Unknown != nil {
		return rekeying{}
	}
	expansion := scope.Expand(e.Block)
	found := rekeying{first: len(e.positions), ok: true}
	for key, position := range e.positions {
		if expansion.Instance(key) == nil {
			found.lost, found.first = found.lost+1, min(found.first, position)
		}
	}
	found.gained = len(expansion.Instances) - (len(e.positions) - found.lost)
	return found
}

// items has an item of each input that the subject's list is made from. The one with the fewest instances is first.
func (e *editor) items() []item {
	var found []item
	for _, in := range e.inputs {
		if in.computed && len(found) > 0 || len(found) == maxRemovals {
			break
		}
		var best item
		for _, list := range listsIn([]input{in}, true) {
			if it, ok := e.itemOf(list); ok && (best.instances == 0 || it.instances < best.instances) {
				if best = it; best.instances == 1 {
					break
				}
			}
		}
		if best.instances > 0 {
			found = append(found, best)
		}
	}
	slices.SortStableFunc(found, func(a, b item) int { return cmp.Compare(a.instances, b.instances) })
	return found
}

// itemOf finds the first element of a list whose removal takes some instances away, and does nothing else to the keys.
func (e *editor) itemOf(list input) (item, bool) {
	var numbers, parallel []input
	for _, in := range e.inputs {
		if n, whole := in.value.Int(); !in.computed && whole && n > 1 {
			numbers = append(numbers, in)
		}
	}
	for _, other := range listsIn(e.inputs, false) {
		if !other.computed && other.isOrdered() && !other.overlaps(list) && other.length() == list.length() {
			parallel = append(parallel, other)
		}
	}
	ways := []item{{list: list}}
	if len(numbers) > 0 {
		ways = append(ways, item{list: list, numbers: numbers})
	}
	if len(parallel) > 0 {
		ways = append(ways, item{list: list, parallel: parallel})
	}
	if len(numbers) > 0 && len(parallel) > 0 {
		ways = append(ways, item{list: list, parallel: parallel, numbers: numbers})
	}
	for position := range min(list.length(), maxPositions) {
		for _, way := range ways {
			if it, ok := e.itemAt(way, position); ok {
				return it, true
			}
		}
		// A record has no order, so a later field is no better than the first.
		if list.value.Kind() == eval.Object {
			break
		}
	}
	return item{}, false
}

// itemAt is another item of the same list.
func (e *editor) itemAt(it item, position int) (item, bool) {
	if position >= it.list.length() {
		return it, false
	}
	it.position = position
	alone := it
	alone.parallel = slices.DeleteFunc(slices.Clone(it.parallel), func(list input) bool { return !e.givesKeys(list) })
	alone.first = position
	keys := e.rekeying(e.removal(alone))
	it.instances, it.first = keys.lost, keys.first
	return it, keys.ok && keys.gained == 0 && 0 < keys.lost && keys.lost < len(e.positions)
}

func (e *editor) givesKeys(list input) bool { return slices.ContainsFunc(e.inputs, list.overlaps) }

// entry is the position of the item's entry in a parallel list.
func (e *editor) entry(it item, list input) int {
	if list.length() == len(e.positions) && !e.givesKeys(list) {
		return it.first
	}
	return it.position
}

func (e *editor) removal(it item) *edit {
	removal := newEdit(Remove, it.list.without(it.position))
	removal.removal = removal
	for _, list := range it.parallel {
		removal.changes = append(removal.changes, list.without(e.entry(it, list)))
	}
	for _, number := range it.numbers {
		removal.changes = append(removal.changes, number.plus(-1))
	}
	return removal
}

// freeItem prefers an item that can be removed: the plan stops for one that a pin holds on to.
func (e *editor) freeItem(it item) item {
	if !e.writesPins || e.original.plan(e.removal(it)).stops || !e.pinned().plan(e.removal(it)).stops {
		return it
	}
	for position := it.position + 1; position <= maxPositions; position++ {
		if other, ok := e.itemAt(it, position); ok && !e.pinned().plan(e.removal(other)).stops {
			return other
		}
	}
	return it
}

// insertion adds a copy of the item that differs in one field if that is enough for new keys, since others may name things that must exist.
func (e *editor) insertion(it item, fields []field) *edit {
	element := it.list.element(it.position)
	try := func(made *eval.Value, name string) *edit {
		insertion := newEdit(Insert, it.list.with(made, it.position))
		insertion.field = name
		for _, list := range it.parallel {
			at, _ := it.list.landing(it.position)
			at = max(0, min(at-it.position+e.entry(it, list), list.length()-1))
			insertion.changes = append(insertion.changes, list.with(list.another(list.element(at).value), at))
		}
		for _, number := range it.numbers {
			insertion.changes = append(insertion.changes, number.plus(1))
		}
		if keys := e.rekeying(insertion); !keys.ok || keys.lost > 0 || keys.gained == 0 || e.original.plan(insertion).invalid {
			return nil
		}
		return insertion
	}
	for _, f := range slices.Backward(fields) {
		if !f.inItem || f.name == "" {
			continue
		}
		if found := try(f.changed(it).apply(element.value, f.path[len(element.path):]), f.name); found != nil {
			return found
		}
	}
	return try(it.list.another(element.value), "")
}

// reordering exchanges the item with the next one.
func (e *editor) reordering(it item) *edit {
	if !it.list.isOrdered() || slices.ContainsFunc(it.parallel, func(list input) bool { return !list.isOrdered() }) {
		return nil
	}
	for position := range maxPositions + 1 {
		if position == it.position {
			continue
		}
		other, ok := e.itemAt(it, position)
		// Only one entry of a list with one for each instance can be exchanged.
		if !ok || other.instances > 1 && slices.ContainsFunc(it.parallel, func(list input) bool { return list.length() != it.list.length() }) {
			continue
		}
		reordering := newEdit(Reorder, it.list.exchanged(it.position, other.position))
		// Where the list is sorted before use, the entries of a parallel list stay where they are.
		if len(it.parallel) > 0 && e.original.plan(reordering).touched() > 0 {
			for _, list := range it.parallel {
				reordering.changes = append(reordering.changes, list.exchanged(e.entry(it, list), e.entry(other, list)))
			}
		}
		if keys := e.rekeying(reordering); !keys.ok || e.original.plan(reordering).invalid {
			return nil
		}
		return reordering
	}
	return nil
}
