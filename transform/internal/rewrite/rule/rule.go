// Package rule makes the general form of a rewrite more like what a person writes. Each rule
// has a file, which opens with before, after and its precondition. There, R is a migrated block, INSTANCES
// its instances as references saw them, KEYS their keys in that order, and L its source.
package rule

import "github.com/tfmod/tfmod/transform/internal/hclgen"

// rules is the table of all rules, in an order in which each finds what it looks for.
var rules = []func(*Draft){
	sameKeys,
	chooseForEach,
	rekeyInPlace,
	readEach,
	loopInAnyOrder,
	pickInstance,
	nthKey,
	sortedInstances,
	shareInstances,
	loopOverKeys,
	pickKey,
	itemsInAnyOrder,
	spellKeys,
	loopOverRange,
	shareSource,
	(*Draft).InlineLocals,
	loopItem,
	dynamicItem,
	searchedItem,
	dropConversions,
	wholeSlice,
	shareForEach,
	dropUnreadLocals,
}

// These choose the for_each of a block that had a count, and of one that had a for_each.
var (
	forCounted = []func(choice) bool{forEachLeader, forEachMap, forEachSet, forEachItem}
	forLooped  = []func(choice) bool{loopAsSet, loopEntry}
)

// Apply runs the rules.
func Apply(d *Draft) {
	for _, rule := range rules {
		rule(d)
	}
}

// chooseForEach gives each block the first for_each that suits it. The general one stays if none does.
func chooseForEach(d *Draft) {
	_, reads := d.Live()
	for _, b := range d.Blocks {
		reads[b.Keys]--
	}
	for _, b := range d.Blocks {
		c := choice{Draft: d, Block: b, keysAreRead: reads[b.SharedKeys] > 0}
		rules := forCounted
		if b.Loop != nil {
			rules = forLooped
		}
		for _, rule := range rules {
			if b.General || rule(c) {
				break
			}
		}
	}
}

// readEach puts what they stand for in place of TheItem and TheIndex.
func readEach(d *Draft) {
	for _, b := range d.Blocks {
		for _, a := range b.Arguments {
			a.Value = hclgen.Substitute(hclgen.Substitute(a.Value, TheItem, b.Item), TheIndex, b.Index)
		}
	}
}

// choice is a block whose for_each is being chosen.
type choice struct {
	*Draft
	*Block
	// keysAreRead is set if more than a general for_each reads the family's KEYS.
	keysAreRead bool
}
