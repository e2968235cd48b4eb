package moves

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

const (
	offerPins      = "if that comes from their positions, run with --pin, which keeps the values that they have"
	offerRenumbers = "their items have shifted under count: before you apply, `tfmod moved --emit state-mv` gives the objects their new numbers"
)

// listReplacements adds what the next plan replaces in an environment.
func (p *planner) listReplacements(env *environment) error {
	if env.state == nil {
		return nil
	}
	// Evaluating everything again would slow down the usual run, in which nothing is pending.
	if !env.result.Edited && !hasTainted(env.Environment.State) && env.Rekeys != nil {
		if p.options.Left == nil {
			return nil
		}
		if found, err := p.forecast(env, p.options.Left); len(found) == 0 {
			return err
		}
	}
	if !p.keyed {
		var err error
		if env.replaced, err = p.forecast(env, everything); err != nil {
			return err
		}
	}
	shifted := env.shiftedObjects()
	for _, r := range env.replaced {
		replacement := finding.Replacement{
			Root: p.root.Dir, Environment: env.Environment.Name, Address: r.At.String(), Cause: r.Argument + " changes", Certain: r.Certain,
		}
		switch {
		case r.Argument == "":
			replacement.Cause = "it is tainted"
		case r.Shifted && !shifted[r.Node] && (env.Rekeys != nil || !p.options.StateMv):
			replacement.Remedy = offerRenumbers
		case shifted[r.Node] && env.Rekeys != nil && !p.options.Pinned:
			replacement.Remedy = offerPins
		}
		p.outcome.Replacements = append(p.outcome.Replacements, replacement)
	}
	return nil
}

func everything(*config.Tree, *config.Block) bool { return true }

func (p *planner) forecast(env *environment, concerns func(*config.Tree, *config.Block) bool) ([]match.Replacement, error) {
	in := env.input(cmp.Or(p.options.Edited, p.root.Tree))
	if p.options.Edited != nil && env.Variables != nil {
		in.Variables = env.Variables
	}
	in.State = statetree.Arrange(env.destinations())
	return match.Forecast(in, env.Environment.State, concerns)
}

func hasTainted(s *state.State) bool {
	return slices.ContainsFunc(s.Resources, func(r *state.Resource) bool {
		return slices.ContainsFunc(r.Objects, func(o *state.Object) bool { return o.Tainted })
	})
}

// shiftedObjects holds those whose items stand at another position than they did.
func (env *environment) shiftedObjects() map[*statetree.Node]bool {
	shifted := map[*statetree.Node]bool{}
	for _, group := range env.result.Groups {
		for _, entry := range group.Entries {
			if entry.Shifted() {
				for _, leaf := range entry.Node.Managed(nil) {
					shifted[leaf] = true
				}
			}
		}
	}
	return shifted
}
