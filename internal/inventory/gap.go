// Package inventory records what a run has seen: the files that it read, and the gaps, which it could not read.
package inventory

import (
	"path/filepath"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// Gap is a caller that may exist and could not be read, so that its objects can get no moves.
type Gap struct {
	*finding.Reason
	// Dir is where it lies. Declaring that folder undeployed dismisses the gap.
	Dir string
	// Reach lists, sorted, the modules that it may call and the files that it may link to.
	Reach []string
	// Anywhere means that nothing shows what it calls.
	Anywhere bool
	// Unread means that Dir may hold roots that are not among those that were found.
	Unread bool
}

// Reaches reports whether a change to a module could touch the gap's objects. A gap that may lead
// anywhere is taken to call only modules, and not a root that has a state of its own.
func (g *Gap) Reaches(module *config.Module, callable bool) bool {
	has := func(path string) bool {
		_, found := slices.BinarySearch(g.Reach, path)
		return found
	}
	return g.Anywhere && callable || has(module.Dir) ||
		slices.ContainsFunc(module.Files, func(f *config.File) bool { return !f.Test && (has(f.Path) || has(filepath.Dir(f.Path))) })
}
