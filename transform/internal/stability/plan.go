package stability

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
)

// plan counts what the engine would do after an edit.
type plan struct {
	blocks []*blockPlan
	byName map[string]*blockPlan
	// stops is set if the engine would give an error; invalid, if that is not just for want of values that are known after apply.
	stops, invalid bool
	// failsToday is set if an expression fails without the edit too.
	failsToday bool
	pastLimit  bool
}

type blockAddress struct {
	module addr.Path // Without keys.
	block  addr.Block
	name   string
}

// blockPlan is the part of a plan for one block, in all the instances of its module.
type blockPlan struct {
	blockAddress
	created, deleted, replaced, updated int
	// listing counts the instances that change only in a list of the items. They are not among the replaced and updated.
	listing, listingReplaced int
	// arguments has the names of those that changed otherwise.
	arguments []string
	fails     bool
}

func (p *plan) where(holds func(*blockPlan) bool) []*blockPlan {
	return slices.DeleteFunc(slices.Clone(p.blocks), func(b *blockPlan) bool { return !holds(b) })
}

// of is the part of this plan for the block that b is about.
func (p *plan) of(b *blockPlan) *blockPlan {
	if own := p.byName[b.name]; own != nil {
		return own
	}
	return &blockPlan{}
}

func (b *blockPlan) blame(argument string) {
	if !slices.Contains(b.arguments, argument) {
		b.arguments = append(b.arguments, argument)
	}
}

func (b *blockPlan) touched() int {
	return max(b.created, b.deleted) + b.replaced + b.updated + b.listing
}

// changed counts the disturbed instances of a block. A changed field may change as many as go with its item.
func (e *edit) changed(b *blockPlan) int {
	changed := min(b.created, b.deleted) + b.replaced + b.updated
	if e.kind == Change {
		removal := e.removal.of(b)
		changed -= max(0, removal.deleted-removal.created)
	}
	return max(0, changed)
}

func (p *plan) touched() (n int) {
	for _, b := range p.blocks {
		n += b.touched()
	}
	return n
}

func (p *plan) destroyed() (n int) {
	for _, b := range p.blocks {
		n += b.deleted + b.replaced + b.listingReplaced
	}
	return n
}

// outcome takes the instances that a block gains or loses for the item's own, wherever they are.
func (e *edit) outcome(p *plan) Outcome {
	outcome := Outcome{Stops: p.stops}
	for _, b := range p.blocks {
		// What merely holds two items that changed places, such as a link between neighbours, does not list them all.
		if e.kind == Reorder && e.removal.of(b).listing == 0 {
			b = &blockPlan{blockAddress: b.blockAddress, created: b.created, deleted: b.deleted, replaced: b.replaced + b.listingReplaced, updated: b.updated + b.listing - b.listingReplaced}
		}
		changed := e.changed(b)
		replaced := min(changed, b.replaced+min(b.created, b.deleted))
		outcome.Replaced += replaced
		outcome.Updated += changed - replaced
		outcome.Listing += b.listing
	}
	return outcome
}
