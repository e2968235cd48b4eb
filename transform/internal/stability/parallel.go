package stability

import (
	"slices"

	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/syntax"
)

// maxRounds bounds the search for lists in step, since each that is found may lead to others.
const maxRounds = 3

// withParallelLists adds the lists that have an entry for each item: without one, the item's own blocks cannot be planned,
// or read another's entry even with pins.
func (e *editor) withParallelLists(it item) item {
	shrinks := func(b *blockPlan) bool { return b.deleted > b.created }
	return e.addingLists(it, shrinks, func(alone *edit, shrunk []*blockPlan) bool {
		staysLive := func(b *blockPlan) bool {
			pinned := e.pinned().plan(alone)
			return !pinned.stops && pinned.of(b).touched() > pinned.of(b).listing
		}
		return slices.ContainsFunc(shrunk, func(b *blockPlan) bool { return e.original.plan(alone).of(b).fails }) || e.Parallel && slices.ContainsFunc(shrunk, staysLive)
	})
}

// removalInStep also takes the item's entry from each list of equal length that is read by position, as when
// a zone is retired with all its subnets. It is nil if there is no such list.
func (e *editor) removalInStep(it item) *edit {
	isDisturbed := func(b *blockPlan) bool { return b.fails || b.touched() > b.listing }
	inStep := e.addingLists(it, isDisturbed, func(alone *edit, disturbed []*blockPlan) bool {
		return slices.ContainsFunc(disturbed, func(b *blockPlan) bool { return isDisturbed(e.original.plan(alone).of(b)) })
	})
	removal := e.removal(inStep)
	if removal.kind = RemoveInStep; len(inStep.parallel) == len(it.parallel) || e.original.plan(removal).invalid {
		return nil
	}
	return removal
}

// addingLists gives an item more parallel lists, from those that are read by the blocks which its removal concerns.
// Whether one belongs to it is judged by a removal from that list alone.
func (e *editor) addingLists(it item, concerns func(*blockPlan) bool, belongs func(alone *edit, concerned []*blockPlan) bool) item {
	for range maxRounds {
		removal, known := e.removal(it), len(it.parallel)
		concerned := e.original.plan(removal).where(concerns)
		for _, list := range e.listsOfEqualLength(it, removal, concerned) {
			if belongs(newEdit(Remove, list.without(0)), concerned) {
				it.parallel = append(slices.Clip(it.parallel), list)
			}
		}
		if len(it.parallel) == known {
			break
		}
	}
	return it
}

// listsOfEqualLength finds the lists that repeated blocks read, that are as long as the item's, and that give the subject no instances.
func (e *editor) listsOfEqualLength(it item, removal *edit, blocks []*blockPlan) []input {
	var found []input
	for _, b := range blocks {
		tree := e.original.Tree.Descend(b.module)
		declared := tree.Module.Blocks[b.block]
		scopes, _ := e.original.today.Scopes(tree)
		if len(scopes) == 0 {
			continue
		}
		scope := scopes[0]
		if slices.Equal(b.module, e.Module.WithoutKeys()) {
			scope = match.ScopeAt(e.original.today.Root, e.Module)
		}
		var expressions []syntax.Expr
		for _, argument := range syntax.Arguments(declared.Body) {
			expressions = append(expressions, argument.Expr)
		}
		for _, list := range listsIn(inputsOf(scope, expressions...), false) {
			equal := list.length() == it.list.length() || it.instances == 1 && list.length() == len(e.positions)
			if equal && !list.computed && !removal.overlaps(list) && !e.givesKeys(list) && !slices.ContainsFunc(found, list.overlaps) && e.isReadByPosition(list) {
				found = append(found, list)
			}
		}
	}
	return found
}

// isReadByPosition reports whether the entries of a list go to different instances of a block, unlike the fields of a record.
func (e *editor) isReadByPosition(list input) bool {
	changing := func(position int) *plan {
		entry := list.element(position)
		return e.original.plan(newEdit(Change, entry.setTo(list.another(entry.value))))
	}
	return slices.ContainsFunc(changing(0).blocks, func(b *blockPlan) bool {
		return b.first != nil && changing(1).of(b).first != nil && changing(1).of(b).first != b.first
	})
}
