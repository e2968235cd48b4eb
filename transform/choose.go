package transform

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// choice is what becomes of a family: a key, a reason why it has none, or neither if it is a pool or nobody wants it migrated.
type choice struct {
	*key.Choice
	reason *Reason
	isPool bool
}

// chooser chooses once for each family of a module, since the sources of some are made from the keys of others.
type chooser struct {
	*run
	module    *module
	selection *selection
	chosen    map[*shape.Family]choice
	err       error
}

func (c *chooser) sourceAndKey(f *shape.Family) (*shape.Source, hclgen.Expr) {
	if chosen := c.choose(f); chosen.Choice != nil && chosen.reason == nil {
		return chosen.Source, chosen.Expr()
	}
	return nil, nil
}

func (c *chooser) choose(f *shape.Family) choice {
	chosen, done := c.chosen[f]
	if done {
		return chosen
	}
	request := c.request(f)
	if chosen.isPool = key.IsPool(request); !chosen.isPool && len(request.Members) > 0 {
		chosen.Choice, chosen.reason = key.Choose(request)
		chosen = c.withNames(request, c.awake(request, chosen))
	}
	c.chosen[f] = chosen
	return chosen
}

// awake holds a key against the calls that have no instances today.
func (c *chooser) awake(request key.Request, chosen choice) choice {
	for _, instance := range c.dormant(c.module) {
		for _, member := range request.Members {
			if chosen.reason == nil {
				chosen.reason = chosen.Latent(member, instance)
			}
		}
	}
	return chosen
}

func (c *chooser) request(f *shape.Family) key.Request {
	m := c.module
	request := key.Request{Module: m.Module, Family: f, Instances: m.instances, Top: c.project.Top, Sensitive: m.isSensitive}
	request.Published = m.isPublished()
	wanted := false
	for _, member := range f.Members {
		if c.selection.excludes(&block{Block: member.Block, module: m}) != nil {
			continue
		}
		if wanted = true; m.screen(member) == nil {
			request.Members = append(request.Members, member)
		}
	}
	if wanted {
		var err error
		request.Given, request.GivenFor, err = c.selection.keyOf(m, f)
		c.err = cmp.Or(c.err, err)
	}
	return request
}

// isPublished reports whether the module's callers are out of sight, examples aside.
func (m *module) isPublished() bool {
	return !slices.ContainsFunc(m.callers, func(c caller) bool {
		return !c.root.Library && (!c.root.Undeployed || c.tree.Parent == nil) || c.root.deployments != nil && c.root.deployments[0].State != nil
	})
}

// screen says why a member is not to have keys whatever they are, or returns nil.
func (m *module) screen(member *shape.Member) *Reason {
	if successor := member.Successor(); successor != nil && m.isPublished() {
		return &Reason{
			Code: finding.CodeSuperseded, At: member.Block.At(), Cause: "a switch chooses " + successor.Addr.String() + " in its place, which has keys already",
			Remedy: "have callers turn the switch and run `tfmod moved`, and keep the block with a comment # tfmod:ignore",
		}
	}
	for _, instance := range m.instances {
		if reason := key.Screen(member, instance); reason != nil {
			return reason
		}
	}
	return nil
}
