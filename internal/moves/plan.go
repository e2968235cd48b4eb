// Package moves turns the pairing of state and configuration into moved blocks or scripts.
package moves

import (
	"errors"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/project"
)

// Deployment is one environment of a root, with the keys that its blocks get.
type Deployment struct {
	Environment *project.Environment
	Rekeys      map[*config.Block]*match.Rekey
	// Unseen marks a var file whose state is out of sight. It gets no moves of
	// its own, but the root's moves must be exactly right for it too.
	Unseen *project.Unseen
}

// Options say how to move.
type Options struct {
	AllowDestroy bool // Go on although an object with no item has no key to be moved to.
	StateMv      bool // Write a script for each environment instead of moved blocks.
	// Current is the content of a file after the caller's own edits, or nil if it has none. It may be nil.
	Current func(path string) []byte
}

// Outcome is the moves of one root. With Objections it has no Changes: drop those blocks and plan again.
type Outcome struct {
	Moves      []finding.Move
	Count      map[*config.Block]int
	MovesFile  string
	Scripts    []string
	Changes    []edit.Change // Old is the content on disk.
	Destroys   []finding.Destroy
	Objections map[*config.Block]*finding.Reason
	// Missing lists, by environment name, the declared managed instances that have no object.
	Missing map[string][]addr.Path
	// Was maps the old key of each declared instance to the key that its object has in
	// state, after the existing moved blocks. A new instance is absent.
	Was   func(environment string, scope addr.Path, block *config.Block) map[addr.Key]addr.Key
	Notes []finding.Note
}

// Plan finds the moves that take every deployment of a root to the new keys.
func Plan(root *project.Root, deployments []Deployment, o Options) (*Outcome, error) {
	return nil, errors.ErrUnsupported
}
