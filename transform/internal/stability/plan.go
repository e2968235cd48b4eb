package stability

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// plan counts what the engine would do after an edit.
type plan struct {
	blocks []*blockPlan
	byName map[string]*blockPlan
	// stops is set if the engine would give an error; invalid, if that is not just for want of values that are known after apply.
	stops, invalid bool
	// stopsForNew is set in place of those for an error in a new instance, which may only lack its pin.
	stopsForNew bool
	// failsToday is set if an expression fails without the edit too.
	failsToday bool
	pastLimit  bool
}

// blockPlan is the part of a plan for one block, in all the instances of its module.
type blockPlan struct {
	module addr.Path // Without keys.
	block  addr.Block
	name   string

	created, deleted, replaced, updated int
	// listing counts those of the replaced and updated instances in which only lists gain, lose or reorder members.
	listing int
	// first is today's instance that is the first to change or fail.
	first *eval.Instance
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
	return max(b.created, b.deleted) + b.replaced + b.updated
}

func (b *blockPlan) destroyed() int { return b.deleted + b.replaced }

func (p *plan) touched() (n int) {
	for _, b := range p.blocks {
		n += b.touched()
	}
	return n
}

func (p *plan) destroyed() (n int) {
	for _, b := range p.blocks {
		n += b.destroyed()
	}
	return n
}

// outcome counts what an edit of some kind disturbs. The plan of the same item's removal, in the best version,
// shows which objects are the item's own, and which list the items.
func (p *plan) outcome(kind Kind, removal *plan) Outcome {
	sum := Outcome{Stops: p.stops}
	for _, b := range p.blocks {
		o := b.outcome(kind, removal.of(b))
		sum.Replaced, sum.Updated, sum.Listing = sum.Replaced+o.Replaced, sum.Updated+o.Updated, sum.Listing+o.Listing
	}
	return sum
}

// outcome takes the instances that a block gains or loses for the item's own, wherever they are.
func (b *blockPlan) outcome(kind Kind, removal *blockPlan) Outcome {
	replaced := b.replaced + min(b.created, b.deleted)
	changed := replaced + b.updated
	if kind == Change {
		changed = max(0, changed-max(0, removal.deleted-removal.created))
	}
	listing := min(changed, removal.listing)
	replaced = min(replaced, changed-listing)
	return Outcome{Replaced: replaced, Updated: changed - listing - replaced, Listing: listing}
}
