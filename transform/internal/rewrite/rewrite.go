// Package rewrite turns positional blocks into keyed ones, and keeps the meaning of every reference to them.
//
// One form is always faithful, and the others are simplifications of it:
//
//	for_each = { for i, item in L : KEY => i }    count.index → each.value
//	R[*].id  → [for item in L : R[KEY].id]        R[n] → R[KEY of L[n]]
package rewrite

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
)

// Target is a block to migrate.
type Target struct {
	*detect.Member
	Family *detect.Family
	Key    *key.Choice
	// Large asks for the form of for_each that engines plan fastest.
	Large bool
	// Pins is shared by a family whose positions are written down, and otherwise nil.
	Pins *Pins
}

// Request is the work in one module.
type Request struct {
	Module  *config.Module
	Targets []*Target
	// Secret tells in how many of the module's instances a condition is sensitive.
	Secret func(condition syntax.Expr) (some, all bool)
	// Retarget gives an instance address its keys of today. If a migrated block in it has no one
	// key for its step, as when the step has no index, it returns that block.
	Retarget func(addr.Path) (addr.Path, *config.Block)
	// Typed reports whether references to a call give a list, as they do when all its outputs declare a type.
	Typed func(call *config.Block) bool
	// Additions carry pins to the modules below.
	Additions Additions
}

// Result is the edited module.
type Result struct {
	// Files has the new content of each changed file, by its real path.
	Files map[string][]byte
	// Touched lists the targets whose migration edits each of those files.
	Touched map[string][]*config.Block
	// Obstacles names the targets that cannot be migrated. With any, Files means nothing.
	Obstacles map[*config.Block]*finding.Reason
	// Rekeyed lists the existing locals that now hold the new keys.
	Rekeyed []string
	// Live gives, for each local that holds pins, the expression of the positions that it replaces.
	Live map[string]string
	// Positional lists the places in and around each target that still depend on a position.
	Positional map[*config.Block][]finding.Note
	// PinHelps marks the targets that use a position as data, and Pinned those that read it from pins.
	PinHelps, Pinned map[*config.Block]bool
}

type rewriter struct {
	Request
	Result
	targets map[addr.Block]*target
	ordered []*target
	locals  locals
	// file is the one being edited.
	file *config.File
}

// Module rewrites a module. An error is a fault of tfmod, not of its input.
func Module(request Request) (*Result, error) {
	r := &rewriter{Request: request, targets: map[addr.Block]*target{}}
	groups := map[*detect.Family]*group{}
	for _, t := range request.Targets {
		if groups[t.Family] == nil {
			groups[t.Family] = &group{wanted: map[string]bool{}}
		}
		own := &target{Target: t, group: groups[t.Family]}
		own.group.members = append(own.group.members, own)
		r.targets[t.Block.Addr], r.ordered = own, append(r.ordered, own)
	}
	// The first round learns which keys need a local, and the second which for_each expressions then repeat.
	r.round()
	r.settle()
	r.round()
	for _, g := range groups {
		g.repeated = g.forEaches
	}
	splices := r.round()
	if len(r.Obstacles) > 0 {
		return &r.Result, nil
	}
	r.locals.place(splices)
	r.declarePinVariables(splices)
	for file, edits := range splices {
		if len(edits) == 0 {
			continue
		}
		src, err := apply(file, edits)
		if err != nil {
			return nil, err
		}
		r.Files[file.Path] = src
	}
	return &r.Result, nil
}

func (r *rewriter) round() map[*config.File][]edit.Splice {
	r.Result = Result{
		Files: map[string][]byte{}, Touched: map[string][]*config.Block{}, Obstacles: map[*config.Block]*finding.Reason{},
		Live: map[string]string{}, Positional: map[*config.Block][]finding.Note{}, PinHelps: map[*config.Block]bool{}, Pinned: map[*config.Block]bool{},
	}
	r.locals = locals{module: r.Module}
	for _, t := range r.ordered {
		r.prepare(t)
		t.group.forEaches = map[string]int{}
	}
	splices := map[*config.File][]edit.Splice{}
	for _, file := range r.Module.Files {
		r.file = file
		for _, block := range file.Body.Blocks {
			splices[file] = append(splices[file], r.block(block)...)
		}
	}
	return splices
}

// obstruct records the first reason why a block cannot be migrated.
func (r *rewriter) obstruct(block *config.Block, reason *finding.Reason) {
	if r.Obstacles[block] == nil {
		r.Obstacles[block] = reason
	}
}
