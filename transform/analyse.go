package transform

import (
	"cmp"
	"slices"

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
	held := r.heldBack(m)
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
			if reason := cmp.Or(r.mocked(b), r.unlistedWorkspaces(b)); reason != nil {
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

// reportStateErrors makes an error of a state that is unusable, and of a missing one unless another root has its own.
func (r *run) reportStateErrors() {
	var missing []*Reason
	served := false
	for _, root := range r.roots {
		// A root that an earlier run has migrated needs no state any more.
		served = served || root.Tree != nil && root.deployments == nil && !root.Library && !root.Undeployed && len(root.Tree.Module.Moved)+len(root.ExtraMoved()) > 0
		if !slices.ContainsFunc(r.reached(root), func(b *block) bool { return b.member != nil && b.status != Skipped && b.status != Pool }) {
			continue
		}
		for _, d := range root.deployments {
			switch {
			case d.unseen != nil || root.Undeployed:
			case d.StateErr == nil:
				served = true
			case d.StateErr.Code == state.CodeMissing || d.StateErr.Code == state.CodeEmpty || d.StateErr.Code == finding.CodeWouldWrite:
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
