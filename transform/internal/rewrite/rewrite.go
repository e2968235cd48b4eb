// Package rewrite gives blocks their keys, and makes every reference to them mean what it did.
//
// It builds one form, which is always faithful, and lets the rules improve its look:
//
//	KEYS      = G ? [for item in L : KEY] : []
//	for_each  = { for i, key in KEYS : key => { index = i } }
//	count.index  →  each.value.index
//	R            →  [for key in KEYS : R[key]]
package rewrite

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/rewrite/rule"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// Style says how far a family's rewrite may depart from the general form.
type Style uint8

// The styles, in the order in which they are tried.
const (
	// ByItem reads items and siblings without the position, and applies the rules.
	ByItem Style = iota
	// ByPosition keeps each lookup as it is written, and applies the rules.
	ByPosition
	// General is the general form.
	General
)

// Target is a block to migrate.
type Target struct {
	*shape.Member
	Family *shape.Family
	Source *shape.Source
	// Key is an expression of shape.Item and shape.OldKey.
	Key   hclgen.Expr
	Style Style
	// Frozen is the table whose entries go before Key, if it has a name. The rewrite does not declare it.
	Frozen config.Ref
	// Large asks for the form of for_each that engines plan fastest.
	Large bool
}

// Request is the work in one module.
type Request struct {
	Module  *config.Module
	Targets []*Target
	// Runs are those in the tests of other modules that run this one.
	Runs []config.Run
	// Linked reports whether another module has a file too.
	Linked func(*config.File) bool
	// Secret tells in how many of the module's instances a value is sensitive.
	Secret func(syntax.Expr) (some, all bool)
	// Ephemeral reports whether a value is ephemeral in any of them, and Unsure whether it is unknown, empty or made up.
	Ephemeral, Unsure func(syntax.Expr) bool
	// Retarget gives an instance address its keys of today. If a migrated block in it has no one
	// key for its step, as when the step has no index, it returns that block.
	Retarget func(addr.Path) (addr.Path, *config.Block)
	// Callee is the module of a call, or nil.
	Callee func(call addr.Block) *config.Module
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
}

type target struct {
	rule.Block
	family    *shape.Family
	style     Style
	frozen    config.Ref
	instances *rule.Local
}

type rewriter struct {
	Request
	Result
	draft    *rule.Draft
	edits    *hclgen.Edits
	targets  map[addr.Block]*target
	families map[*shape.Family][]*target
	locals   map[localID]*rule.Local
}

// Module rewrites a module. An error is a fault of tfmod, not of its input.
func Module(request Request) (*Result, error) {
	r := &rewriter{
		Request: request, edits: hclgen.NewEdits(request.Module),
		Result:  Result{Touched: map[string][]*config.Block{}, Obstacles: map[*config.Block]*finding.Reason{}},
		draft:   &rule.Draft{Module: request.Module, Callee: request.Callee, Unsure: request.Unsure, Secret: func(e syntax.Expr) bool { some, _ := request.Secret(e); return some }},
		targets: map[addr.Block]*target{}, families: map[*shape.Family][]*target{}, locals: map[localID]*rule.Local{},
	}
	r.draft.IsShared = func(file *config.File) bool { return len(r.Runs) > 0 || r.Linked(file) }
	for _, given := range request.Targets {
		callee := r.Callee(given.Block.Addr)
		t := &target{family: given.Family, style: given.Style, frozen: given.Frozen, Block: rule.Block{
			Member: given.Member, Source: given.Source, Key: given.Key, General: given.Style == General, Large: given.Large, Typed: callee != nil && callee.TypedOutputs(),
		}}
		r.targets[given.Block.Addr], r.families[t.family] = t, append(r.families[t.family], t)
		r.draft.Blocks = append(r.draft.Blocks, &t.Block)
	}
	if r.checkDeclarations(); len(r.Obstacles) > 0 {
		return &r.Result, nil
	}
	// What a family shares is named after the first block that needs it, and stands beside that.
	for _, given := range slices.SortedStableFunc(slices.Values(request.Targets), func(a, b *Target) int { return len(a.Guards) - len(b.Guards) }) {
		r.prepare(r.targets[given.Block.Addr])
	}
	for _, file := range r.Module.Files {
		for _, block := range file.Body.Blocks {
			r.block(file, block)
		}
	}
	for _, run := range r.Runs {
		r.foreignRun(run)
	}
	if len(r.Obstacles) > 0 {
		return &r.Result, nil
	}
	rule.Apply(r.draft)
	err := r.print()
	return new(r.Result), err // A copy, or it would keep every tree alive.
}

// obstruct records the first reason why a block cannot be migrated.
func (r *rewriter) obstruct(block *config.Block, code string, at hcl.Range, cause, remedy string) {
	if r.Obstacles[block] == nil {
		r.Obstacles[block] = &finding.Reason{Code: code, At: finding.At(at), Cause: cause, Remedy: remedy}
	}
}
