package moves

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/state"
)

// StateMove is a move that a `state mv` script makes in one environment.
type StateMove struct {
	Environment string
	From, To    string
}

// untangled gives the pairing to go on with. Objects that a plan would replace may be those of other instances, but no
// moved block can take one from a declared address. Where that is needed and no script is asked for, it is only recorded.
func (p *planner) untangled(plain *environment) (*environment, error) {
	if !p.options.StateMv && len(plain.replaced) == 0 {
		return plain, nil
	}
	env, err := p.renumbered(plain)
	if err == nil {
		env, err = p.reclaimed(env)
	}
	switch {
	case err != nil || p.options.StateMv:
		return env, err
	case len(env.lost()) >= len(plain.lost()):
		return plain, nil
	case !env.leavesDeclared():
		return env, nil
	}
	planned := map[*state.Object]addr.Path{}
	for at, leaf := range plain.destinations() {
		planned[leaf.Objects[0]] = at
	}
	lost := env.lost()
	for at, leaf := range env.destinations() {
		if object := leaf.Objects[0]; !lost[object] && !slices.Equal(at, planned[object]) {
			p.outcome.StateMoves = append(p.outcome.StateMoves, StateMove{env.Environment.Name, leaf.Origin().String(), at.String()})
		}
	}
	return plain, nil
}

// renumbered gives the pairing in which objects under count follow their items, unless that would replace
// an object which a plan keeps as things stand: an argument may come from the position itself.
func (p *planner) renumbered(plain *environment) (*environment, error) {
	env, err := p.pairKeyed(plain.Deployment, match.Renumber, nil)
	if err != nil || !env.renumbers() {
		return plain, err
	}
	lost := plain.lost()
	i := slices.IndexFunc(env.replaced, func(r match.Replacement) bool { return !lost[r.Node.Objects[0]] })
	if i < 0 {
		return env, nil
	}
	if p.options.StateMv {
		p.outcome.Notes = append(p.outcome.Notes, finding.Note{At: finding.Location{File: p.root.Dir}, Text: fmt.Sprintf(
			"the objects in %s are not renumbered to follow their items: that would change %s of %s, and may replace an object that the next plan keeps",
			plain.name(), env.replaced[i].Argument, env.replaced[i].Node.Origin())})
	}
	return plain, nil
}

// reclaimed gives the pairing in which the objects that a plan would replace go to the instances
// whose arguments they have, if that saves an object and costs none.
func (p *planner) reclaimed(plain *environment) (*environment, error) {
	displaced := map[*state.Object]bool{}
	for _, r := range plain.replaced {
		if r.Argument != "" {
			displaced[r.Node.Objects[0]] = true
		}
	}
	if len(displaced) == 0 {
		return plain, nil
	}
	pair := match.Pair
	if plain.renumbers() {
		pair = match.Renumber
	}
	env, err := p.pairKeyed(plain.Deployment, pair, displaced)
	if err != nil {
		return nil, err
	}
	before, after := plain.lost(), env.lost()
	for object := range after {
		if !before[object] {
			return plain, nil
		}
	}
	if len(after) == len(before) {
		return plain, nil
	}
	return env, nil
}

// lost holds the objects that the next plan would destroy or replace.
func (env *environment) lost() map[*state.Object]bool {
	lost := map[*state.Object]bool{}
	for leaf := range env.doomed() {
		lost[leaf.Objects[0]] = true
	}
	for _, r := range env.replaced {
		lost[r.Node.Objects[0]] = true
	}
	return lost
}

func (env *environment) renumbers() bool {
	return slices.ContainsFunc(env.result.Groups, func(g *match.Group) bool { return g.Renumbered })
}

// leavesDeclared reports whether an object is to leave an address that stays declared.
func (env *environment) leavesDeclared() bool {
	for _, r := range env.relocations {
		if r.FromDeclared {
			return true
		}
	}
	return env.renumbers()
}
