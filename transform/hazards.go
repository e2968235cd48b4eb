package transform

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/hazard"
	"github.com/tfmod/tfmod/internal/parallel"
	"github.com/tfmod/tfmod/internal/project"
)

// hazardsIn runs the rules that need no state on the roots that the user asked about. noBackend is that of their repository.
func hazardsIn(roots []*project.Root, noBackend func(*config.Tree) []Hazard) []Hazard {
	found, _ := parallel.Map(roots, func(root *project.Root) ([]Hazard, error) { // No rule fails.
		if root.Outside || root.Tree == nil {
			return nil, nil
		}
		own := hazard.Check(root.Tree)
		if !root.Terragrunt && !root.Undeployed {
			own = append(own, noBackend(root.Tree)...)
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
