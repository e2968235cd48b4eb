// Package prove shows, offline, that an edited module means what the original did.
//
// It reads the edited sources afresh and trusts nothing that the rewrite concluded. The argument is
// by induction: each edited expression is compared with the original while everything that it
// refers to has its original value, and a migrated block has its original instances under new keys.
package prove

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// Claim says which key each instance of a block has now. The moves rest on the same claim.
type Claim struct {
	Member *shape.Member
	Key    *key.Choice
	// Frozen is the table whose entries go before Key, if it has a name. The proof makes up its content.
	Frozen config.Ref
}

// Request is a module before and after.
type Request struct {
	Old, New  *config.Module
	Claims    []Claim
	Instances trial.ModuleInstances
	// Rekeyed lists the locals that are meant to differ, since they hold the new keys.
	Rekeyed []string
	// Forecast is set if nothing will be written: a block that no made-up input gives instances is then not refuted.
	Forecast bool
}

// Result is the outcome of a proof.
type Result struct {
	// Refuted has the blocks whose migration is not proven.
	Refuted             map[*config.Block]*finding.Reason
	Expressions, Inputs int
}

type prover struct {
	Request
	Result
	claims map[addr.Block]*Claim
	units  []unit
	// witnessed has the blocks that had instances with some input.
	witnessed map[addr.Block]bool
}

// Module compares a module with its rewrite, on the real inputs and on perturbed ones.
func Module(request Request) Result {
	p := &prover{Request: request, claims: map[addr.Block]*Claim{}, witnessed: map[addr.Block]bool{}}
	p.Refuted = map[*config.Block]*finding.Reason{}
	for i, claim := range p.Claims {
		p.claims[claim.Member.Block.Addr] = &p.Claims[i]
	}
	if p.pairUnits(); len(p.Refuted) > 0 {
		return p.Result
	}
	for _, instance := range p.Instances {
		name := "with today's inputs"
		if instance.Name != "" {
			name = "in " + instance.Name
		}
		p.compare(trial.Trial{Name: name, Scope: instance.Scope}, !instance.Guessed)
	}
	for _, instance := range p.Instances.Some() {
		for _, t := range p.perturbed(instance) {
			if len(p.Refuted) == 0 {
				p.compare(t, false)
			}
		}
	}
	refuted := len(p.Refuted) > 0
	for _, claim := range p.Claims {
		if block := claim.Member.Block; !p.witnessed[block.Addr] && !refuted && !p.Forecast {
			p.Refuted[block] = &finding.Reason{
				Code: finding.CodeNotProven, At: block.At(), Remedy: "run tfmod with variables that give it instances",
				Cause: "it has no instances with any input that tfmod could make up, so a rewrite cannot be proven",
			}
		}
	}
	return p.Result
}

func (p *prover) perturbed(instance trial.ModuleInstance) []trial.Trial {
	var switches []config.Ref
	var trials []trial.Trial
	done := map[string]bool{}
	for _, claim := range p.Claims {
		m := claim.Member
		var guarding []config.Ref
		for _, guard := range m.Guards {
			guarding = append(guarding, p.Old.Reach(guard.Expr)...)
		}
		for _, ref := range p.Old.Reach(m.Block.Repeat().Expr) {
			if ref.Kind == config.ToVariable && instance.Scope.Value(ref).IsBool() && !slices.Contains(switches, ref) {
				switches = append(switches, ref)
			}
		}
		conditions := trial.Needed(p.Instances, m.Block)
		maps.Copy(conditions, m.Atoms())
		id := fmt.Sprint(conditions)
		if len(conditions) == 0 || done[id] {
			continue
		}
		done[id] = true
		trials = append(trials, trial.Trial{Name: "when " + m.Block.Addr.String() + " is switched on", Scope: trial.Filled(instance.Scope, conditions)})
		for _, atom := range slices.Sorted(maps.Keys(m.Guards.Switches().Atoms())) {
			if len(m.Guards) > 1 {
				oneOff := maps.Clone(conditions)
				oneOff[atom] = !oneOff[atom]
				trials = append(trials, trial.Trial{Name: "when one condition of " + m.Block.Addr.String() + " does not hold", Scope: trial.Filled(instance.Scope, oneOff)})
			}
		}
		if len(m.Guards) > 0 {
			protected := slices.DeleteFunc(p.Old.Reach(claim.Key.Source.Expressions()...), func(ref config.Ref) bool {
				return ref.Kind != config.ToVariable || slices.Contains(guarding, ref) || shape.MeantNotNull(p.Old, ref)
			})
			trials = append(trials, trial.Trial{Name: "when " + m.Block.Addr.String() + " is switched off", Scope: trial.SwitchedOff(instance.Scope, m.Guards.Atoms(), protected)})
		}
	}
	if slices.ContainsFunc(p.Claims, func(claim Claim) bool { return claim.Member.Loop != nil }) {
		trials = append(trials, trial.PastTen(instance.Scope))
	}
	return append(trial.Perturbed(instance.Scope, switches), trials...)
}

func (p *prover) refute(blocks []addr.Block, at hcl.Range, format string, args ...any) {
	if len(blocks) == 0 {
		blocks = slices.Collect(maps.Keys(p.claims))
	}
	for _, address := range blocks {
		if block := p.claims[address].Member.Block; p.Refuted[block] == nil {
			p.Refuted[block] = &finding.Reason{
				Code: finding.CodeNotProven, At: finding.At(at), Cause: "the rewrite is not proven: " + fmt.Sprintf(format, args...),
				Remedy: "simplify that expression, or re-key the block by hand and run `tfmod moved`",
			}
		}
	}
}
