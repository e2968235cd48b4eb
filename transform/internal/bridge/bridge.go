// Package bridge finds the names behind a list of ids, and carries them across module boundaries.
//
// Ids are unknown until apply, so they are no keys; but the block that makes them has keys. These reach another module
// by additions only: an output beside the list, an optional variable, an argument in each call that has names to pass.
// Additions change no value, so the configuration that holds them is migrated and proven like any other.
package bridge

import (
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Root is a root module with its evaluations, as on an empty state.
type Root struct {
	Tree *config.Tree
	// Scopes lists the instances of one of its modules, in every environment.
	Scopes func(*config.Tree) []*eval.Scope
	// Library is set if others may call it, with inputs that are unknown; Example if it only shows or tests a module.
	Library, Example bool
}

// Wish is a list that blocks are repeated over, and whose items are unknown for some callers.
type Wish struct {
	Module *config.Module
	List   syntax.Expr
	// Blocks maps each block to the condition under which it has an instance for each item, which may be nil.
	Blocks map[*config.Block]hclgen.Expr
	// HasObjects is false if the blocks are all data sources, which no shift can replace.
	HasObjects bool
	// Own gives the key that the callers in Served can have without names. It may be nil.
	Own    func(item hclgen.Expr) hclgen.Expr
	Served map[*config.Tree]bool
}

// Request is a repository with the lists that need names.
type Request struct {
	Roots  []Root
	Wishes []*Wish
	// Keys lists the keys that a positional block is about to get, in the order of its instances; or returns nil.
	Keys func(*config.Block) hclgen.Expr
	// Closed reports whether a module has callers that cannot be read, or is otherwise not to be changed.
	Closed func(*config.Module) bool
	// Published reports whether a module's callers are out of sight, examples aside.
	Published func(*config.Module) bool
}

// Plan is the names that were found, with the additions that carry them.
type Plan struct {
	// Files has the content of each file with its additions, by its real path.
	Files map[string][]byte

	lists     map[listID]*Names
	additions []*addition
	originals map[string][]byte
}

type listID struct{ dir, list string }

// Find traces each list back to names. It returns nil if none has any. An error is a fault of tfmod.
func Find(request Request) (*Plan, error) {
	t := newTracer(request)
	plan := &Plan{lists: map[listID]*Names{}}
	for _, wish := range request.Wishes {
		id := listID{wish.Module.Dir, syntax.Canonical(wish.List)}
		if found := t.wished(wish); found.useful && plan.lists[id] == nil {
			plan.lists[id], plan.additions = t.publish(wish, &found), union(plan.additions, found.needs)
		}
	}
	if len(plan.lists) == 0 {
		return nil, nil
	}
	return plan, plan.write()
}

// Changed is a plan for changes that were made elsewhere, so that Finish and Relocate serve those too.
func Changed(changes map[string]edit.Change) *Plan {
	p := &Plan{Files: map[string][]byte{}, originals: map[string][]byte{}}
	for path, change := range changes {
		p.Files[path], p.originals[path] = change.New, change.Old
	}
	return p
}

// Names gives those of a list in a module that has the additions, or nil.
func (p *Plan) Names(module *config.Module, list syntax.Expr) *Names {
	if p == nil || list == nil {
		return nil
	}
	return p.lists[listID{module.Dir, syntax.Canonical(list)}]
}
