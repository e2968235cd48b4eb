package transform

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/inventory"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// heldBack says why no block of a module can be migrated: one of its callers cannot be served.
func (r *run) heldBack(m *module) *Reason {
	if names := r.options.Callers[m.Dir]; len(names) > 0 {
		return &Reason{
			Code: finding.CodeUnseenCallers, At: Location{File: m.Dir}, Cause: "its module is also called by " + strings.Join(names, ", ") + ", whose objects would be replaced",
			Remedy: "migrate it with --no-state as a breaking release, and run `tfmod moved` in each caller as it upgrades",
		}
	}
	if i := slices.IndexFunc(r.gaps, m.isReachedBy); i >= 0 {
		return r.gaps[i].Reason
	}
	for _, c := range m.callers {
		if len(c.root.held) > 0 {
			return r.onBehalfOf(c.root, c.root.held[0])
		}
		own := r.byDir[c.root.Tree.Module.Dir]
		if own != nil && own.Dir == c.root.Dir && !c.root.Undeployed && !r.scanning && !r.options.StateMv &&
			slices.ContainsFunc(own.callers, func(other caller) bool { return other.root != c.root }) {
			return &Reason{
				Code: finding.CodeRootIsCalled, At: Location{File: c.root.Dir}, Remedy: "use --emit state-mv, which writes a script for each root instead",
				Cause: "the root " + r.name(c.root.Dir) + " is also used as a module, so moved blocks in it would apply to its callers too",
			}
		}
	}
	return nil
}

func (m *module) isReachedBy(gap *inventory.Gap) bool {
	callable := gap.Anywhere && slices.ContainsFunc(m.callers, func(c caller) bool { return c.root.Dir != m.Dir || c.root.Library })
	return gap.Reaches(m.Module, callable)
}

func (r *run) onBehalfOf(root *root, reason *Reason) *Reason {
	if len(r.roots) == 1 {
		return reason
	}
	named := *reason
	named.Cause = fmt.Sprintf("it serves the root %s, where %s", r.name(root.Dir), reason.Cause)
	if reason.Code == finding.CodeNoState || reason.Code == finding.CodeEmptyState {
		named.Remedy += "; if that root is never deployed, say so with --undeployed " + r.name(root.Dir)
	}
	return &named
}

// mocked objects where a mock output of Terragrunt has a say in a block's instances.
func (b *block) mocked() *Reason {
	for tree, d := range b.module.deployments {
		if len(d.Mocked) == 0 || d.root.Undeployed {
			continue
		}
		if names := neededVariables(shape.Deciding(tree, b.Block), slices.Collect(maps.Keys(d.Mocked))); len(names) > 0 {
			return d.Mocked[names[0]]
		}
	}
	return nil
}

// namedGaps lists those that hold a block back, or may hide roots that the user asked for. A root that fails is an error instead.
func (r *run) namedGaps() []*Reason {
	var reasons []*Reason
	for _, gap := range r.gaps {
		holds := slices.ContainsFunc(r.modules, func(m *module) bool {
			return slices.ContainsFunc(m.blocks, func(b *block) bool { return b.status == Left }) && m.isReachedBy(gap)
		})
		failed := slices.ContainsFunc(r.errors, func(e *Reason) bool { return e.At == gap.At })
		if !failed && (holds || gap.Unread && edit.Within(r.project.Dir, gap.Dir)) {
			reasons = append(reasons, gap.Reason)
		}
	}
	return distinctReasons(reasons)
}
