package transform

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/pin"
)

// Where environments have their items in different orders, no moved block leads from a position to a name in all of
// them. A frozen family's key is lookup(TABLE, NAME, NAME), and each environment's table gives its older items their numbers.

// familyIn names a family in one module instance, by its old address.
type familyIn struct {
	scope  string
	family *family
}

// freezeConflicts freezes the families whose moves conflict in a root, or else says whether --freeze would.
// It reports whether the moves must be planned again.
func (r *run) freezeConflicts(ctx context.Context, root *root) bool {
	var conflicting []*family
	numbered := map[*family]bool{}
	for _, items := range root.outcome.Numbered {
		for _, item := range items {
			numbered[r.blocks[item.Block].family] = true
		}
	}
	for _, b := range migrated(root.reached()) {
		objection := root.outcome.Objections[b.Block]
		if objection == nil || objection.Code != finding.CodeEnvironmentsConflict || root.frozen[b.family] || !numbered[b.family] {
			continue
		}
		switch obstacle := r.freezeObstacle(ctx, root); {
		case obstacle != "" && r.options.Freeze:
			objection.Cause += "; it cannot be frozen, since " + obstacle
		case obstacle != "":
		case r.options.Freeze:
			conflicting = append(conflicting, b.family)
		default:
			objection.Remedy = "run with --freeze, which keeps their numbers as keys and names new items; or " + objection.Remedy
		}
	}
	for _, d := range root.deployments {
		taken := map[familyIn]map[addr.Key]bool{}
		for _, item := range root.outcome.Numbered[d.Environment] {
			at := familyIn{item.Scope.String(), r.blocks[item.Block].family}
			if !slices.Contains(conflicting, at.family) {
				continue
			}
			if taken[at] == nil {
				taken[at], d.numbers[at] = map[addr.Key]bool{}, map[addr.Key]addr.Key{}
			}
			if _, listed := d.numbers[at][item.Name]; !listed && !taken[at][item.Number] {
				d.numbers[at][item.Name], taken[at][item.Number] = item.Number, true
			}
		}
	}
	for _, f := range conflicting {
		r.freeze(root, f)
	}
	return len(conflicting) > 0
}

// freezeObstacle says why the environments of a root cannot have a table each, or is empty.
func (r *run) freezeObstacle(ctx context.Context, root *root) string {
	unseen, _ := root.Unseen(ctx) // An error has held the root back already.
	if len(unseen) > 0 {
		return unseen[0].What + " points to an environment that would get no table: " + unseen[0].Remedy
	}
	for _, d := range root.deployments {
		switch own := d.ownVarFile(); {
		case r.tablesByWorkspace(root):
		case own == "":
			return fmt.Sprintf("the environment %q has no var file of its own for its table", d.Name)
		case isIgnored(ctx, own):
			return "git ignores " + r.name(own) + ", so other checkouts would lack its table"
		}
	}
	return ""
}

// tablesByWorkspace reports whether a root's tables can stand in its code, where no plan can go without them.
func (r *run) tablesByWorkspace(root *root) bool {
	workspaces := map[string]bool{}
	for _, d := range root.deployments {
		workspaces[d.Workspace] = true
	}
	return len(workspaces) == len(root.deployments) && len(r.byDir[root.Tree.Module.Dir].callers) == 1 && root.Tree.Module.Dir == root.Dir
}

func (r *run) freeze(root *root, f *family) {
	m := f.blocks[0].module
	root.frozen[f], m.rewritten, m.proof = true, nil, nil
	if f.table.Name != "" {
		return
	}
	f.table = config.Ref{Kind: config.ToVariable, Name: pin.FrozenName(migrated(f.blocks)[0].Addr, func(name string) bool {
		return m.Locals[name] != nil || m.Variables[name] != nil ||
			slices.ContainsFunc(m.blocks, func(b *block) bool { return b.family != nil && b.family.table.Name == name })
	})}
	if root.Tree.Module == m.Module && r.tablesByWorkspace(root) {
		f.table.Kind = config.ToLocal
	}
}

// numbersIn is Deployment.Frozen of package moves.
func (r *run) numbersIn(d *deployment) func(addr.Path, *config.Block) (map[addr.Key]addr.Key, bool) {
	if len(d.root.frozen) == 0 {
		return nil
	}
	return func(scope addr.Path, declared *config.Block) (map[addr.Key]addr.Key, bool) {
		f := r.blocks[declared].family
		return d.numbers[familyIn{scope.String(), f}], d.root.frozen[f]
	}
}

