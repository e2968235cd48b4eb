package main

import (
	"errors"
	"log/slog"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// effect is written to the table as it is.
type effect string

const (
	unknown  effect = ""
	inPlace  effect = "u"
	replaces effect = "r"
)

// maxCrashes ends the probes of a type that its provider cannot plan with made-up values.
const maxCrashes = 20

// planner is the one call that probes make.
type planner interface {
	plan(typeName string, t cty.Type, prior, proposed, config cty.Value) (planned cty.Value, replacing []string, err error)
}

// prober finds what a change of each argument does to one resource type.
type prober struct {
	provider planner
	typeName string
	root     *node

	effects map[*node]effect
	// adds has, for a collection, the argument whose value the provider puts into it.
	adds    map[*node]string
	crashes int
	// given is what the provider would have added to the made-up object: its id, and defaults.
	given map[string]cty.Value
	// plannable says that the provider takes the object with the required arguments alone.
	plannable bool
}

// change says from which version of the made-up values to which a probe goes.
type change struct{ from, to, attempt int }

func (p *prober) run() {
	p.effects, p.adds = map[*node]effect{}, map[*node]string{}
	p.takeLegalValues()
	if p.makeUpState(); p.crashes > 0 {
		return
	}
	levels := p.root.levels()
	arguments := slices.DeleteFunc(slices.Concat(levels...), func(n *node) bool {
		return !n.settable || n.children != nil || n.isBlock || n.path == "id" || within(n.path, "timeouts")
	})
	p.bothWays(arguments)
	// A block has the effect that its arguments share; to be harmless, adding and removing it must be too.
	for _, level := range slices.Backward(levels) {
		var harmless []*node
		for _, n := range level {
			switch p.shared(n) {
			case replaces:
				p.effects[n] = replaces
			case inPlace:
				harmless = append(harmless, n)
			}
		}
		p.bothWays(harmless)
		for _, n := range harmless {
			if p.effects[n] != inPlace {
				delete(p.effects, n)
			}
		}
	}
}

func (p *prober) shared(n *node) effect {
	var effects []effect
	for _, child := range n.children {
		if child.settable {
			effects = append(effects, p.effects[child])
		}
	}
	if effects = slices.Compact(effects); len(effects) != 1 {
		return unknown
	}
	return effects[0]
}

// bothWays leaves unknown what replaces in one direction only, as a disk that can grow but not shrink.
func (p *prober) bothWays(nodes []*node) {
	forth, back := map[*node]effect{}, map[*node]effect{}
	p.divide(nodes, change{from: 1, to: 2}, forth)
	for _, e := range []effect{inPlace, replaces} {
		p.divide(slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return forth[n] != e }), change{from: 2, to: 1}, back)
	}
	for n, e := range forth {
		// A provider may refuse to go back, which destroys nothing.
		if back[n] == e || back[n] == unknown {
			p.effects[n] = e
		}
	}
}

// divide changes many arguments in one plan, and divides them until all in a plan do the same.
func (p *prober) divide(nodes []*node, c change, found map[*node]effect) {
	if len(nodes) == 0 || p.crashes >= maxCrashes {
		return
	}
	effects, err := p.try(nodes, c)
	for err != nil && p.learnLegalValues(err) {
		effects, err = p.try(nodes, c)
	}
	groups := map[effect][]*node{}
	for _, n := range nodes {
		groups[effects[n]] = append(groups[effects[n]], n)
	}
	switch {
	case len(groups) > 1:
		for _, e := range slices.Sorted(maps.Keys(groups)) {
			p.divide(groups[e], c, found)
		}
	case groups[unknown] == nil:
		maps.Copy(found, effects)
	case len(nodes) > 1:
		p.divide(nodes[:len(nodes)/2], c, found)
		p.divide(nodes[len(nodes)/2:], c, found)
	case c.attempt+1 < len(spellings) && p.maySpellBetter(nodes[0], err):
		c.attempt++
		p.divide(nodes, c, found)
	default:
		slog.Debug("no answer", "type", p.typeName, "path", nodes[0].path, "from", c.from, "error", err)
	}
}

// maySpellBetter is false for a change that is ignored within a block, which is mostly so for the sake of a sibling.
func (p *prober) maySpellBetter(n *node, err error) bool {
	holdsText := n.valueType == cty.String || n.valueType.IsCollectionType() && n.valueType.ElementType() == cty.String
	return p.plannable && holdsText && n.legal == nil && (err != nil || n.path == n.name())
}

// ids are the forms of id that some provider parses while it plans.
var ids = []string{"probe", "2030-01-01T00:00:00Z", "arn:aws:iam::123456789012:role/probe"}

