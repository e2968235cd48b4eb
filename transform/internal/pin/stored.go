package pin

import (
	"iter"
	"slices"
	"strconv"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// search finds what the objects of one use have chosen. After an edit of a list that is not applied yet, that is not what
// their positions give. It tries each pin in the argument, and takes one with which more of it equals the state.
type search struct {
	*pinner
	*reader
	argument syntax.Expr
	// shift is how far the last pin that was found lies from the live one. misses counts the searches in vain since.
	shift, misses int
}

const (
	// Numbers are looked for up to this much further than there are items.
	maxShift = 64
	// After maxMisses it is taken that the provider stores something else, and only the nearest pins are tried.
	maxMisses, nearest = 8, 2
)

// FollowsState reports whether a use can be pinned to what its objects have, where its positions give something else.
func FollowsState(use *flow.Use) bool {
	return use.Route != flow.Parallel && use.Obstacle == "" && use.Block != nil && use.Block.Addr.Mode != addr.Data &&
		!use.InLoop && len(use.Attribute.Bound) == 0 && !use.Attribute.Is("for_each")
}

// stored returns nil unless state shows another pin than the live one, which may be nil.
// exists is false for an item that state is known not to have.
func (s *search) stored(c flow.Choice, live *eval.Value) (pin *eval.Value, exists bool) {
	environment := s.Environments[c.Environment]
	if environment.Objects == nil || !FollowsState(s.Use) {
		return nil, true
	}
	instance := s.withState(c.Environment).Find(c.Instance.Path())
	if instance == nil {
		return nil, true
	}
	best := s.agreement(instance, instance.Env().Eval(s.Attribute.Expr), environment.Objects)
	if best.objects == 0 || best.unlike == 0 && live != nil {
		return nil, best.objects > 0
	}
	if s.argument == nil {
		s.argument = replaced(s.Attribute.Expr, s.Node, s.around(hclgen.Name(trialName)))
	}
	alikeWith := func(read *eval.Value) int {
		return s.agreement(instance, instance.Env().With(trialName, read).Eval(s.argument), environment.Objects).alike
	}
	for shift, candidate := range s.candidates(c, live) {
		// A gain that any pin would bring does not count, as where the argument failed without one.
		if alike := alikeWith(candidate.read); alike > best.alike && alike > alikeWith(eval.Input(trialName)) {
			s.shift, s.misses = shift, 0
			return candidate.pin, true
		}
	}
	s.misses++
	return nil, true
}

func (p *pinner) withState(environment int) *eval.World {
	if p.worlds[environment] == nil {
		e := p.Environments[environment]
		inputs := e.Inputs
		inputs.Objects, inputs.WithState = e.Objects, true
		p.worlds[environment] = eval.New(e.Root.Tree, inputs)
	}
	return p.worlds[environment]
}

// candidate is a pin, and what the argument reads in its place: the same, or its position.
type candidate struct{ pin, read *eval.Value }

// candidates visits the pins from the likeliest on, each with its distance from the live one.
func (s *search) candidates(c flow.Choice, live *eval.Value) iter.Seq2[int, candidate] {
	start, size, reach := 0, -1, len(s.Choices)+maxShift
	var options *eval.Value
	if s.options != nil {
		options = s.optionsIn(c.Env)
		size, reach = options.Len(), options.Len()
		start = slices.IndexFunc(options.Items(), func(option *eval.Value) bool { return live != nil && option.Hash() == live.Hash() })
	} else if live != nil {
		start, _ = live.Int()
	}
	if s.misses >= maxMisses {
		reach = min(reach, nearest)
	}
	at := func(n int) candidate {
		switch {
		case options != nil && s.byPosition:
			return candidate{options.At(n), eval.Int(n)}
		case options != nil:
			return candidate{options.At(n), options.At(n)}
		case live != nil && live.IsString():
			return candidate{eval.String(strconv.Itoa(n)), eval.String(strconv.Itoa(n))}
		}
		return candidate{eval.Int(n), eval.Int(n)}
	}
	return func(yield func(int, candidate) bool) {
		try := func(shift int) bool {
			n := start + shift
			return n < 0 || size >= 0 && n >= size || !isPinnable(at(n).pin) || yield(shift, at(n))
		}
		if !try(s.shift) {
			return
		}
		for distance := range reach + 1 {
			if !try(distance) || !try(-distance) {
				return
			}
		}
	}
}

// tally counts the objects that were compared, and the strings and numbers in which they agree with the configuration or not.
type tally struct{ objects, alike, unlike int }

func (t tally) plus(other tally) tally {
	return tally{t.objects + other.objects, t.alike + other.alike, t.unlike + other.unlike}
}

// agreement compares an instance's object with a value of the use's argument. For a call, it compares all inside it.
func (s *search) agreement(instance *eval.Instance, argument *eval.Value, objects func(*eval.Instance) *state.Object) tally {
	if child := instance.Module(); child != nil {
		variable := config.Ref{Kind: config.ToVariable, Name: s.Attribute.Name}
		return agreementWithin(child.Fork(alter.Set(argument, variable), nil), objects)
	}
	object := objects(instance)
	if object == nil {
		return tally{}
	}
	top, ok := object.Attribute(flow.ArgumentOf(s.Attribute))
	if !ok {
		return tally{objects: 1}
	}
	stored := []*eval.Value{eval.FromCty(top)}
	for i := range s.Attribute.Within {
		name := s.Attribute.Name
		if i+1 < len(s.Attribute.Within) {
			name = config.NestedType(s.Attribute.Within[i+1])
		}
		stored = inEachBlock(stored, name)
	}
	var best tally
	for i, v := range stored {
		if found := compare(argument, v); i == 0 || found.alike > best.alike {
			best = found
		}
	}
	return best.plus(tally{objects: 1})
}

func inEachBlock(nested []*eval.Value, name string) []*eval.Value {
	var found []*eval.Value
	for _, v := range nested {
		blocks := []*eval.Value{v}
		if v.IsSequence() {
			blocks = v.Items()
		}
		for _, block := range blocks {
			if field, ok := block.Field(name); ok {
				found = append(found, field)
			}
		}
	}
	return found
}

func agreementWithin(module *eval.Scope, objects func(*eval.Instance) *state.Object) tally {
	var sum tally
	for scope := range flow.Scopes(module) {
		for _, block := range scope.Tree.Module.Ordered {
			if block.Addr.Mode != addr.Managed {
				continue
			}
			for _, instance := range scope.Expand(block.Addr).Instances {
				object := objects(instance)
				if object == nil {
					continue
				}
				sum.objects++
				for _, name := range instance.ArgumentNames() {
					if stored, ok := object.Attribute(name); ok {
						sum = sum.plus(compare(instance.Argument(name), eval.FromCty(stored)))
					}
				}
			}
		}
	}
	return sum
}

func compare(computed, stored *eval.Value) tally {
	var sum tally
	switch {
	case computed.Failed():
		sum.unlike++
	case computed.Kind() == eval.Primitive && stored.Kind() == eval.Primitive:
		own, _ := computed.Text()
		if theirs, _ := stored.Text(); own == theirs {
			return tally{alike: 1}
		}
		sum.unlike++
	case computed.IsMapping():
		for i, key := range computed.Keys() {
			if field, ok := stored.Field(key); ok {
				sum = sum.plus(compare(computed.At(i), field))
			}
		}
	case computed.IsSequence() && computed.Len() == stored.Len():
		for i, item := range computed.Items() {
			sum = sum.plus(compare(item, stored.At(i)))
		}
	}
	return sum
}
