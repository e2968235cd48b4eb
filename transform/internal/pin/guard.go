package pin

import (
	"slices"
	"strings"

	version "github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// guard stops a plan in which a pin no longer fits, or a new item has no number.
type guard struct{ condition, message syntax.Expr }

// guardOf is zero for a pin that always fits. An optional table may be null.
func (r *reader) guardOf(table config.Ref, optional bool) guard {
	pin, name := r.entryOf(table), table.String()
	about := func(before, after string) syntax.Expr {
		return hclgen.Template(hclgen.String(before), r.Key, hclgen.String(after))
	}
	switch {
	case r.Route == flow.Number && r.Key == nil, r.Repeats:
		return guard{}
	case r.Route == flow.Number:
		has := hclgen.Call("can", pin)
		if optional {
			has = hclgen.Binary(hclgen.Not(isSet(hclgen.Declared(table))), hclsyntax.OpLogicalOr, has)
		}
		return guard{has, about("", " has no number in "+name+". Run tfmod migrate --pin.")}
	}
	fits, left := hclgen.Call("contains", r.options, pin), " has left "+r.optionsName()+". Restore it, or "
	if r.Key == nil && !optional {
		return guard{fits, hclgen.String(name + left + "change what tfmod pinned.")}
	}
	left += "delete the pin and run tfmod migrate --pin."
	if r.Key == nil {
		return guard{hclgen.If(isSet(pin), fits, hclgen.Value(cty.True)), hclgen.String(name + left)}
	}
	return guard{hclgen.Call("try", fits, hclgen.Value(cty.True)), about("The pin of ", " in "+name+left)}
}

// vacancyGuard stops a new item from picking an address that is pinned to another. It is zero for any other pick.
func (r *reader) vacancyGuard(table config.Ref) guard {
	if !r.exclusive {
		return guard{}
	}
	taken := hclgen.Call("contains", hclgen.Call("values", hclgen.Declared(table)), r.live)
	return guard{
		hclgen.Binary(hclgen.Call("can", r.entryOf(table)), hclsyntax.OpLogicalOr, hclgen.Call("try", hclgen.Not(taken), hclgen.Value(cty.True))),
		hclgen.Template(r.Key, hclgen.String(" would take what "+table.String()+" gives to another item. Run tfmod migrate --pin.")),
	}
}

// guards lists those that a reader needs.
func (r *reader) guards(table config.Ref, optional bool) []guard {
	return slices.DeleteFunc([]guard{r.guardOf(table, optional), r.vacancyGuard(table)}, func(g guard) bool { return g.condition == nil })
}

// optionsName names the list that a pin must be in, where possible as the one that people edit.
func (r *reader) optionsName() string {
	if ref := config.ExactRef(r.options); ref.Kind != config.ToOther {
		return ref.String()
	}
	return r.ListName()
}

func isSet(e syntax.Expr) syntax.Expr { return hclgen.Binary(e, hclsyntax.OpNotEqual, hclgen.Null()) }

// read is what stands for the use, with the guards that cannot be preconditions.
func (r *reader) read(table config.Ref, optional bool, inline []guard) syntax.Expr {
	pin := r.entryOf(table)
	if r.isNumber() {
		// The live number stands in where there is no table at all, and never for a missing entry.
		if len(inline) > 0 {
			pin = hclgen.Call("try", pin, inline[0].refusal())
		}
		if optional {
			return hclgen.If(isSet(hclgen.Declared(table)), pin, r.live)
		}
		return pin
	}
	chosen, live := pin, r.live
	if r.byPosition {
		chosen, live = hclgen.Call("index", r.options, pin), r.Index
	}
	if r.Key != nil {
		chosen = hclgen.Call("try", chosen, live)
	} else if optional {
		chosen = hclgen.If(isSet(pin), chosen, live)
	}
	return guarded(r.around(chosen), inline)
}

func (g guard) refusal() syntax.Expr { return hclgen.Call(flow.Refusal, g.message) }

func guarded(e syntax.Expr, guards []guard) syntax.Expr {
	for _, g := range guards {
		e = hclgen.If(g.condition, e, g.refusal())
	}
	return e
}

// adding is a list of guards with those that it lacks.
func adding(guards []guard, more ...guard) []guard {
	for _, g := range more {
		if !slices.ContainsFunc(guards, func(other guard) bool { return syntax.Same(other.condition, g.condition) }) {
			guards = append(guards, g)
		}
	}
	return guards
}

func (g guard) precondition() hclgen.Block {
	return hclgen.Block{Type: "precondition", Attributes: []hclgen.Attribute{{Name: "condition", Value: g.condition}, {Name: "error_message", Value: g.message}}}
}

func (p *pinner) takesPrecondition(use *flow.Use) bool {
	if use.Block == nil || use.Block.Addr.Mode != addr.Managed && use.Block.Addr.Mode != addr.Data || use.InLoop || use.Attribute.Is("for_each") {
		return false
	}
	if own := lifecycleOf(use.Block); use.Block.Body != use.Block.Syntax.Body || !spansLines(use.Block.Syntax) || own != nil && !spansLines(own) {
		return false
	}
	return !slices.ContainsFunc(p.Flow.Instances(use.Module), func(c flow.Choice) bool {
		required := slices.Concat(use.Module.RequiredCore, p.Environments[c.Environment].Root.Tree.Module.RequiredCore)
		return !config.Admits(strings.Join(required, ", "), firstWithPreconditions)
	})
}

func lifecycleOf(block *config.Block) *hclsyntax.Block {
	if all := syntax.Blocks(block.Body, "lifecycle"); len(all) > 0 {
		return all[0]
	}
	return nil
}

var firstWithPreconditions = version.Must(version.NewVersion("1.2.0"))
