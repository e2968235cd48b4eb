// Package moves turns the pairing of state and configuration into moved blocks or scripts.
package moves

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/statetree"
)

// Deployment is one environment of a root, with the keys that its blocks get.
type Deployment struct {
	Environment *project.Environment
	Rekeys      map[*config.Block]*match.Rekey
	// Frozen gives the numbers that a block's items have for keys, by their names, if it is frozen. It may be nil.
	Frozen func(scope addr.Path, block *config.Block) (numbers map[addr.Key]addr.Key, frozen bool)
	// Variables are those that Options.Edited is given, if they are not nil.
	Variables map[string]cty.Value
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
	// Edited is the root after those edits, or nil. Pinned says that they include pins.
	Edited *config.Tree
	Pinned bool
	// Left reports whether a block of that tree keeps its positions, or is inside a call that does. It may be nil.
	Left func(*config.Tree, *config.Block) bool
}

// Outcome is the moves of one root. With Objections it has no Changes: drop those blocks and plan again.
type Outcome struct {
	Moves     []finding.Move
	Count     map[*config.Block]int
	MovesFile string
	Scripts   []string
	// StateMoves are those of the Scripts. Without scripts, they are those that would save an object, and that no moved block can make.
	StateMoves []StateMove
	Changes    []edit.Change // Old is the content on disk.
	Destroys   []finding.Destroy
	// Replacements are the objects that the next plan replaces, with the Changes made.
	Replacements []finding.Replacement
	Objections   map[*config.Block]*finding.Reason
	// Numbered lists the items of the re-keyed blocks, if there are Objections.
	Numbered map[*project.Environment][]Numbered
	// Stored is each state as the existing moved blocks leave it, and Landed as the new ones do.
	Stored, Landed map[*project.Environment]*statetree.Node
	// Missing lists, by environment name, the declared managed instances that have no object.
	Missing map[string][]addr.Path
	// Was maps the old key of each declared instance to the key that its object has in
	// state, after the existing moved blocks. A new instance is absent.
	Was   func(environment string, scope addr.Path, block *config.Block) map[addr.Key]addr.Key
	Notes []finding.Note
}

// Plan finds the moves that take every deployment of a root to the new keys.
func Plan(root *project.Root, deployments []Deployment, o Options) (*Outcome, error) {
	p := newPlanner(root, o)
	for _, d := range deployments {
		if err := p.add(d); err != nil {
			return nil, err
		}
	}
	for _, env := range p.environments {
		p.requireKeys(env)
	}
	return p.finish()
}

// planner holds the moves of one root while they are checked.
type planner struct {
	root    *project.Root
	options Options
	outcome *Outcome
	keyed   bool // The configuration has its new addresses already.

	existing     []*layout.Statement
	existingSet  *layout.Set
	environments []*environment
	// own holds the existing statements that tfmod wrote, and obsolete those that are to be deleted.
	own, obsolete map[*layout.Statement]bool
}

func newPlanner(root *project.Root, o Options) *planner {
	p := &planner{root: root, options: o, existing: layout.Statements(root.Tree), obsolete: map[*layout.Statement]bool{}}
	for _, extra := range root.ExtraMoved() {
		p.existing = append(p.existing, &layout.Statement{From: extra.From, To: extra.To, Source: &extra})
	}
	p.existingSet, p.own = layout.NewSet(p.existing), ownAmong(p.existing)
	p.outcome = &Outcome{Count: map[*config.Block]int{}, Objections: map[*config.Block]*finding.Reason{}, Missing: map[string][]addr.Path{}}
	p.outcome.Stored, p.outcome.Landed = map[*project.Environment]*statetree.Node{}, map[*project.Environment]*statetree.Node{}
	return p
}

func (p *planner) finish() (*Outcome, error) {
	was := history{}
	for _, env := range p.environments {
		p.describe(env)
		was.record(env)
		p.outcome.Stored[env.Environment], p.outcome.Landed[env.Environment] = env.state, env.state
		if p.options.StateMv && env.state != nil {
			p.outcome.Landed[env.Environment] = statetree.Arrange(env.destinations())
		}
	}
	p.outcome.Was = was.lookup
	if p.options.StateMv {
		if err := p.writeScripts(); err != nil {
			return nil, err
		}
	} else if err := p.writeBlocks(); err != nil {
		return nil, err
	}
	if len(p.outcome.Objections) > 0 {
		p.listNumbered()
		return p.outcome, nil
	}
	for _, env := range p.environments {
		if err := p.listReplacements(env); err != nil {
			return nil, err
		}
	}
	return p.outcome, nil
}

func (p *planner) writeBlocks() error {
	moves := p.union()
	p.checkVersion(moves)
	p.checkUnseen(moves)
	moves = p.checkTogether(moves)
	if len(p.outcome.Objections) > 0 {
		return nil
	}
	for _, m := range moves {
		p.outcome.Moves = append(p.outcome.Moves, m.written())
		p.outcome.Count[m.block]++
	}
	return p.writeMovesFile(moves)
}

// object records the first reason why a block cannot be moved.
func (p *planner) object(block *config.Block, code, remedy, format string, args ...any) {
	if p.outcome.Objections[block] == nil {
		p.outcome.Objections[block] = &finding.Reason{Code: code, Cause: fmt.Sprintf(format, args...), Remedy: remedy, At: block.At()}
	}
}
