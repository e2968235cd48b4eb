package transform

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// detect finds a module's positional blocks, and chooses keys for those that nothing holds back.
func (r *run) detect(m *module) error {
	if m.instances == nil {
		return nil
	}
	c := &chooser{run: r, module: m, selection: r.selected, chosen: map[*shape.Family]choice{}}
	families, loose := shape.Module(m.Module, &trial.Oracle{Instances: m.instances}, c.sourceAndKey)
	if len(families)+len(loose) == 0 || !m.withinLimits() {
		return nil
	}
	for _, l := range loose {
		b := r.admit(m, l.Block)
		if l.Reason == nil {
			b.isPool("nothing, unless each stands for one item of a list: then count over that list and read the item")
		}
		r.leave(l.Block, l.Reason)
	}
	held := r.heldBack(m)
	for _, found := range families {
		chosen := c.choose(found)
		f := &family{Family: found, number: len(r.blocks) + 1, choice: chosen.Choice}
		for _, member := range found.Members {
			b := r.admit(m, member.Block)
			b.member, b.family, f.blocks = member, f, append(f.blocks, b)
			if chosen.isPool {
				b.isPool("nothing, unless each should stay with its item when the list is edited: then use --pin and --key '" + b.Addr.String() + "=item'")
			}
			if reason := cmp.Or(held, b.mocked(), r.unlistedWorkspaces(b), m.screen(member)); reason != nil {
				r.leave(b.Block, reason)
			}
			if chosen.reason != nil {
				own := *chosen.reason
				own.At = b.At()
				r.leave(b.Block, &own)
			}
		}
	}
	return c.err
}

func (r *run) admit(m *module, declared *config.Block) *block {
	b := &block{Block: declared, module: m, status: Migrated}
	if b.reason = r.selected.excludes(b); b.reason != nil {
		b.status = Skipped
	}
	r.blocks[declared], m.blocks = b, append(m.blocks, b)
	return b
}

func (b *block) isPool(remedy string) {
	if b.status == Migrated {
		b.status, b.reason = Pool, &Reason{Code: finding.CodePool, At: b.At(), Cause: "its instances are replicas, told apart by their number alone", Remedy: remedy}
	}
}

// reportStateErrors makes an error of a state that is unusable, and of a missing one unless another root has its own.
func (r *run) reportStateErrors() {
	var missing []*Reason
	served := false
	for _, root := range r.roots {
		// A root that an earlier run has migrated needs no state any more.
		served = served || root.Tree != nil && root.deployments == nil && !root.Library && !root.Undeployed && len(root.Tree.Module.Moved)+len(root.ExtraMoved()) > 0
		if !slices.ContainsFunc(root.reached(), func(b *block) bool { return b.member != nil && b.status != Skipped && b.status != Pool }) {
			continue
		}
		for _, d := range root.deployments {
			switch {
			case d.unseen != nil || root.Undeployed:
			case d.StateErr == nil:
				served = true
			case d.StateErr.Code == finding.CodeNoState || d.StateErr.Code == finding.CodeEmptyState || d.StateErr.Code == finding.CodeWouldWrite:
				missing = append(missing, d.StateErr)
			case !root.Outside:
				r.fail(d.StateErr)
			}
		}
	}
	if !served {
		r.errors = append(r.errors, missing...)
	}
}

// isSensitive reports whether a provider marks an argument as sensitive, which only state shows.
func (m *module) isSensitive(declared *config.Block, argument string) bool {
	for tree, d := range m.deployments {
		for _, resource := range d.resourcesAt(tree.Path, declared.Addr) {
			if v, ok := resource.Objects[0].Attribute(argument); ok && v.HasMark(secret.Mark) {
				return true
			}
		}
	}
	return false
}