// makeUpState finds an id and arguments that the provider takes.
func (p *prober) makeUpState() {
	for _, id := range ids {
		p.given = map[string]cty.Value{"id": cty.StringVal(id)}
		err := p.planUnchanged()
		for err != nil && p.crashes == 0 && (p.learnLegalValues(err) || p.respell(err) || p.requireMentioned(err)) {
			err = p.planUnchanged()
		}
		if p.plannable = err == nil; p.plannable || p.crashes > 0 {
			return
		}
		slog.Debug("not plannable", "type", p.typeName, "error", err)
	}
}

func (p *prober) planUnchanged() error {
	config := p.root.configuration(nil, 1, 0)
	planned, replacing, err := p.plan(config, config)
	p.give(replacing, config, config, planned)
	return err
}

// try plans one change of all the nodes, and gives the effects that the plan shows beyond doubt.
func (p *prober) try(nodes []*node, c change) (map[*node]effect, error) {
	before, after := p.root.configuration(nodes, c.from, c.attempt), p.root.configuration(nodes, c.to, c.attempt)
	planned, replacing, err := p.plan(before, after)
	if err != nil {
		return nil, err
	}
	if p.give(replacing, before, after, planned) {
		return p.try(nodes, c)
	}
	effects := map[*node]effect{}
	for _, n := range nodes {
		if slices.ContainsFunc(replacing, func(path string) bool { return within(path, n.path) }) {
			effects[n] = replaces
			replacing = slices.DeleteFunc(replacing, func(path string) bool { return within(path, n.path) })
		}
		p.noteAdditions(n, after, planned)
	}
	if len(replacing) > 0 {
		// The made-up state lacks the defaults within blocks, and that alone may replace it.
		_, always, err := p.plan(before, before)
		if err != nil {
			return nil, err
		}
		replacing = slices.DeleteFunc(replacing, func(path string) bool { return slices.Contains(always, path) && !holdsAny(path, nodes) })
	}
	for _, n := range nodes {
		switch {
		case effects[n] == replaces:
		case len(replacing) == 0 && !valueAt(planned, n.path).RawEquals(valueAt(before, n.path)):
			effects[n] = inPlace
		case len(nodes) == 1 && slices.ContainsFunc(replacing, func(path string) bool { return p.standsFor(path, n) }):
			effects[n] = replaces
		}
	}
	return effects, nil
}

// standsFor is true of the set around an argument, and of an attribute that the provider may derive from it.
// Whether another argument replaces the object depends on whether that one is set, so it proves nothing.
func (p *prober) standsFor(path string, n *node) bool {
	named := p.root.find(path)
	return within(n.path, path) || named != nil && !named.settable
}

// give adds to the made-up state the defaults and computed values whose lack replaces the object, and reports whether there were any.
func (p *prober) give(replacing []string, before, after, planned cty.Value) bool {
	lacked := false
	for _, n := range p.root.children {
		if _, given := p.given[n.path]; given || !slices.Contains(replacing, n.path) || !before.GetAttr(n.path).IsNull() || !after.GetAttr(n.path).IsNull() {
			continue
		}
		if v := valueAt(planned, n.path); v.IsWhollyKnown() {
			p.given[n.path], lacked = v, true
		} else if !n.settable {
			p.given[n.path], lacked = n.sample(1, 0), true
		}
	}
	return lacked
}

func holdsAny(path string, nodes []*node) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return within(n.path, path) })
}

func (p *prober) plan(before, after cty.Value) (cty.Value, []string, error) {
	planned, replacing, err := p.provider.plan(p.typeName, p.root.valueType, p.stored(before), p.stored(after), after)
	if errors.Is(err, errCrashed) {
		p.crashes++
		slog.Warn("crash", "type", p.typeName, "error", err)
	}
	// The SDK names the id in every replacement.
	return planned, slices.DeleteFunc(replacing, func(path string) bool { return path == "id" }), err
}

// stored is the state of an object that has this configuration.
func (p *prober) stored(config cty.Value) cty.Value {
	fields := config.AsValueMap()
	for name, v := range fields {
		if given, ok := p.given[name]; ok && v.IsNull() && v.Type().Equals(given.Type()) {
			fields[name] = given
		}
	}
	return cty.ObjectVal(fields)
}

// noteAdditions looks for another argument's value in the plan of a set, as a certificate's domain among its other names.
func (p *prober) noteAdditions(n *node, config, planned cty.Value) {
	if !n.valueType.Equals(cty.Set(cty.String)) || n.path != n.name() {
		return
	}
	given, got := config.GetAttr(n.path), valueAt(planned, n.path)
	if !got.IsWhollyKnown() || got.IsNull() || got.LengthInt() <= given.LengthInt() {
		return
	}
	for _, other := range p.root.children {
		if v := config.GetAttr(other.path); v.Type() == cty.String && !v.IsNull() && got.HasElement(v).True() && given.HasElement(v).False() {
			p.adds[n] = other.path
		}
	}
}
