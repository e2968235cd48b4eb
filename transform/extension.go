package transform

import (
	"context"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/bridge"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// extension is a change that keeps every value and lets more blocks have keys, with the configuration that it was made to.
type extension struct {
	*bridge.Plan
	loader *config.Loader
	trees  map[*project.Root]*config.Tree
	// The rest is set for pins: what the variables were, what the var files are now, and what to report.
	variables map[*project.Environment]map[string]cty.Value
	varFiles  map[string][]byte
	pins      int
	notes     []Note
}

// analyseExtended is analyse. Where blocks lack only the names behind their ids, or pins for their items,
// it adds those to the text in memory and starts again. Until finish, the run takes that text for the original.
func (r *run) analyseExtended(ctx context.Context) error {
	for {
		fresh := *r
		err := r.analyse(ctx)
		e := extension{loader: r.loader, trees: map[*project.Root]*config.Tree{}}
		if err == nil && len(r.wishes) > 0 {
			e.Plan, err = bridge.Find(r.bridgeRequest())
		}
		if err == nil && e.Plan == nil {
			err = r.pinItems(ctx, &e)
		}
		if err != nil || e.Plan == nil {
			return err
		}
		fresh.loader, fresh.extensions = r.loader.Edited(e.Files), append(fresh.extensions, e)
		var roots []*project.Root
		for _, root := range r.roots {
			if roots = append(roots, root.Root); root.Tree == nil {
				continue
			}
			e.trees[root.Root] = root.Tree
			if root.Tree, err = fresh.loader.Retree(root.Tree, nil); err != nil {
				return err
			}
		}
		*r = fresh
		r.index(roots)
	}
}

// pinItems makes an extension of the pins that blocks wait for, whose items are computed from a position.
func (r *run) pinItems(ctx context.Context, e *extension) error {
	if !r.options.Pin || slices.ContainsFunc(r.extensions, func(done extension) bool { return done.variables != nil }) {
		return nil
	}
	var nodes []config.Node
	for _, b := range r.blocks {
		for _, c := range b.module.callers {
			if b.status == Left && b.reason.Code == finding.CodePositionalKey {
				nodes = append(nodes, shape.Deciding(c.tree, b.Block)...)
			}
		}
	}
	if len(nodes) == 0 {
		return nil
	}
	if err := r.followPositions(ctx); err != nil {
		return err
	}
	if err := r.writePins(ctx, r.decidesItems(new(config.Graph).Closure(nodes...))); err != nil {
		return err
	}
	p, changes := r.positions, map[string]Change{}
	e.pins = r.addPins(changes)
	e.Plan, e.notes, e.variables = bridge.Changed(changes), r.notes, map[*project.Environment]map[string]cty.Value{}
	e.varFiles = maps.Clone(p.pins.VarFiles)
	for path := range e.varFiles {
		e.varFiles[path] = e.Files[path]
	}
	for i, d := range p.deployments {
		if len(p.pins.VarFiles) > 0 && !p.Environments[i].Guessed {
			e.variables[d.Environment], d.Variables = d.Variables, p.pins.Inputs[i].Variables
		}
	}
	return nil
}

// decidesItems tells the uses that some nodes are computed from. It leaves out those
// whose pins would be listed by the old keys of a block or call that is about to get new ones.
func (r *run) decidesItems(nodes map[config.Node]bool) func(*flow.Use) bool {
	type declaration struct {
		dir      string
		ref      config.Ref
		argument string
	}
	declarations := map[declaration]bool{}
	for n := range nodes {
		if declarations[declaration{n.Tree.Module.Dir, n.Ref, ""}] = true; n.Ref.Kind == config.ToVariable && n.Tree.Parent != nil {
			declarations[declaration{n.Tree.Parent.Module.Dir, config.BlockRef(n.Tree.Call.Addr), n.Ref.Name}] = true
		}
	}
	isPositional := func(m *config.Module, declared *config.Block) bool {
		return declared != nil && r.byDir[m.Dir] != nil && r.isMigrated(r.byDir[m.Dir].Blocks[declared.Addr])
	}
	return func(use *flow.Use) bool {
		for _, c := range use.Choices {
			for tree := c.Env.Scope.Tree; tree.Parent != nil; tree = tree.Parent {
				if isPositional(tree.Parent.Module, tree.Call) {
					return false
				}
			}
		}
		byInstance := syntax.Uses(use.Attribute.Expr, "count", "each") || use.Key != nil && syntax.Uses(use.Key, "count", "each")
		return (!byInstance || !isPositional(use.Module, use.Block)) &&
			(declarations[declaration{use.Module.Dir, use.Declaration, ""}] || declarations[declaration{use.Module.Dir, use.Declaration, use.Attribute.Name}])
	}
}

// finish makes a result refer to the files on disk, and gives the roots their own configuration back.
func (r *run) finish(result *Result) (err error) {
	for _, e := range slices.Backward(r.extensions) {
		if bridge.Relocate(e.Plan, result); !r.scanning {
			if result.Changes, err = e.Finish(e.loader, result.Changes); err != nil {
				return err
			}
		}
		result.Pins, result.Notes = result.Pins+e.pins, distinct(slices.Concat(e.notes, result.Notes))
		for root, tree := range e.trees {
			root.Tree = tree
		}
		for environment, variables := range e.variables {
			environment.Variables = variables
		}
	}
	return nil
}
