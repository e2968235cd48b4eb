package shape

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// size is a count in normal form: sizes with one id are equal for every input, where their guards hold.
type size struct {
	id      string
	guards  Guards
	implied []string
	number  syntax.Expr // As written, without the guards.

	lists  []syntax.Expr // The collections that it is the length of.
	leader *config.Block

	op    string // "+", "*" or "max", for terms.
	terms []size
	// bounds has the ids of lengths that it does not exceed, if those lists have an item at all.
	bounds              []string
	constant, atMostOne bool
	// numbered is set for the length of a list that only numbers replicas.
	numbered bool
}

// maxSteps bounds the terms of one size, since each local can double them.
const maxSteps = 2000

// descend goes one level deeper, unless that is past a bound.
func (d *detector) descend() bool {
	if d.depth == 0 {
		d.steps = 0
	}
	if d.steps++; d.depth >= maxDepth || d.steps > maxSteps {
		return false
	}
	d.depth++
	return true
}

func (d *detector) sizeOf(e syntax.Expr) size {
	if !d.descend() {
		return size{id: syntax.Canonical(e), number: e}
	}
	defer func() { d.depth-- }()
	e = syntax.Bare(e)
	if n, ok := syntax.Int(e); ok {
		return size{id: strconv.Itoa(n), number: e, constant: true, atMostOne: isBit(e)}
	}
	if d.isSwitch(e) {
		return size{id: d.name(e), number: e, atMostOne: true}
	}
	if definition := d.definition(e); definition != nil {
		s := d.sizeOf(definition)
		if s.constant {
			return size{id: d.name(e), number: e}
		}
		if len(s.guards) == 0 {
			s.number = e
		}
		return s
	}
	if s, ok := d.guarded(e); ok {
		return s
	}
	if list, ok := syntax.Unary(e, "length"); ok {
		inner, guards := unguarded(list)
		s := d.lengthOf(inner)
		s.number, s.guards = e, guards.And(s.guards)
		return s
	}
	if inner, ok := syntax.Unary(e, "tonumber"); ok {
		return d.sizeOf(inner)
	}
	return d.compound(e)
}

// isSwitch reports whether a count is never more than 1.
func (d *detector) isSwitch(e syntax.Expr) bool {
	for range maxDepth {
		conditional, ok := d.resolve(e).(*hclsyntax.ConditionalExpr)
		if !ok {
			_, sign := syntax.Unary(d.resolve(e), "signum")
			return sign || isBit(e)
		}
		switch {
		case isBit(conditional.TrueResult):
			e = conditional.FalseResult
		case isBit(conditional.FalseResult):
			e = conditional.TrueResult
		default:
			return false
		}
	}
	return false
}

func isBit(e syntax.Expr) bool { return syntax.IsInt(e, 0) || syntax.IsInt(e, 1) }

// guarded reads G ? N : 0, G ? 0 : N, N * (G ? 1 : 0) and try(N, 0).
func (d *detector) guarded(e syntax.Expr) (size, bool) {
	var outer Guards
	var inner syntax.Expr
	conditional, isConditional := e.(*hclsyntax.ConditionalExpr)
	tried, isTry := syntax.Call(e, "try", 2)
	switch {
	case isConditional && syntax.IsInt(conditional.FalseResult, 0):
		outer, inner = guardsOf(conditional.Condition, true), conditional.TrueResult
	case isConditional && syntax.IsInt(conditional.TrueResult, 0):
		outer, inner = guardsOf(conditional.Condition, false), conditional.FalseResult
	case isTry && syntax.IsInt(tried[1], 0):
		outer, inner = works(tried[0]), tried[0]
	default:
		return d.switched(e)
	}
	s := d.sizeOf(inner)
	if len(s.guards) == 0 {
		outer = d.withoutTautology(outer, s)
	}
	s.guards = outer.And(s.guards)
	return s, true
}

// switched takes the switches out of a product.
func (d *detector) switched(e syntax.Expr) (size, bool) {
	var guards Guards
	factors := slices.DeleteFunc(syntax.Operands(e, hclsyntax.OpMultiply), func(factor syntax.Expr) bool {
		if d.isSwitch(factor) && !syntax.IsInt(factor, 1) {
			guards = append(guards, d.switchGuards(factor)...)
		}
		return d.isSwitch(factor)
	})
	switch {
	case len(factors) == len(syntax.Operands(e, hclsyntax.OpMultiply)):
		return size{}, false
	case len(factors) == 0:
		return size{id: d.name(e), number: e, atMostOne: true}, true
	}
	s := d.sizeOf(factors[0])
	if len(factors) > 1 {
		s = combine(size{id: d.name(e), number: e}, "*", d.sizesOf(factors))
	}
	s.guards = guards.And(s.guards)
	return s, true
}

