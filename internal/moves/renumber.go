package moves

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/state"
)

// renumbered gives the pairing in which objects under count follow their items, unless that would replace
// an object which a plan keeps as things stand: an argument may come from the position itself.
func (p *planner) renumbered(plain *environment) (*environment, error) {
	env, err := p.pairKeyed(plain.Deployment, match.Renumber)
	if err != nil || !slices.ContainsFunc(env.result.Groups, func(g *match.Group) bool { return g.Renumbered }) {
		return plain, err
	}
	before, err := p.forecast(plain, everything)
	if err != nil {
		return nil, err
	}
	after, err := p.forecast(env, everything)
	if err != nil {
		return nil, err
	}
	lost := map[*state.Object]bool{}
	for leaf := range plain.doomed() {
		lost[leaf.Objects[0]] = true
	}
	for _, r := range before {
		lost[r.Node.Objects[0]] = true
	}
	for _, r := range after {
		if !lost[r.Node.Objects[0]] {
			p.outcome.Notes = append(p.outcome.Notes, finding.Note{At: finding.Location{File: p.root.Dir}, Text: fmt.Sprintf(
				"the objects in %s are not renumbered to follow their items: that would change %s of %s, and may replace an object that the next plan keeps",
				plain.name(), r.Argument, r.Node.Origin())})
			return plain, nil
		}
	}
	return env, nil
}

func everything(*config.Tree, *config.Block) bool { return true }
