package pin

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// A pick of an instance is pinned by its key.
//
//	R[var.zones[0]].id  →  R[local.pin].id
func keyReader(use *flow.Use) *reader {
	return &reader{Use: use, live: use.Term, options: hclgen.Call("keys", use.KeyOf), isKey: true, around: same}
}

// Where the instances come as a list, the pin is looked up among the names of its elements.
//
//	element([for z in L : R[z].id], i)  →  R[try(local.pins[each.key], element(L, i))].id
//	element(module.net.ids, i)          →  element(module.net.ids, try(index(var.zones, local.pins[each.key]), i))
func (p *pinner) instanceReader(use *flow.Use) (r *reader, refusal string) {
	var envs []eval.Env
	for choices := range use.ByScope() {
		envs = append(envs, choices[0].Env)
	}
	found := p.namesOf(use.Module, envs, withoutSwitches(use))
	if found == nil {
		return nil, "nothing that a first plan knows names the elements of " + use.ListName()
	}
	if !slices.ContainsFunc(envs, func(env eval.Env) bool { return namesEach(found.in(env), env.Eval(use.List)) }) {
		return nil, "the elements of " + use.ListName() + " have no distinct names"
	}
	r = &reader{Use: use, live: repick(use, found.expr, use.Index)}
	if loop, ok := syntax.Bare(use.List).(*hclsyntax.ForExpr); ok {
		if read := flow.InstanceIn(use.Module, loop.ValExpr); read != nil && len(found.needs) == 0 && readsOnlyIn(loop, read.Key) {
			r.options, r.isKey = hclgen.Call("keys", read.Collection), true
			r.around = func(pin syntax.Expr) syntax.Expr {
				return hclgen.Steps(replaced(loop.ValExpr, read.Key, pin), use.Rest...)
			}
			return r, ""
		}
	}
	r.options, r.names, r.byPosition = found.expr, found, true
	r.around = func(position syntax.Expr) syntax.Expr {
		return hclgen.Steps(repick(use, use.List, position), use.Rest...)
	}
	return r, ""
}

// withoutSwitches is the list of a pick, less the alternatives that have at most one element: element() finds that at any position.
//
//	coalescelist(R.own[*].id, local.shared_ids)  →  local.shared_ids
func withoutSwitches(use *flow.Use) syntax.Expr {
	_, wraps := syntax.Call(use.Term, "element", 2)
	alternatives, ok := syntax.Call(use.List, "coalescelist", -1)
	if !wraps || !ok {
		return use.List
	}
	longer := slices.DeleteFunc(slices.Clone(alternatives), func(list syntax.Expr) bool {
		splat, ok := syntax.Bare(list).(*hclsyntax.SplatExpr)
		return ok && switchAt(use.Module, splat.Source) != nil
	})
	if len(longer) != 1 {
		return use.List
	}
	return longer[0]
}

// switchAt is the block that a reference names, if its count only turns it on or off.
func switchAt(m *config.Module, e syntax.Expr) *config.Block {
	if block := m.Blocks[config.ExactRef(e).Block]; block != nil && flow.IsSwitch(block) {
		return block
	}
	return nil
}

// repick is the use's pick from another list or at another position.
func repick(use *flow.Use, list, position syntax.Expr) syntax.Expr {
	if _, start, end, ok := flow.SliceOfOne(use.Term); ok {
		if position != start {
			if !syntax.IsInt(start, 0) {
				end = hclgen.Binary(end, hclsyntax.OpSubtract, start)
			}
			end = hclgen.Binary(position, hclsyntax.OpAdd, end)
		}
		return hclgen.Call("one", hclgen.Call("slice", list, position, end))
	}
	if call, wraps := use.Term.(*hclsyntax.FunctionCallExpr); wraps {
		if list == use.List {
			return hclgen.With(call, list, position)
		}
		return hclgen.Call("element", list, position)
	}
	return hclgen.Index(list, position)
}

func replaced(e, part, with syntax.Expr) syntax.Expr {
	return hclgen.Replace(e, nil, func(node syntax.Expr, _ syntax.Names) syntax.Expr {
		if node == part {
			return with
		}
		return nil
	})
}

// readsOnlyIn reports whether the value of a loop reads the loop's variables nowhere but in one part.
func readsOnlyIn(loop *hclsyntax.ForExpr, part syntax.Expr) bool {
	return !syntax.Uses(replaced(loop.ValExpr, part, hclgen.Null()), loop.KeyVar, loop.ValVar)
}

// withValue is a loop that lists another value.
func withValue(loop *hclsyntax.ForExpr, value syntax.Expr) *hclsyntax.ForExpr {
	return &hclsyntax.ForExpr{KeyVar: loop.KeyVar, ValVar: loop.ValVar, CollExpr: loop.CollExpr, ValExpr: value, CondExpr: loop.CondExpr}
}

// namesEach reports whether each element of a list has a name of its own.
func namesEach(names, list *eval.Value) bool {
	return list.Len() > 0 && isPlain(names) && names.Len() == list.Len() && flow.AreDistinct(names.Items())
}
