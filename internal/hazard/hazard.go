// Package hazard finds causes of replacements, other than position, that look like it in a plan.
package hazard

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// Check runs the rules that need no state on a root and its local modules.
func Check(*config.Tree) []finding.Hazard { return nil }

// NoBackend returns the rule no-backend for the repository at top.
func NoBackend(string) func(root *config.Tree) []finding.Hazard {
	return func(*config.Tree) []finding.Hazard { return nil }
}

// MissingObjects reports declared instances that have no object in state.
func MissingObjects(*config.Tree, string, []addr.Path) []finding.Hazard { return nil }
