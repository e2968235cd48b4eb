package flow

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
)

// classifier tells by their values which route the uses take.
type classifier struct {
	flow    *Flow
	uses    []*Use
	origins map[originOf][]string
	// keyed holds the origins of the blocks that have keys.
	keyed []string
}

func (c *classifier) classify() []*Use {
	for _, u := range c.uses {
		u.Items = strings.Join(c.itemOrigins(u, u.tree()), "\n")
	}
	for _, u := range c.uses {
		switch {
		case u.Route != none, u.IsSize():
		case u.Whole != nil:
			u.Route = u.numberRoute()
		case u.moving || u.replica:
			u.Route = c.strongest(u, c.pickRoute)
		}
	}
	// Whether a constant pick counts depends on what else picks from its list.
	for _, u := range c.uses {
		switch {
		case u.Route != none:
		case u.IsSize():
			u.Route = c.sizeRoute(u)
		case u.Whole != nil:
			if c.continuesNumbers(u) {
				u.Route = Number
			}
		case !u.moving && !u.replica:
			u.Route = c.strongest(u, c.constantRoute)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.uses), func(u *Use) bool { return u.Route == none })
}

// strongest is the route that calls for most, among the instances of the module.
func (c *classifier) strongest(u *Use, routeIn func(*Use, []Choice) Route) Route {
	route := none
	for choices := range u.ByScope() {
		route = max(route, routeIn(u, choices))
	}
	return route
}

// leaveNeighbours keeps pins out of an argument that reads the item before or after its own, as a chain or a ring does.
func (c *classifier) leaveNeighbours() {
	for _, u := range c.flow.Uses {
		if u.IsPinned() || u.List == nil || !u.moving || operands(u.Index) == nil || u.Items != strings.Join(c.originsOf(u.tree(), u.List), "\n") {
			continue
		}
		for _, other := range c.flow.Uses {
			if other.Attribute.Attribute == u.Attribute.Attribute && !other.IsPinned() {
				other.Obstacle = "it reads a neighbour in the list, and an edit is meant to change that"
			}
		}
	}
}

func (u *Use) tree() *config.Tree { return u.Choices[0].Env.Scope.Tree }
