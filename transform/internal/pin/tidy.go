package pin

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// shareReads gives a local to a long read that blocks with one for_each make more than once, and returns what stands for each.
//
//	try(var.pinned_zones[each.key], element(var.zones, each.value.index))  →  local.zones[each.key]
func (w *writer) shareReads(t *table, optional bool) map[*reader]syntax.Expr {
	shared := map[*reader]syntax.Expr{}
	for rest := slices.DeleteFunc(slices.Clone(t.readers), func(r *reader) bool { return !w.canShare(r, optional) }); len(rest) > 0; {
		first := rest[0]
		isAlike := func(r *reader) bool {
			return syntax.Same(r.Block.ForEach.Expr, first.Block.ForEach.Expr) && w.guardsInLocal(r) == w.guardsInLocal(first) &&
				syntax.Same(cmp.Or(r.List, r.Term), cmp.Or(first.List, first.Term))
		}
		alike := slices.DeleteFunc(slices.Clone(rest), func(r *reader) bool { return !isAlike(r) })
		// A local is always evaluated, so one of the reads must be too.
		always := slices.IndexFunc(alike, (*reader).IsAlwaysRead)
		if rest = slices.DeleteFunc(rest, isAlike); len(alike) < 2 || always < 0 {
			continue
		}
		bare := *alike[always]
		var guards []guard
		if bare.around = same; w.guardsInLocal(&bare) {
			guards = bare.guards(t.ref, optional)
		}
		loop := hclgen.Loop{Index: "key", Item: "item", In: w.namedRepetition(alike)}
		chosen := w.newLocal(first, strings.TrimPrefix(t.ref.Name, flow.Prefix), loop.Map(func(key, item hclgen.Expr) (_, _ hclgen.Expr) {
			return key, inLoop(bare.read(t.ref, optional, guards), key, item)
		}))
		for _, r := range alike {
			shared[r] = r.around(hclgen.Index(chosen, r.Key))
		}
	}
	return shared
}

// guardsInLocal reports whether a shared read has its guards with it. A missing number fails before any precondition is checked.
func (w *writer) guardsInLocal(r *reader) bool { return r.isNumber() || !w.takesPrecondition(r.Use) }

func (w *writer) canShare(r *reader, optional bool) bool {
	if r.byPosition || r.Key == nil || !syntax.Is(r.Key, "each", "key") || r.InLoop || w.hasPinsInRepetition(r.Block) {
		return false
	}
	isShort := r.isNumber() && !optional && w.takesPrecondition(r.Use)
	return !isShort && !slices.ContainsFunc([]syntax.Expr{r.live, cmp.Or(r.options, r.live)}, func(e syntax.Expr) bool {
		return syntax.Uses(inLoop(e, hclgen.Null(), hclgen.Name("item")), "each")
	})
}

func (w *writer) hasPinsInRepetition(block *config.Block) bool {
	return slices.ContainsFunc(w.Flow.Uses, func(use *flow.Use) bool { return use.Attribute.Attribute == block.ForEach })
}

// inLoop is an expression of each.key and each.value, in terms of a loop's variables.
func inLoop(e, key, item syntax.Expr) syntax.Expr {
	return hclgen.Replace(e, nil, func(e syntax.Expr, bound syntax.Names) syntax.Expr {
		switch steps := syntax.Traversal(e); {
		case len(bound) > 0:
			return nil
		case syntax.StartsWith(steps, "each", "key"):
			return hclgen.Steps(key, steps[2:]...)
		case syntax.StartsWith(steps, "each", "value"):
			return hclgen.Steps(item, steps[2:]...)
		}
		return nil
	})
}

// namedRepetition refers to the for_each of some readers' blocks, which moves into a local unless it is a reference.
func (w *writer) namedRepetition(readers []*reader) syntax.Expr {
	first := readers[0]
	if written := first.Block.ForEach.Expr; syntax.Traversal(written) != nil {
		return written
	}
	named := w.editOf(first.Module, first.Block).forEach
	if named == nil {
		named = w.newLocal(first, joined(ownerOf(first.Use), kindOf(first.Block.Addr), true)+"_by_key", first.Block.ForEach.Expr)
	}
	for _, r := range readers {
		w.editOf(r.Module, r.Block).forEach = named
	}
	return named
}

// newLocal declares a value above a reader's block, and refers to it.
func (w *writer) newLocal(r *reader, wanted string, value syntax.Expr) syntax.Expr {
	name := syntax.FreshName(wanted, func(name string) bool { return w.isTaken(r.Module, name) || w.added[declaration{r.Module, name}] })
	w.added[declaration{r.Module, name}] = true
	w.addLocal(homeOf(r.Module, r.Block), hclgen.Attribute{Name: name, Value: value})
	return hclgen.Name("local", name)
}

// dropUnreadPositions simplifies the for_each of a block whose pins have taken over from its positions.
//
//	{ for i, name in var.names : name => { index = i } }  →  toset(var.names)
func (w *writer) dropUnreadPositions(block *config.Block, edit *blockEdit) {
	if len(edit.guards) == 0 || block.ForEach == nil || edit.forEach != nil || w.hasPinsInRepetition(block) {
		return
	}
	names := numberedNames(block.ForEach.Expr)
	if names != nil && shape.TypeOf(edit.module, names, nil).Equals(cty.List(cty.String)) && !w.readsValue(block) {
		edit.forEach = hclgen.Call("toset", names)
	}
}

// numberedNames is the list of which a for_each gives each item its position and no more, or nil.
func numberedNames(e syntax.Expr) syntax.Expr {
	loop, ok := syntax.Bare(e).(*hclsyntax.ForExpr)
	if !ok || loop.KeyExpr == nil || loop.CondExpr != nil || loop.Group || loop.KeyVar == "" || !syntax.Is(loop.KeyExpr, loop.ValVar) ||
		!syntax.Same(loop.ValExpr, hclgen.Object(hclgen.Field{Name: "index", Value: hclgen.Name(loop.KeyVar)})) {
		return nil
	}
	return loop.CollExpr
}

// readsValue reports whether a block with its pins and guards reads more of each than the key.
func (w *writer) readsValue(block *config.Block) bool {
	reads := func(e syntax.Expr) bool {
		return syntax.Contains(e, func(part syntax.Expr) bool {
			return syntax.StartsWith(syntax.Traversal(part), "each") && !syntax.Is(part, "each", "key")
		})
	}
	return slices.ContainsFunc(w.blocks[block].guards, func(g guard) bool { return reads(g.condition) || reads(g.message) }) ||
		slices.ContainsFunc(syntax.Arguments(block.Body), func(a syntax.Argument) bool { return reads(withPins(a.Expr, w.uses[a.Attribute])) })
}