func (d *detector) switchGuards(e syntax.Expr) Guards {
	if c, ok := syntax.Bare(e).(*hclsyntax.ConditionalExpr); ok {
		on, _ := syntax.Int(c.TrueResult)
		if syntax.IsInt(c.TrueResult, on) && syntax.IsInt(c.FalseResult, 1-on) {
			return guardsOf(c.Condition, on == 1)
		}
	}
	return Guards{derived(hclgen.Binary(syntax.Bare(e), hclsyntax.OpGreaterThan, hclgen.Int(0)), syntax.Bare(e))}
}

func (d *detector) compound(e syntax.Expr) size {
	s := size{id: d.name(e), number: e}
	if operands := syntax.Operands(e, hclsyntax.OpAdd); len(operands) > 1 {
		return combine(s, "+", d.sizesOf(operands))
	}
	if operands := syntax.Operands(e, hclsyntax.OpMultiply); len(operands) > 1 {
		return combine(s, "*", d.sizesOf(operands))
	}
	if args, ok := syntax.Call(e, "max", -1); ok && len(args) > 1 {
		terms := d.sizesOf(args)
		// No length is below 0.
		if lengths := slices.DeleteFunc(slices.Clone(terms), func(term size) bool { return term.id == "0" }); len(lengths) == 1 && len(lengths[0].lists) > 0 {
			return lengths[0]
		}
		return combine(s, "max", terms)
	}
	if args, ok := syntax.Call(e, "min", -1); ok {
		for _, term := range d.sizesOf(args) {
			s.bounds = append(append(s.bounds, term.id), term.bounds...)
		}
	}
	if left, right, ok := syntax.Binary(e, hclsyntax.OpSubtract); ok {
		if n, ok := syntax.Int(right); ok && n >= 0 {
			s.bounds = []string{d.sizeOf(left).id}
		}
	}
	if c, ok := e.(*hclsyntax.ConditionalExpr); ok {
		branches := slices.DeleteFunc(d.sizesOf([]syntax.Expr{c.TrueResult, c.FalseResult}), func(b size) bool { return b.atMostOne })
		if len(branches) == 1 {
			s.bounds = append(slices.Clone(branches[0].bounds), branches[0].id)
		}
	}
	return s
}

func (d *detector) sizesOf(expressions []syntax.Expr) []size {
	sizes := make([]size, len(expressions))
	for i, e := range expressions {
		sizes[i] = d.sizeOf(e)
	}
	return sizes
}

// combine returns plain as it is if a term has guards of its own, which have no place in a sum.
func combine(plain size, op string, operands []size) size {
	var terms []size
	for _, term := range operands {
		switch {
		case len(term.guards.Own()) > 0:
			return plain
		case term.op == op && len(term.guards) == 0:
			terms = append(terms, term.terms...)
		default:
			terms = append(terms, term)
		}
	}
	ids := make([]string, len(terms))
	for i, term := range terms {
		ids[i] = term.id + term.guards.ID()
	}
	slices.Sort(ids)
	if plain.id, plain.op, plain.terms = op+"("+strings.Join(ids, ", ")+")", op, terms; len(terms) == 1 {
		return terms[0]
	}
	return plain
}

// lengthOf is the size of a collection.
func (d *detector) lengthOf(list syntax.Expr) size {
	chain := d.chain(list, true)
	last := chain[len(chain)-1]
	s := size{id: "length(" + d.terminalName(chain) + ")", lists: []syntax.Expr{syntax.Bare(list)}}
	if block := d.block(last); block != nil && block.Count != nil {
		leader := d.member(block)
		if leader == nil {
			s.atMostOne = true
			return s
		}
		s = leader.size
		s.guards, s.leader = nil, block
		s.implied = slices.Concat(leader.implied, leader.Guards.ids())
		if len(s.implied) > 0 {
			s.guards = HasInstances(last)
		}
		return s
	}
	if parts, ok := syntax.Call(last, "concat", -1); ok && d.descend() {
		defer func() { d.depth-- }()
		terms := make([]size, len(parts))
		for i, part := range parts {
			terms[i] = d.lengthOf(part)
			if spelt, ok := syntax.Bare(part).(*hclsyntax.TupleConsExpr); ok {
				terms[i].id = strconv.Itoa(len(spelt.Exprs))
			}
		}
		return combine(s, "+", terms)
	}
	if n, ok := syntax.Unary(last, "range"); ok {
		s = d.sizeOf(n)
	}
	s.numbered = d.numbersReplicas(chain)
	return s
}
