package flow

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// reader walks one attribute.
type reader struct {
	*text
	use   Use // What the uses here have in common.
	bound names
	// consumed is set where a number becomes an argument or a part of one, and is not just handed on.
	consumed bool
	// indexing is set within an index, where a number is no data.
	indexing bool
	// after holds the steps that follow the expression.
	after []Step
}

func (r reader) inside(e enclosure) reader {
	r.use.around = append(slices.Clip(r.use.around), e)
	return r
}

func (r reader) found(e syntax.Expr) *Use {
	use := r.use
	use.Node, use.Term, use.Live = e, e, e
	r.uses = append(r.uses, &use)
	return &use
}

func (r reader) read(e syntax.Expr) {
	if p := r.pinnedHere(syntax.Bare(e)); p != nil {
		p.describe(r.found(syntax.Bare(e)))
		return
	}
	if r.consumed && !r.indexing {
		r.readNumber(e)
	}
	if operands(e) != nil {
		if r.consumed = false; r.use.Whole == nil {
			r.use.Whole = e
		}
	} else {
		r.use.Range, r.use.Whole, r.use.guard = nil, nil, false
	}
	if p, ok := pickIn(e); ok {
		r.readPick(e, p)
		return
	}
	r.after = nil
	switch e := e.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		r.after = e.Traversal
		r.read(e.Source)
	case *hclsyntax.ForExpr:
		source := r
		source.consumed = false
		source.read(e.CollExpr)
		r.bound = r.inLoop(r.use.Module, e, r.bound)
		r.inside(enclosure{loop: e}).read(e.ValExpr)
	case *hclsyntax.ConditionalExpr:
		if refuses(e.FalseResult) {
			r.read(e.TrueResult)
			return
		}
		r.read(e.Condition)
		r.inside(enclosure{condition: e.Condition, holds: true}).read(e.TrueResult)
		r.inside(enclosure{condition: e.Condition}).read(e.FalseResult)
	case *hclsyntax.SplatExpr:
		r.read(e.Source)
	default:
		r.readChildren(e)
	}
}

func (r reader) readChildren(e syntax.Expr) {
	r.consumed = r.consumed || consumes(e)
	call, _ := e.(*hclsyntax.FunctionCallExpr)
	if call != nil && call.Name == "cidrsubnets" && call.ExpandFinal && !r.indexing {
		if _, perItem := syntax.Bare(call.Args[len(call.Args)-1]).(*hclsyntax.ForExpr); perItem {
			use := r.found(e)
			use.Route, use.Obstacle = Number, "cidrsubnets() gives out its ranges in order, and takes no number; use cidrsubnet()"
		}
	}
	if args, ok := syntax.Call(e, "slice", 3); ok && !r.indexing && !reads(args[0], r.use.around, anyLevel) {
		if _, constant := syntax.Int(args[2]); constant {
			use := r.found(e)
			use.List, use.Obstacle = args[0], "slice() picks several at once; list each, as in [ids[0], ids[1]], and run again"
		}
	}
	children := syntax.Children(e)
	for i, child := range children {
		inner := r
		switch {
		case call == nil:
			_, compares := e.(*hclsyntax.BinaryOpExpr)
			inner.use.guard = compares && consumes(e) && r.measures(children[1-i])
		case call.Name == "can" && isInstance(r.use.Module, child):
			continue // It asks how many instances there are, and not for one of them.
		case call.Name == "try" || call.Name == "can":
			if r.use.Catcher == nil {
				inner.use.Catcher, inner.use.outside = call, len(r.use.around)
			}
		case call.Name == "slice" || call.Name == "lookup" && i == 1:
			inner.indexing = r.indexing || i > 0
		case call.Name == "cidrsubnet" && i == 1 && len(children) == 3 && r.pinnedHere(syntax.Bare(child)) == nil:
			if _, literal := syntax.Int(child); !literal && !r.indexing && !reads(child, r.use.around, anyLevel) {
				use := r.found(child)
				use.sizes, use.Repeats = call, true
			}
		case i == len(children)-1 && (call.Name == "cidrsubnet" && i == 2 || call.Name == "cidrhost" && i == 1):
			inner.use.Range = call
			every := inner.use
			every.Node, every.Term = child, child
			r.ranges = append(r.ranges, &every)
		}
		inner.read(child)
	}
}

func isInstance(m *config.Module, e syntax.Expr) bool { return InstanceIn(m, e) == syntax.Bare(e) }

// measures reports whether an expression counts a collection, itself or through a local.
func (r reader) measures(e syntax.Expr) bool {
	counts := func(e syntax.Expr) bool {
		return syntax.Contains(e, func(part syntax.Expr) bool { _, ok := syntax.Unary(part, "length"); return ok })
	}
	return counts(e) || slices.ContainsFunc(r.use.Module.Reach(e), func(ref config.Ref) bool { return counts(localOf(r.use.Module, ref)) })
}
