package transform

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/moves"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/prove"
)

func (r *run) planMoves() (left bool, err error) {
	edited := r.editedFiles()
	options := moves.Options{AllowDestroy: r.options.AllowDestroy, StateMv: r.options.StateMv, Current: func(path string) []byte { return edited[path] }}
	for _, root := range r.roots {
		blocks := migrated(r.reached(root))
		if root.outcome = nil; len(blocks) == 0 || root.Undeployed || r.isPublished(root) {
			continue
		}
		var deployments []moves.Deployment
		for _, d := range root.deployments {
			deployments = append(deployments, moves.Deployment{Environment: d.Environment, Unseen: d.unseen, Rekeys: d.rekeys(blocks)})
		}
		if root.outcome, err = moves.Plan(root.Root, deployments, options); err != nil {
			r.fail(reasonOf(err))
			for _, b := range blocks {
				r.leave(b.Block, r.onBehalfOf(root, reasonOf(err)))
			}
			return true, nil
		}
		if len(root.outcome.Objections) == 0 {
			r.checkMoves(root, blocks)
		}
		for declared, objection := range root.outcome.Objections {
			left = r.leave(declared, r.onBehalfOf(root, objection)) || left
		}
	}
	return left, nil
}

// checkMoves holds the state after the moves against the instances, and objects where they do not fit.
func (r *run) checkMoves(root *root, blocks []*block) {
	for _, d := range root.deployments {
		shifted := map[*config.Block]bool{}
		for tree := range root.Tree.All() {
			scopes, _ := d.world.Scopes(tree)
			for _, b := range blocks {
				if b.module.Module != tree.Module {
					continue
				}
				for _, scope := range scopes {
					if b.Addr.Mode == addr.Managed {
						r.checkObjects(root, d, scope, b)
					}
					if isShifted(root.outcome.Was(d.Name, scope.Path, b.Block)) {
						shifted[b.Block] = true
					}
				}
			}
		}
		r.checkShifts(root, d, blocks, shifted)
	}
	root.outcome.Stored, root.outcome.Landed = nil, nil
}

func (r *run) checkObjects(root *root, d *deployment, scope *eval.Scope, b *block) {
	path, _ := r.renamed(root.Tree, d, scope.Path)
	node := root.outcome.Landed[d.Environment]
	for _, step := range path {
		node = node.Instances(step.Block)[step.Key]
	}
	keys, objects := d.newKeys(scope.Path, b), node.Instances(b.Addr)
	var instances []key.Keyed
	for _, instance := range scope.Expand(b.Addr).Instances {
		instances = append(instances, key.Keyed{Instance: instance, Key: keys[instance.Key]})
	}
	reason := prove.Moves(b.Block, instances, objects)
	if reason == nil {
		return
	}
	root.outcome.Objections[b.Block] = reason
	// A number in a key is a position too: objects cannot follow an edit of a list that it picks from.
	if slices.ContainsFunc(b.family.choice.Source.Parts, func(part *detect.Source) bool { return part.Form == detect.Range }) {
		for _, member := range migrated(b.family.blocks) {
			root.outcome.Objections[member.Block] = &Reason{
				Code: "pending-edit", At: b.At(), Remedy: "apply the pending edit first",
				Cause: "a list that the number in its key picks from was edited since the last apply",
			}
		}
	}
}

// isPublished reports whether a root can only be a module for others to call. Moved blocks
// made from its defaults would then apply to every caller, whatever its own lists are.
func (r *run) isPublished(root *root) bool {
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
			Keys: func(scope addr.Path) map[addr.Key]addr.Key { return d.newKeys(scope, b) },
			Probe: func(scope *eval.Scope, item *eval.Value) (eval.Env, bool) {
				return b.member.Probe(scope, f.Family, f.choice.Source, item), true
			},
			KeyOf: f.choice.Of,
		}
	}
	return rekeys
}
