package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// pick is list[index] or element(list, index), and the steps after it.
type pick struct {
	list, index, term syntax.Expr
	rest              []Step
	wraps             bool
}

func pickIn(e syntax.Expr) (pick, bool) {
	var source syntax.Expr
	var steps hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.IndexExpr:
		return pick{list: e.Collection, index: e.Key, term: e}, true
	case *hclsyntax.FunctionCallExpr:
		if args, ok := syntax.Call(e, "element", 2); ok {
			return pick{list: args[0], index: args[1], term: e, wraps: true}, true
		}
		if list, start, _, ok := SliceOfOne(e); ok {
			return pick{list: list, index: start, term: e}, true
		}
	case *hclsyntax.ScopeTraversalExpr:
		steps = e.Traversal[1:]
	case *hclsyntax.RelativeTraversalExpr:
		source, steps = e.Source, e.Traversal
	}
	for i, step := range slices.Backward(steps) {
		if index, ok := step.(hcl.TraverseIndex); ok && index.Key.Type() == cty.Number {
			if source == nil {
				source = hclgen.Name(syntax.Traversal(e).RootName())
			}
			list := hclgen.Steps(source, steps[:i]...)
			return pick{list: list, index: hclgen.Value(index.Key), term: hclgen.Steps(list, step), rest: steps[i+1:]}, true
		}
	}
	return pick{}, false
}

// entryIn finds local.keys["0"], whose key may be a position.
func entryIn(e syntax.Expr) (pick, bool) {
	steps := syntax.Traversal(e)
	if len(steps) != 3 {
		return pick{}, false
	}
	index, ok := steps[2].(hcl.TraverseIndex)
	return pick{list: hclgen.Steps(hclgen.Name(steps.RootName()), steps[1]), index: hclgen.Value(index.Key), term: e}, ok
}

// SliceOfOne takes one(slice(list, 0, n)) apart, which picks the first element if there is any.
func SliceOfOne(e syntax.Expr) (list, start, end syntax.Expr, ok bool) {
	inner, _ := syntax.Unary(e, "one")
	if args, ok := syntax.Call(inner, "slice", 3); ok {
		return args[0], args[1], args[2], true
	}
	return nil, nil, nil, false
}

func (r reader) readPick(e syntax.Expr, p pick) {
	if KeyedBlock(r.use.Module, p.list) != nil {
		if r.readKey(p) {
			return
		}
	} else if r.mayChoose(p) {
		use := r.found(e)
		use.Term, use.Live, use.Rest, use.after = p.term, p.term, p.rest, slices.Concat(p.rest, r.after)
		r.describePick(use, p)
	}
	r.consumed, r.after = false, nil
	if relative, ok := e.(*hclsyntax.RelativeTraversalExpr); ok {
		r.read(relative.Source)
	} else if p.term == e {
		r.read(p.list)
		r.indexing = true
		r.read(p.index)
	}
}

// readKey finds R[key] where the key is made from a picked item.
func (r reader) readKey(outer pick) (done bool) {
	if p := r.pinnedHere(syntax.Bare(outer.index)); p != nil {
		use := r.found(outer.index)
		p.describe(use)
		use.KeyOf = outer.list
		return true
	}
	syntax.Inspect(outer.index, func(e syntax.Expr) bool {
		p, picks := pickIn(e)
		if picks = picks && !done && r.mayChoose(p); !picks && e == syntax.Bare(outer.index) {
			p, picks = entryIn(e)
		}
		if picks {
			use := r.found(outer.index)
			r.describePick(use, p)
			use.KeyOf, use.after, done = outer.list, r.after, true
		}
		_, binds := e.(*hclsyntax.ForExpr)
		return !done && !binds
	})
	return done
}

func (r reader) mayChoose(p pick) bool {
	carried := r.carries(r.use.Module, p.index, r.bound)
	if block := r.use.Module.Blocks[config.ExactRef(p.list).Block]; block != nil {
		return carried&position != 0
	}
	if carried != 0 {
		return true
	}
	_, literal := syntax.Int(p.index)
	if left, right, ok := syntax.Binary(p.index, hclsyntax.OpSubtract); ok {
		_, literal = syntax.Int(right)
		literal = literal && r.measures(left)
	}
	return (literal || isSetting(r.use.Module, p.index) || r.isListedNumber(p.index)) && !reads(p.list, r.use.around, anyLevel)
}

// isListedNumber reports whether an index is the variable of a loop over constants, as in [for i in [0, 2] : ids[i]].
func (r reader) isListedNumber(index syntax.Expr) bool {
	found := levels(index, r.use.around)
	if len(found) != 1 || found[0] == instanceLevel {
		return false
	}
	loop := r.use.around[found[0]].loop
	if loop == nil || !syntax.Is(index, loop.ValVar) {
		return false
	}
	numbers, ok := syntax.Bare(loop.CollExpr).(*hclsyntax.TupleConsExpr)
	return ok && !slices.ContainsFunc(numbers.Exprs, func(e syntax.Expr) bool { _, whole := syntax.Int(e); return !whole })
}

// isSetting reports whether an index is a variable for a number, and so a constant that people may edit.
func isSetting(m *config.Module, index syntax.Expr) bool {
	ref := config.ExactRef(index)
	variable := m.Variables[ref.Name]
	if ref.Kind != config.ToVariable || variable == nil {
		return false
	}
	if declared, _ := variable.Type(); declared != cty.DynamicPseudoType {
		return declared == cty.Number
	}
	_, whole := syntax.Int(variable.Default)
	return whole || variable.Default == nil
}

func (r reader) describePick(use *Use, p pick) {
	carried := r.carries(use.Module, p.index, r.bound)
	use.List, use.Index, use.wraps, use.Range, use.Whole = p.list, p.index, p.wraps, nil, nil
	use.moving, use.replica = carried&position != 0, carried&replica != 0
}
