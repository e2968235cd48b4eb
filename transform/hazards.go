package transform

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/hazard"
	"github.com/tfmod/tfmod/internal/parallel"
	"github.com/tfmod/tfmod/internal/project"
)

// hazardRules are the rules that need no state, for one repository.
type hazardRules struct {
	noBackend func(*config.Tree) []Hazard
}

func newHazardRules(top string) *hazardRules { return &hazardRules{hazard.NoBackend(top)} }

// check runs the rules on the roots that the user asked about.
func (h *hazardRules) check(roots []*project.Root) []Hazard {
	found, _ := parallel.Map(roots, func(root *project.Root) ([]Hazard, error) { // No rule fails.
		if root.Outside || root.Tree == nil {
			return nil, nil
		}
		own := hazard.Check(root.Tree)
		if !root.Terragrunt && !root.Undeployed {
			own = append(own, h.noBackend(root.Tree)...)
		}
		return own, nil
	})
	return distinctHazards(slices.Concat(found...))
}

// distinctHazards drops those that several roots find in one module.
func distinctHazards(all []Hazard) []Hazard {
	type identity struct {
		rule string
		at   Location
	}
	all = distinctBy(all, func(h Hazard) identity { return identity{h.Rule, h.At} })
	slices.SortStableFunc(all, func(a, b Hazard) int { return compareLocations(a.At, b.At) })
	return all
}

func (r *run) missingObjects() []Hazard {
	var found []Hazard
	for _, root := range r.roots {
		if root.outcome == nil {
			continue
		}
		for _, environment := range slices.Sorted(maps.Keys(root.outcome.Missing)) {
			found = append(found, hazard.MissingObjects(root.Tree, environment, root.outcome.Missing[environment])...)
		}
	}
	return found
}
