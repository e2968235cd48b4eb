package transform

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/internal/statetree"
	"github.com/tfmod/tfmod/transform/internal/prove"
)

func (r *run) planMoves(ctx context.Context) (left bool, err error) {
	edited := r.editedFiles()
	for _, root := range r.roots {
		blocks := migrated(root.reached())
		options := moves.Options{
			AllowDestroy: r.options.AllowDestroy, StateMv: r.options.StateMv, Current: func(path string) []byte { return edited[path] },
			Pinned: r.options.Pin, Left: r.leftIn(root),
		}
		if root.outcome = nil; len(blocks) == 0 && options.Left == nil || root.Undeployed || root.Err != nil || len(root.deployments) == 0 || root.isPublished() {
			continue
		}
		// It has failed already, and matching would take as long again to meet the same limit.
		if slices.ContainsFunc(root.deployments, func(d *deployment) bool { return d.world.Err() != nil }) {
			continue
		}
		if len(blocks) > 0 {
			options.Edited = root.edited
		}
		var deployments []moves.Deployment
		for _, d := range root.deployments {
			deployments = append(deployments, moves.Deployment{
				Environment: d.Environment, Unseen: d.unseen, Rekeys: d.rekeys(blocks), Frozen: r.numbersIn(d), Variables: d.inputs.Variables,
			})
		}
		if root.outcome, err = moves.Plan(root.Root, deployments, options); err != nil {
			r.fail(reasonOf(err))
			for _, b := range blocks {
				r.leave(b.Block, r.onBehalfOf(root, reasonOf(err)))
			}
			if left = left || len(blocks) > 0; left {
				return true, nil
			}
			continue
		}
		if len(blocks) == 0 {
			root.outcome.Missing = nil
		}
		if r.freezeConflicts(ctx, root) {
			return true, nil
		}
		if len(root.outcome.Objections) == 0 {
			r.checkMoves(root)
		}
		for declared, objection := range root.outcome.Objections {
			left = r.leave(declared, r.onBehalfOf(root, objection)) || left
		}
	}
	return left, nil
}

// leftIn tells which blocks of a root, or of its edited form, are left or inside a call that is. It is nil if none is.
func (r *run) leftIn(root *root) func(*config.Tree, *config.Block) bool {
	if root.Tree == nil {
		return nil
	}
	left := map[string]bool{}
	for tree := range root.Tree.All() {
		for _, declared := range tree.Module.Ordered {
			if b := r.blocks[declared]; b != nil && b.status == Left {
				left[tree.Path.Child(declared.Addr, addr.Key{}).String()] = true
			}
		}
	}
	if len(left) == 0 {
		return nil
	}
	return func(tree *config.Tree, declared *config.Block) bool {
		for path := tree.Path.Child(declared.Addr, addr.Key{}); len(path) > 0; path = path.Parent() {
			if left[path.String()] {
				return true
			}
		}
		return false
	}
}

// checkMoves holds the state after the moves against the instances, and objects where they do not fit.
func (r *run) checkMoves(root *root) {
	for _, d := range root.deployments {
		shifted := map[*config.Block]bool{}
		for tree := range root.Tree.All() {
			scopes, _ := d.world.Scopes(tree)
			for _, declared := range tree.Module.Ordered {
				if !r.isMigrated(declared) {
					continue
				}
				b := r.blocks[declared]
				for _, scope := range scopes {
					if b.Addr.Mode == addr.Managed {
						r.checkObjects(d, scope, b)
					}
					if isShifted(root.outcome.Was(d.Name, scope.Path, b.Block)) {
						shifted[b.Block] = true
					}
				}
			}
		}
		r.checkShifts(d, shifted)
	}
	if root.outcome.Stored = nil; !r.options.Pin {
		root.outcome.Landed = nil
	}
}

func (r *run) checkObjects(d *deployment, scope *eval.Scope, b *block) {
	outcome := d.root.outcome
	path, _ := r.renamed(d.root.Tree, d, scope.Path)
	instances, keys := scope.Expand(b.Addr).Instances, d.newKeys(scope.Path, b)
	after := outcome.Landed[d.Environment].Find(path).Instances(b.Addr)
	reason := prove.Moves(b.Block, instances, keys, after)
	if reason == nil {
		return
	}
	// Where objects were out of step with their positions already, the key cannot follow that edit.
	before, stored := map[addr.Key]*statetree.Node{}, outcome.Stored[d.Environment].Find(scope.Path).Instances(b.Addr)
	for position, node := range stored {
		before[cmp.Or(keys[position], position)] = node
	}
	if prove.Moves(b.Block, instances, keys, before) == nil {
		outcome.Objections[b.Block] = reason
		return
	}
	for _, member := range migrated(b.family.blocks) {
		outcome.Objections[member.Block] = &Reason{
			Code: finding.CodePendingEdit, At: b.At(),
			Cause:  "a list was edited since the last apply, and the key does not follow the items that changed places",
			Remedy: "take that edit back and migrate first, or choose a key that names those items with --key; as it stands, the edit may replace objects",
		}
	}
}

// isPublished reports whether a root can only be a module for others to call. Moved blocks
// made from its defaults would then apply to every caller, whatever its own lists are.
func (root *root) isPublished() bool {
	d := root.deployments[0]
	if !root.Library || d.State != nil {
		return false
	}
	for name, variable := range root.Tree.Module.Variables {
		if _, given := d.Variables[name]; !given && variable.Default == nil {
			return true
		}
	}
	return false
}

func (d *deployment) rekeys(blocks []*block) map[*config.Block]*match.Rekey {
	rekeys := map[*config.Block]*match.Rekey{}
	for _, b := range blocks {
		f := b.family
		rekeys[b.Block] = &match.Rekey{
			Family: f.number, Fields: f.choice.Fields(),
			Keys: func(scope addr.Path) map[addr.Key]addr.Key { return d.names(scope, b) },
			Probe: func(scope *eval.Scope, item *eval.Value) (eval.Env, bool) {
				return b.member.Probe(scope, f.choice.Source, item), true
			},
			KeyOf: f.choice.Of,
		}
	}
	return rekeys
}
