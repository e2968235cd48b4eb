// Package shape finds the blocks whose instances are named by position, groups those that share positions
// into families, and says what the positions stand for. It goes by what expressions mean.
//
// Each way to repeat a block is a shape, in a file of its own. What it makes is a Source, which does not tell its shape.
package shape

import (
	"slices"

	"github.com/tfmod/tfmod/internal/syntax"
)

type shape struct {
	// sources gives what could name a family's instances, best first.
	sources func(*Family) []*Source
	// order is the same for the members that this shape puts in one family, or "". It may be nil.
	order func(*Member) string
	// final is set if no later shape can be right where this one applies.
	final bool
}

// shapes is the table of all shapes, the better sources first.
func shapes() []shape {
	return []shape{
		{sources: listOrMap, final: true},
		{sources: indexKeyed, final: true},
		{sources: numberedMap, final: true},
		{sources: repetitions, final: true},
		{sources: setProduct},
		{sources: columns},
		{sources: lists},
		{sources: sum},
		{sources: longest, order: longestOrder},
		{sources: product, order: productOrder},
		{sources: ceilProduct},
		{sources: prefixes},
		{sources: sideBySide},
		{sources: branches, order: branchesOrder},
	}
}

// findSources asks each shape, which sees in f.Sources what those before it found.
func (f *Family) findSources() bool {
	f.Sources = nil
	for _, shape := range shapes() {
		if len(f.Members) == 0 {
			break
		}
		found := shape.sources(f)
		for _, s := range found {
			if !slices.ContainsFunc(f.Sources, func(other *Source) bool { return syntax.Same(other.Items, s.Items) }) {
				f.Sources = append(f.Sources, s)
			}
		}
		if shape.final && len(found) > 0 {
			break
		}
	}
	return len(f.Sources) > 0
}
