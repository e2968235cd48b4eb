package key

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/syntax"
)

// origin is where a strand starts.
type origin uint8

const (
	theItem     origin = iota
	theNumber          // The position, as data.
	anotherList        // What the position picks from a list that is not the source.
	anUnknown          // What is unknown until apply.
)

// fidelity says how much of its origin a value shows.
type fidelity uint8

const (
	exact   fidelity = iota
	spelled          // It is computed from it, as a template is.
	derived          // It is only chosen by it, as by an index or a condition.
)

// strand is something that a value is made from.
type strand struct {
	origin origin
	from   path // The part of the item.
	at     path // Where in the value it is.
	how    fidelity
	optional
	// template is the string that it is a part of, or nil.
	template *hclsyntax.TemplateExpr
	// indexes is the list that it is a position in, or nil.
	indexes syntax.Expr
	// dormant is set in a branch that no input in sight takes.
	dormant bool
	// respelled is the calls such as lower() that it has been through, if nothing else has spelled it.
	respelled path
	// blurred is set if it is a piece of a string, and no path says which.
	blurred bool
}

// optional is what the configuration does about a part that an item may lack.
type optional struct {
	missing, null bool
	// fallback stands in for it. It is nil if nothing in particular does.
	fallback syntax.Expr
	numbered bool // The fallback is made from the position.
}

type flow []strand

// maxStrands bounds a flow, since each local can double it.
const maxStrands = 400

func merged(flows ...flow) flow {
	var all flow
	for _, s := range slices.Concat(flows...) {
		if len(all) < maxStrands && !slices.ContainsFunc(all, func(o strand) bool {
			return o.origin == s.origin && o.how == s.how && o.optional == s.optional && o.template == s.template && o.indexes == s.indexes &&
				o.dormant == s.dormant && o.blurred == s.blurred && slices.Equal(o.respelled, s.respelled) && slices.Equal(o.from, s.from) && slices.Equal(o.at, s.at)
		}) {
			all = append(all, s)
		}
	}
	return all
}

func (f flow) with(change func(*strand)) flow {
	f = slices.Clone(f)
	for i := range f {
		change(&f[i])
	}
	return f
}

func (f flow) as(how fidelity) flow {
	return f.with(func(s *strand) { s.at, s.how, s.respelled = nil, max(s.how, how), nil })
}

// under is the flow of a collection that has the value at a step.
func (f flow) under(outer step) flow {
	return f.with(func(s *strand) { s.at = slices.Concat(path{outer}, s.at) })
}

// into is the flow of a part of the value.
func (f flow) into(steps ...step) flow {
	for _, next := range steps {
		var inner flow
		for _, s := range f {
			switch {
			case len(s.at) > 0 && s.at[0] != next && s.at[0] != anyElement && next != anyElement:
				continue
			case len(s.at) > 0:
				s.at = s.at[1:]
			case s.how == exact:
				s.from, s.fallback = slices.Concat(s.from, path{next}), nil
			}
			inner = append(inner, s)
		}
		f = inner
	}
	return f
}

// own drops what only the elements of a collection are made from.
func (f flow) own() flow {
	return slices.DeleteFunc(slices.Clone(f), func(s strand) bool { return len(s.at) > 0 })
}