// writeFrozen adds the tables to the rewritten text, and holds the keys that it then gives against those of the moves.
func (r *run) writeFrozen() (left bool, err error) {
	request := r.pinRequest()
	var deployments []*deployment
	var families []*family
	tables := map[*family]*pin.Frozen{}
	for _, root := range r.roots {
		blocks := slices.DeleteFunc(migrated(root.reached()), func(b *block) bool { return b.family.table.Name == "" })
		for _, d := range root.deployments {
			if d.inputs.Variables = d.Variables; len(blocks) == 0 {
				continue
			}
			done := map[*family]bool{}
			for _, b := range blocks {
				if tables[b.family] == nil {
					tables[b.family], families = &pin.Frozen{Ref: b.family.table, Block: b.Addr}, append(families, b.family)
				}
				if root.frozen[b.family] && !done[b.family] {
					r.instancesOf(d, b, func(old, renamed addr.Path) {
						instance := pin.FrozenInstance{Environment: len(deployments), Scope: renamed, Numbers: d.numbers[familyIn{old.String(), b.family}]}
						tables[b.family].Instances = append(tables[b.family].Instances, instance)
					})
				}
				done[b.family] = true
			}
			deployments = append(deployments, d)
			request.Environments = append(request.Environments, pin.Environment{
				Root: eval.New(root.edited, d.inputs).Root, Inputs: d.inputs, VarFiles: d.VarFiles, PinFile: d.ownVarFile(), Apart: !r.tablesByWorkspace(root),
			})
		}
	}
	if len(families) == 0 {
		return false, nil
	}
	var ordered []*pin.Frozen
	for _, f := range families {
		ordered = append(ordered, tables[f])
	}
	if r.frozen, err = pin.Freeze(request, ordered); err != nil {
		return false, err
	}
	if r.frozen == nil {
		for _, f := range families {
			for _, b := range f.blocks {
				left = tables[f].Refusal != "" && r.leave(b.Block, notFrozen(b, tables[f].Refusal)) || left
			}
		}
		return left, nil
	}
	for i, d := range deployments {
		d.root.edited, d.inputs = r.frozen.Trees[i], r.frozen.Inputs[i]
		left = left || r.checkFrozenKeys(d)
	}
	return left, nil
}

func notFrozen(b *block, why string) *Reason {
	return &Reason{
		Code: finding.CodeEnvironmentsConflict, At: b.At(), Cause: "environments have its items in different orders, and it cannot be frozen: " + why,
		Remedy: "run with --emit state-mv instead, which writes a `state mv` script for each environment",
	}
}

// instancesOf visits the instances of a block's module in an environment, each with its new address.
func (r *run) instancesOf(d *deployment, b *block, visit func(old, renamed addr.Path)) {
	for _, c := range b.module.callers {
		if c.root != d.root {
			continue
		}
		scopes, _ := d.world.Scopes(c.tree) // Unknown instances have left the block already.
		for _, scope := range scopes {
			renamed, _ := r.renamed(d.root.Tree, d, scope.Path)
			visit(scope.Path, renamed)
		}
	}
}

// checkFrozenKeys leaves the first block that the text with its tables gives other keys than its objects are moved to.
func (r *run) checkFrozenKeys(d *deployment) (left bool) {
	world := eval.New(d.root.edited, d.inputs)
	for _, b := range migrated(d.root.reached()) {
		r.instancesOf(d, b, func(old, renamed addr.Path) {
			keys := slices.SortedFunc(maps.Values(d.newKeys(old, b)), addr.Key.Compare)
			if why := whyUndeclared(world, renamed, b.Addr, keys); why != "" && !left {
				left = r.leave(b.Block, notFrozen(b, why))
			}
		})
	}
	return left
}

// whyUndeclared is empty if a block has an instance for each of some sorted keys.
func whyUndeclared(world *eval.World, module addr.Path, block addr.Block, keys []addr.Key) string {
	for i := 1; i < len(keys); i++ {
		if keys[i] == keys[i-1] {
			return "a new item's name, " + keys[i].Literal() + ", is the number of an older one"
		}
	}
	for _, key := range keys {
		if at := module.Child(block, key); world.Find(at) == nil {
			return "with the tables, " + at.String() + " would not be declared"
		}
	}
	return ""
}

// addFrozen adds the var files that have got tables to the changes, and notes each table.
func (r *run) addFrozen(changes map[string]Change) {
	if r.frozen == nil {
		return
	}
	r.addChanges(changes, r.frozen.Files, r.frozen.VarFiles)
	for _, m := range r.modules {
		for _, b := range migrated(m.blocks) {
			if b.family.table.Name != "" && migrated(b.family.blocks)[0] == b {
				r.note(Note{At: b.At(), Text: fmt.Sprintf("%s is frozen: older items keep their numbers as keys through %s, and new items get their names", b.Addr, b.family.table)})
			}
		}
	}
}
