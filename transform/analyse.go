package transform

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// detect finds a module's positional blocks, and chooses keys for those that nothing holds back.
func (r *run) detect(m *module, s *selection) error {
	if m.places == nil {
		return nil
	}
	families, loose := detect.Module(m.Module, &trial.Oracle{Places: m.places})
	if len(families)+len(loose) == 0 || !m.withinLimits() {
		return nil
	}
	for _, l := range loose {
		b := r.admit(m, l.Block, s)
		if l.Reason == nil {
			b.isPool("nothing, unless each stands for one item of a list: then count over that list and read the item")
		}
		r.leave(l.Block, l.Reason)
	}
	held := r.holding(m)
	for _, found := range families {
		f := &family{Family: found, number: len(r.blocks) + 1}
		for _, member := range found.Members {
			b := r.admit(m, member.Block, s)
			b.member, b.family, f.blocks = member, f, append(f.blocks, b)
		}
		request, err := r.keyRequest(m, f, s)
		if err != nil {
			return err
		}
		isPool := key.IsPool(request)
		for _, b := range f.blocks {
			if isPool {
				b.isPool("nothing, unless each should stay with its item when the list is edited: then use --pin and --key '" + b.Addr.String() + "=item'")
			}
			if held != nil {
				r.leave(b.Block, held)
			}
			if reason := r.unlistedWorkspaces(b); reason != nil {
				r.leave(b.Block, reason)
			}
			for _, place := range m.places {
				if reason := key.Screen(b.member, place); reason != nil {
					r.leave(b.Block, reason)
				}
			}
		}
		r.chooseKey(m, f, request)
	}
	return nil
}

func (r *run) admit(m *module, declared *config.Block, s *selection) *block {
	b := &block{Block: declared, module: m, status: Migrated}
	if b.reason = s.excludes(b); b.reason != nil {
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

func (r *run) keyRequest(m *module, f *family, s *selection) (request key.Request, err error) {
	request = key.Request{Module: m.Module, Family: f.Family, Places: m.places, Top: r.project.Top, Sensitive: m.isSensitive}
	request.Published = !slices.ContainsFunc(m.callers, func(c caller) bool {
		return !c.root.Library && (!c.root.Undeployed || c.tree.Parent == nil) || c.root.deployments[0].State != nil
	})
	if len(migrated(f.blocks)) > 0 {
		request.Given, request.GivenFor, err = s.keyOf(f)
	}
	return request, err
}

func (r *run) chooseKey(m *module, f *family, request key.Request) {
	for _, b := range migrated(f.blocks) {
		request.Members = append(request.Members, b.member)
	}
	if len(request.Members) == 0 {
		return
	}
	var reason *Reason
	f.choice, reason = key.Choose(request)
	for _, place := range r.dormant(m) {
		for _, member := range request.Members {
			if reason == nil {
				reason = f.choice.Latent(member, place)
			}
		}
	}
	if reason != nil {
		for _, b := range f.blocks {
			own := *reason
			own.At = b.At()
			r.leave(b.Block, &own)
		}
	}
}

// holding says why no block of a module can be migrated: one of its callers cannot be served.
func (r *run) holding(m *module) *Reason {
	if names := r.options.Callers[m.Dir]; len(names) > 0 {
		return &Reason{
			Code: finding.CodeUnseenCallers, At: Location{File: m.Dir}, Cause: "its module is also called by " + strings.Join(names, ", ") + ", whose objects would be replaced",
			Remedy: "migrate it with --no-state as a breaking release, and run `tfmod moved` in each caller as it upgrades",
		}
	}
	for _, root := range r.roots {
		if root.Err != nil && slices.Contains(root.Touches, m.Dir) && !r.scanning {
			return r.onBehalfOf(root, reasonOf(root.Err))
		}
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

func (r *run) onBehalfOf(root *root, reason *Reason) *Reason {
	if len(r.roots) == 1 {
		return reason
	}
	named := *reason
	named.Cause = fmt.Sprintf("it serves the root %s, where %s", r.name(root.Dir), reason.Cause)
	if reason.Code == state.CodeMissing || reason.Code == state.CodeEmpty {
		named.Remedy += "; if that root is never deployed, say so with --undeployed " + r.name(root.Dir)
	}
	return &named
}

// reportStateErrors makes an error of a state that is unusable, and of a missing one unless another root has its own.
func (r *run) reportStateErrors() {
	var missing []*Reason
	served := false
	for _, root := range r.roots {
		if !slices.ContainsFunc(r.reached(root), func(b *block) bool { return b.member != nil && b.status != Skipped && b.status != Pool }) {
			continue
		}
		for _, d := range root.deployments {
			switch {
			case d.unseen != nil || root.Undeployed:
			case d.StateErr == nil:
				served = true
			case d.StateErr.Code == state.CodeMissing || d.StateErr.Code == state.CodeEmpty:
				missing = append(missing, d.StateErr)
			case !root.Outside:
				r.fail(d.StateErr)
			}
		}
	}
	for _, reason := range missing {
		if !served {
			r.fail(reason)
		}
	}
}

// isSensitive reports whether a provider marks an argument as sensitive, which only state shows.
func (m *module) isSensitive(declared *config.Block, argument string) bool {
	for _, c := range m.callers {
		for _, d := range c.root.deployments {
			if d.State == nil {
				continue
			}
			for _, resource := range d.State.Resources {
				if resource.Block != declared.Addr || len(resource.Objects) == 0 || resource.Module.WithoutKeys().Compare(c.tree.Path) != 0 {
					continue
				}
				if v, ok := resource.Objects[0].Attribute(argument); ok && v.HasMark(secret.Mark) {
					return true
				}
			}
		}
	}
	return false
}
