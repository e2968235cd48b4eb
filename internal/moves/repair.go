package moves

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/project"
	"github.com/tfmod/tfmod/internal/state"
)

// Repaired is the moves that a configuration lacks, with what is wrong in those that it has.
type Repaired struct {
	Outcome
	Stale      []Stale
	Unresolved []Unresolved
	// Pending counts the existing moves that are not applied yet, and are right.
	Pending int
	// UnknownKeys lists the blocks whose new keys only state knows.
	UnknownKeys []string
}

// Stale is a moved block that is not applied yet, and would give an object a key that is not its own, or one that is Reused.
type Stale struct {
	Environment string
	From, To    string
	// Should is where the object belongs, or empty if no instance is known to be its own.
	Should string
	At     finding.Location
	// Own is set if tfmod wrote the block, and so repairs it unless it is Reused.
	Own bool
	// Reused is set if its source is declared again, which fails the plan.
	Reused bool
}

// Unresolved is a block with objects that no instance claims, beside instances that have no object.
type Unresolved struct {
	Environment string
	Address     string // Of the block, in its module instance.
	// Objects and Instances hold their keys, with brackets, or their addresses where the objects are of another block.
	Objects, Instances []string
	At                 finding.Location
}

// Repair finds the moves for a configuration that already has its new keys. Each environment has
// a state, or a Foreign one, which may yet prove to be its own.
func Repair(root *project.Root, environments []*project.Environment, unseen []project.Unseen, stateMv bool) (*Repaired, error) {
	p := newPlanner(root, Options{StateMv: stateMv})
	p.keyed = true
	for _, e := range environments {
		if err := p.addKeyed(e); err != nil {
			return nil, err
		}
	}
	repaired := &Repaired{}
	for _, env := range p.environments {
		stale := len(repaired.Stale)
		// The object of a stale block that is not tfmod's stays where that block puts it.
		if p.audit(env, repaired); len(repaired.Stale) > stale {
			var err error
			if env.replaced, err = p.forecast(env, everything); err != nil {
				return nil, err
			}
		}
		p.noteUnknownKeys(env, repaired)
	}
	if !stateMv {
		p.rewind(slices.ContainsFunc(repaired.Stale, func(s Stale) bool { return s.Own }))
	}
	repaired.Stale = append(repaired.Stale, p.reused()...)
	if p.deriveRelocations(); !stateMv {
		p.checkEvidence(unseen)
	}
	outcome, err := p.finish()
	if err != nil {
		return nil, err
	}
	repaired.Outcome = *outcome
	return repaired, nil
}

func (p *planner) addKeyed(e *project.Environment) error {
	refusal := e.StateErr
	if refusal != nil {
		adopted := *e
		e, adopted.State = &adopted, e.Foreign
	}
	env, err := p.pairKeyed(Deployment{Environment: e}, match.Pair, nil)
	if err == nil {
		env, err = p.untangled(env)
	}
	if err != nil {
		return err
	}
	if refusal != nil && !env.isOwnState() {
		return refusal
	}
	p.environments = append(p.environments, env)
	return nil
}

func (p *planner) pairKeyed(d Deployment, pair func(match.Input) (*match.Result, error), displaced map[*state.Object]bool) (*environment, error) {
	env, err := p.pair(d, func(in match.Input) (*match.Result, error) { return match.CheckingImplied(in, pair) })
	if err == nil {
		err = p.relocate(env, displaced)
	}
	if err == nil {
		env.replaced, err = p.forecast(env, everything)
	}
	return env, err
}

// noteUnknownKeys names the blocks that get keys which only state knows: today's plan works, and that of a new environment fails.
func (p *planner) noteUnknownKeys(env *environment, repaired *Repaired) {
	checked := map[string]bool{}
	for _, m := range env.moves {
		name := m.To.WithKey(addr.Key{}).String()
		if checked[name] || m.block.ForEach == nil {
			continue
		}
		checked[name] = true
		scope := match.ScopeAt(p.world(env).Root, m.To.Parent())
		if scope == nil || scope.Tree.Module.Blocks[m.block.Addr] != m.block {
			continue
		}
		unknown, address := scope.Expand(m.block.Addr).Unknown, m.To.WithoutKeys().String()
		if unknown == nil || !unknown.Why().UntilApply || slices.Contains(repaired.UnknownKeys, address) {
			continue
		}
		repaired.UnknownKeys = append(repaired.UnknownKeys, address)
		p.outcome.Notes = append(p.outcome.Notes, finding.Note{At: m.block.At(), Text: fmt.Sprintf(
			"the keys of %s are unknown on an empty state, since they come from %s: the plan of a new environment fails, and so does one that replaces that object; key it by names that are in the configuration",
			address, unknown.Why().What)})
	}
}

// pending is the unapplied statement that re-keys an object, or nil.
func pending(entry match.Entry) *layout.Statement {
	if by := layout.MovedBy(entry.Node); by != nil && by.Rekeys() {
		return by
	}
	return nil
}

