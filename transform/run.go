package transform

import (
	"context"
	"errors"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/project/paths"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/pin"
	"github.com/tfmod/tfmod/transform/internal/prove"
	"github.com/tfmod/tfmod/transform/internal/rewrite"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// run is one migration or scan, as it passes from detection to moves.
type run struct {
	project  *project.Project
	options  Options
	selected *selection
	// scanning means that no state is needed, and that samples stand in for missing inputs.
	scanning bool
	// loader reads the files with the extensions: pins, and what carries names across modules to where wishes asked for them.
	loader     *config.Loader
	extensions []extension
	wishes     []wish

	roots   []*root
	modules []*module
	byDir   map[string]*module
	blocks  map[*config.Block]*block
	edited  struct {
		files  map[string][]byte
		loader *config.Loader
	}
	// positions is nil until the blocks have their keys.
	positions *positions
	// frozen is the rewritten text with the tables of the frozen families, or nil.
	frozen *pin.Result

	gaps   []*inventory.Gap
	errors []*Reason
	notes  []Note
}

// root is a root module with the environments in which it is deployed.
type root struct {
	*project.Root
	// modules lists the editable ones that it reaches.
	modules     []*module
	deployments []*deployment
	// held lists why none of the blocks that it reaches can be migrated.
	held    []*Reason
	outcome *moves.Outcome
	edited  *config.Tree
	// frozen holds the families whose older items keep their numbers here.
	frozen map[*family]bool
}

// module is a folder of configuration, which is rewritten once for all its callers.
type module struct {
	*config.Module
	// concerned is set if its blocks are the user's to migrate in this run.
	concerned bool
	callers   []caller // Those of one root stand together.
	instances trial.ModuleInstances
	blocks    []*block

	// rewritten and proof are nil while the set of migrated blocks has changed since.
	rewritten *rewrite.Result
	proof     *prove.Result
}

// caller is one way in which a root reaches a module.
type caller struct {
	root *root
	tree *config.Tree
}

// block is a positional block. It is migrated for as long as no pass objects.
type block struct {
	*config.Block
	module *module
	status Status
	reason *Reason

	member *shape.Member // Nil if it has no family.
	family *family
}

type family struct {
	*shape.Family
	number int
	blocks []*block
	choice *key.Choice
	// table has a name once the family is frozen in some root.
	table config.Ref
	// style is the nicest form of rewrite that no proof has refuted.
	style     rewrite.Style
	stability *Stability
}

func newRun(p *project.Project, roots []*project.Root, options Options) *run {
	r := &run{project: p, options: options, loader: p.Loader}
	r.index(roots)
	return r
}

// index lists the modules of some roots, with their callers.
func (r *run) index(roots []*project.Root) {
	r.roots, r.modules, r.byDir, r.blocks = nil, nil, map[string]*module{}, map[*config.Block]*block{}
	for _, loaded := range roots {
		own := &root{Root: loaded, frozen: map[*family]bool{}}
		r.roots = append(r.roots, own)
		if loaded.Tree == nil {
			continue
		}
		for tree := range loaded.Tree.All() {
			if tree.ReadOnly {
				continue
			}
			m := r.byDir[tree.Module.Dir]
			if m == nil {
				m = &module{Module: tree.Module}
				r.byDir[m.Dir], r.modules = m, append(r.modules, m)
			}
			m.callers = append(m.callers, caller{own, tree})
		}
	}
	for _, m := range r.modules {
		for i, c := range m.callers {
			if i == 0 || m.callers[i-1].root != c.root {
				c.root.modules = append(c.root.modules, m)
			}
		}
	}
	r.markConcerned()
}

// analyse finds the positional blocks, and a key for each family that may be migrated.
func (r *run) analyse(ctx context.Context) (err error) {
	if r.selected, err = r.selection(); err != nil {
		return err
	}
	for _, root := range r.roots {
		if root.Err != nil && !root.Outside && !root.Undeployed {
			r.fail(reasonOf(root.Err))
		}
	}
	if err := r.deploy(ctx); err != nil {
		return err
	}
	for _, m := range r.modules {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.detect(m); err != nil {
			return err
		}
	}
	r.checkLimits()
	return nil
}

// leave takes a block out of the migration. It reports whether it was still in.
func (r *run) leave(declared *config.Block, reason *Reason) bool {
	b := r.blocks[declared]
	if b == nil || b.status != Migrated {
		return false
	}
	b.status, b.reason = Left, reason
	b.module.rewritten, b.module.proof = nil, nil
	return true
}

func (r *run) leaveAll(reasons map[*config.Block]*Reason) (left bool) {
	for declared, reason := range reasons {
		left = r.leave(declared, reason) || left
	}
	return left
}

func (r *run) isMigrated(declared *config.Block) bool {
	return r.blocks[declared] != nil && r.blocks[declared].status == Migrated
}

func migrated(blocks []*block) []*block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *block) bool { return b.status != Migrated })
}

// reached lists the positional blocks of the modules that a root reaches.
func (root *root) reached() []*block {
	var blocks []*block
	for _, m := range root.modules {
		blocks = append(blocks, m.blocks...)
	}
	return blocks
}

func (r *run) fail(reason *Reason) { r.errors = append(r.errors, reason) }

// distinctBy keeps the first of the items that have the same identity.
func distinctBy[T any, K comparable](items []T, identity func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		key := identity(item)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func distinct[T comparable](items []T) []T { return distinctBy(items, func(item T) T { return item }) }

func distinctReasons(reasons []*Reason) []*Reason {
	return distinctBy(reasons, func(reason *Reason) Reason { return *reason })
}

func reasonOf(err error) *Reason {
	if reason, ok := errors.AsType[*Reason](err); ok {
		return reason
	}
	return &Reason{Code: finding.CodeInternal, Cause: err.Error(), Remedy: "report this as a fault of tfmod"}
}

// name is a path as messages show it.
func (r *run) name(path string) string { return paths.Relative(r.project.Top, path) }
