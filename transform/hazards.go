package transform

import (
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tfmod/tfmod/internal/hazard"
	"github.com/tfmod/tfmod/internal/project"
)

// hazards runs the rules that need no state on the roots that the user asked about.
func hazards(top string, roots []*project.Root) []Hazard {
	noBackend := hazard.NoBackend(top)
	found := make([][]Hazard, len(roots))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, root := range roots {
		if root.Outside || root.Tree == nil {
			continue
		}
		group.Go(func() error {
			if found[i] = hazard.Check(root.Tree); !root.Terragrunt && !root.Undeployed {
				found[i] = append(found[i], noBackend(root.Tree)...)
			}
			return nil
		})
	}
	_ = group.Wait() // No rule fails.
	return distinctHazards(slices.Concat(found...))
}

// distinctHazards drops those that several roots find in one module.
func distinctHazards(all []Hazard) []Hazard {
	type place struct {
		rule string
		at   Location
	}
	seen := map[place]bool{}
	all = slices.DeleteFunc(all, func(h Hazard) bool {
		repeated := seen[place{h.Rule, h.At}]
		seen[place{h.Rule, h.At}] = true
		return repeated
	})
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