// audit lists the stale moves of an environment, and what is left without one.
func (p *planner) audit(env *environment, repaired *Repaired) {
	reached := census{}
	for _, r := range env.relocations {
		reached.add(r.To)
	}
	for _, group := range env.result.Groups {
		at := func(key addr.Key) string { return group.NewScope.Child(group.Block.Addr, key).String() }
		if group.Unknown != "" {
			p.auditUnknown(env, group)
			continue
		}
		declared, filled := setOf(group.Declared), map[addr.Key]bool{}
		unresolved := Unresolved{Environment: env.Environment.Name, Address: at(addr.Key{}), At: group.Block.At()}
		for i, entry := range group.Entries {
			by := pending(entry)
			switch filled[entry.Instance] = true; {
			case by == nil:
			case entry.Key == entry.Stored || entry.Key.IsZero() && !declared[entry.Stored]:
				repaired.Pending++
				continue
			case p.own[by] || declared[entry.Stored]:
				stale := Stale{Environment: env.Environment.Name, From: at(entry.Node.MovedFrom), To: at(entry.Stored), At: finding.At(by.Source.Syntax.TypeRange), Own: p.own[by]}
				if !entry.Key.IsZero() {
					stale.Should = at(entry.Key)
				}
				if repaired.Stale = append(repaired.Stale, stale); !stale.Own && !p.options.StateMv {
					group.Entries[i].Key = entry.Stored // Its author has to mend it.
				}
			}
			if !entry.Duplicate.IsZero() && entry.Key.IsZero() {
				p.object(group.Block, finding.CodeDuplicateKeys, "take the duplicate out of the list, and write the moved block of the object that is to stay; the plan then destroys the others",
					"%s%s is one of several objects that would share the key %s", at(entry.Stored), p.in(env), entry.Duplicate.Literal())
			}
			if entry.Key.IsZero() && !entry.Paired && (by != nil || match.IsPosition(entry.Stored) && !isPastTheEnd(entry.Stored, declared)) {
				unresolved.Objects = append(unresolved.Objects, entry.Stored.String())
			}
		}
		for _, key := range group.Declared {
			if !filled[key] && reached[statementEnd{at(key), false}] == 0 {
				unresolved.Instances = append(unresolved.Instances, key.String())
			}
		}
		if unresolved.Objects != nil && unresolved.Instances != nil {
			repaired.Unresolved = append(repaired.Unresolved, unresolved)
		}
	}
	for _, a := range env.ambiguities {
		unresolved := Unresolved{Environment: env.Environment.Name, Address: a.Instances[0].WithKey(addr.Key{}).String(), At: a.Block.At()}
		if slices.ContainsFunc(repaired.Unresolved, func(u Unresolved) bool {
			return u.Environment == unresolved.Environment && u.Address == unresolved.Address
		}) {
			continue
		}
		for _, at := range a.Objects {
			unresolved.Objects = append(unresolved.Objects, at.String())
		}
		for _, at := range a.Instances {
			unresolved.Instances = append(unresolved.Instances, at.String())
		}
		repaired.Unresolved = append(repaired.Unresolved, unresolved)
	}
	env.derive()
}

// isPastTheEnd reports whether a key goes on from declared ones that are "0" to the last index. As under count, its item is gone.
func isPastTheEnd(key addr.Key, declared map[addr.Key]bool) bool {
	for i := range len(declared) {
		if !declared[addr.StringKey(strconv.Itoa(i))] {
			return false
		}
	}
	return key.IsString() && !declared[key]
}

// auditUnknown is silent about a block that has nothing to move, whatever its instances are.
func (p *planner) auditUnknown(env *environment, group *match.Group) {
	if slices.ContainsFunc(group.Entries, func(e match.Entry) bool {
		return pending(e) != nil || group.Block.Count == nil && !e.Stored.IsString() && e.Key.IsZero()
	}) {
		p.objectToUnknown(env, group)
	}
}

// rewind takes tfmod's own unapplied moves back, if one is stale, so that they are made anew.
// Those that come out the same stay as they are.
func (p *planner) rewind(stale bool) {
	if !stale {
		return
	}
	for _, env := range p.environments {
		for _, group := range env.result.Groups {
			declared := setOf(group.Declared)
			for i, entry := range group.Entries {
				by := pending(entry)
				if by == nil || !p.own[by] || group.Unknown != "" {
					continue
				}
				if entry.Key.IsZero() && !declared[entry.Stored] {
					group.Entries[i].Key = entry.Stored
				}
				p.obsolete[by], group.Entries[i].Stored = true, entry.Node.MovedFrom
			}
		}
		env.derive()
	}
	for _, m := range p.union() {
		rivals := p.existingSet.Rivals(&m.Statement)
		if twin := p.existingSet.Leaving(m.From); twin != nil && !slices.Contains(rivals, twin) {
			delete(p.obsolete, twin)
		}
		for _, rival := range rivals {
			if p.own[rival] {
				p.obsolete[rival] = true
			}
		}
	}
}

// checkEvidence objects to new moves where an environment that was not read may have other items.
func (p *planner) checkEvidence(unseen []project.Unseen) {
	var graph config.Graph
	checked := map[*config.Block]bool{}
	for _, m := range p.union() {
		if checked[m.block] || len(unseen) == 0 || p.existingSet.Leaving(m.From) != nil || m.Whole() || m.block.Repeat() == nil {
			continue
		}
		checked[m.block] = true
		tree := p.root.Tree.Descend(m.To.Parent())
		if tree == nil || tree.Module.Blocks[m.block.Addr] != m.block {
			continue // It moves a module above the block.
		}
		needs := graph.Closure(tree.Mentioned(m.block.Repeat().Expr, nil)...)
		for _, evidence := range unseen {
			if evidence.Sets == nil || slices.ContainsFunc(evidence.Sets, func(name string) bool {
				return needs[config.Node{Tree: p.root.Tree, Ref: config.Ref{Kind: config.ToVariable, Name: name}}]
			}) {
				p.object(m.block, finding.CodeUnseenEnvironment, evidence.Remedy+"; or "+offerScripts,
					"%s points to an environment whose state tfmod has not seen, and moved blocks would act on its objects too", evidence.What)
			}
		}
	}
}

func setOf(keys []addr.Key) map[addr.Key]bool {
	set := make(map[addr.Key]bool, len(keys))
	for _, key := range keys {
		set[key] = true
	}
	return set
}
