package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
)

// pairAny takes the strongest evidence that decides anything.
func (r *relocator) pairAny(classes []*twins) bool {
	for _, exact := range []bool{true, false} {
		accepts := func(n *newcomer, f *fit) bool { return (f.exact() || !exact) && r.admits(n, f) }
		candidates := candidatesOf(classes, noLabel, accepts)
		if len(candidates) == 0 {
			continue
		}
		if r.pairUnique(candidates) {
			return true
		}
		held := r.heldByDependants()
		if r.pairUnique(candidatesOf(classes, noLabel, func(n *newcomer, f *fit) bool { return held.confirm(n, f.orphan) && accepts(n, f) })) {
			return true
		}
		for _, label := range append([]func(addr.Path) string{r.withItsModule}, labels...) {
			if r.pairUnique(candidatesOf(classes, label, accepts)) {
				return true
			}
		}
	}
	return false
}

type candidate struct {
	*newcomer
	fit *fit
	// untried is set where there are too many twins to try each with each. It stands for all those pairs, and is never taken.
	untried bool
}

// candidatesOf lists the accepted pairs that have one label.
func candidatesOf(classes []*twins, label func(addr.Path) string, accepts func(*newcomer, *fit) bool) (candidates []candidate) {
	for _, class := range classes {
		fits, newcomers := map[string][]*fit{}, map[string][]*newcomer{}
		for _, f := range class.fits {
			fits[label(f.at)] = append(fits[label(f.at)], f)
		}
		for _, n := range class.newcomers {
			newcomers[label(n.at)] = append(newcomers[label(n.at)], n)
		}
		for _, n := range class.newcomers {
			own, rivals := fits[label(n.at)], newcomers[label(n.at)]
			if len(own)*len(rivals) <= maxCombinations {
				for _, f := range own {
					if accepts(n, f) {
						candidates = append(candidates, candidate{newcomer: n, fit: f})
					}
				}
			} else if n == rivals[0] {
				for i := range max(len(own), len(rivals)) {
					candidates = append(candidates, candidate{rivals[i%len(rivals)], own[i%len(own)], true})
				}
			}
		}
	}
	return candidates
}

// pairUnique pairs where a newcomer and an orphan have only each other.
func (r *relocator) pairUnique(candidates []candidate) (progress bool) {
	choices, suitors := map[*newcomer]int{}, map[*orphan]int{}
	for _, c := range candidates {
		choices[c.newcomer]++
		suitors[c.fit.orphan]++
	}
	for _, c := range candidates {
		if c.untried || choices[c.newcomer] > 1 || suitors[c.fit.orphan] > 1 {
			continue
		}
		progress, r.taken[c.fit.node], r.relocated[c.at.String()] = true, true, c.fit.node
		fromDeclared := r.isDisplaced(c.fit.node) && r.world.Find(c.fit.at) != nil && !slices.Equal(c.fit.at, c.at)
		r.result.Relocations = append(r.result.Relocations, Relocation{c.fit.node, c.at, c.Block, c.fit.Undeclared, c.fit.identified, fromDeclared})
		r.noteModule(c.fit, c.at)
		if rename, renamed := renameBetween(c.fit.at, c.at); renamed {
			r.renames[rename] = true
		}
	}
	return progress
}

func (r *relocator) listAmbiguities(classes []*twins) {
	plausible := func(n *newcomer, f *fit) bool {
		return !r.contested(n, f) && (r.accepts(n, f) || f.undecided() && !r.needsEvidence(n, f))
	}
	index, seen := map[*config.Block]int{}, map[string]bool{}
	for _, c := range candidatesOf(classes, noLabel, plausible) {
		if !plausible(c.newcomer, c.fit) {
			continue
		}
		if _, listed := index[c.Block]; !listed {
			index[c.Block], r.result.Ambiguities = len(r.result.Ambiguities), append(r.result.Ambiguities, Ambiguity{Block: c.Block})
		}
		a := &r.result.Ambiguities[index[c.Block]]
		if object := c.at.WithoutKeys().String() + " " + c.fit.at.String(); !seen[object] {
			seen[object], a.Objects = true, append(a.Objects, c.fit.at)
		}
		if !seen[c.at.String()] {
			seen[c.at.String()], a.Instances = true, append(a.Instances, c.at)
		}
	}
}
