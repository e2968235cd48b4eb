// Package rule makes the general form of a rewrite more like what a person writes. Each rule
// has a file, which opens with before, after and its precondition. There, R is a migrated block, INSTANCES
// its instances as references saw them, KEYS their keys in that order, and L its source.
package rule

// Apply runs the rules, in an order in which each finds what it looks for.
func Apply(d *Draft) {
	for _, rule := range []func(*Draft){
		chooseForEach,
		loopInAnyOrder,
		pickInstance,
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
		searchedItem,
		dropConversions,
		shareForEach,
	} {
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
		rules := []func(choice) bool{forEachLeader, forEachMap, forEachSet, forEachItem}
		if b.Loop != nil {
			rules = []func(choice) bool{loopAsSet, loopEntry}
		}
		for _, rule := range rules {
			if b.General || rule(c) {
				break
			}
		}
	}
	rekeyInPlace(d)
	for _, b := range d.Blocks {
		b.ReadEach()
	}
}

// choice is a block whose for_each is being chosen.
type choice struct {
	*Draft
	*Block
	// keysAreRead is set if more than a general for_each reads the family's KEYS.
	keysAreRead bool
}
