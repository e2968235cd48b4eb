package bridge

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// function follows names through the functions that keep the order of a list, whatever its items are.
func (c context) function(call *hclsyntax.FunctionCallExpr) Names {
	args := call.Args
	if call.ExpandFinal || len(args) == 0 {
		return Names{}
	}
	switch {
	case call.Name == "values":
		return c.entries(args[0])
	case len(args) == 1 && (call.Name == "concat" || call.Name == "tolist" && !c.isEver(args[0], eval.Set)):
		return c.names(args[0])
	case call.Name == "concat":
		return c.concatenation(args)
	case call.Name == "flatten":
		return c.flattened(args[0])
	case call.Name == "try" && len(args) == 2 && syntax.IsEmpty(args[1]):
		return c.attempt(args[0])
	case call.Name == "coalescelist":
		return c.firstFilled(args)
	case call.Name == "setproduct" && !slices.ContainsFunc(args, func(factor syntax.Expr) bool { return c.isEver(factor, eval.Set) }):
		keys, all := c.parts(args...)
		all.keys = hclgen.Loop{Item: "parts", In: hclgen.Call(call.Name, keys...)}.List(func(_, parts hclgen.Expr) hclgen.Expr {
			return hclgen.Call("join", hclgen.String("/"), parts)
		})
		return all
	case call.Name == "slice" && len(args) == 3, call.Name == "reverse":
		keys, all := c.parts(args[0])
		all.keys = hclgen.Call(call.Name, slices.Concat(keys, args[1:])...)
		return all
	}
	return Names{}
}

// attempt names the items of try(list, []). The list may fail where its keys do not.
func (c context) attempt(list syntax.Expr) Names {
	c.wish = nil
	n := mapped(c.names(list))
	if n.exact = false; n.keys != nil && config.ExactRef(n.keys).Kind != config.ToVariable {
		n.keys = hclgen.Call("try", n.keys, hclgen.Tuple())
	}
	return n
}

// firstFilled takes the keys of the first list that has items.
func (c context) firstFilled(lists []syntax.Expr) Names {
	keys, all := c.parts(lists...)
	all.keys = hclgen.Call("coalescelist", keys...)
	return all
}

// entries names the values of a map, or the instances of a block with for_each.
func (c context) entries(mapping syntax.Expr) Names {
	if block := c.module.Blocks[config.ExactRef(mapping).Block]; block != nil {
		return c.instances(mapping, block)
	}
	return c.checked(mapping, hclgen.Call("keys", mapping))
}

// flattened reads flatten([a, b]) as concat(a, b), and flatten(a) as a, if their items are no lists.
func (c context) flattened(nested syntax.Expr) Names {
	if n := c.nested(nested); n.useful {
		return n
	}
	lists := []syntax.Expr{nested}
	if tuple, ok := syntax.Bare(nested).(*hclsyntax.TupleConsExpr); ok {
		lists = tuple.Exprs
	}
	for _, env := range c.envs() {
		for _, list := range lists {
			if v := env.Eval(list); !v.Failed() && (!v.IsSequence() || slices.ContainsFunc(v.Items(), (*eval.Value).IsSequence)) {
				return Names{}
			}
		}
	}
	if len(lists) == 1 {
		return c.names(lists[0])
	}
	return c.concatenation(lists)
}

// concatenation sets each part's label before its keys, since two parts may have the same.
func (c context) concatenation(lists []syntax.Expr) Names {
	keys, all := c.parts(lists...)
	for i, label := range labels(lists) {
		// Items that name themselves differ from labelled ones already.
		if one, ok := syntax.Bare(lists[i]).(*hclsyntax.TupleConsExpr); ok && len(one.Exprs) == 1 && syntax.Traversal(one.Exprs[0]) != nil {
			keys[i] = hclgen.Tuple(hclgen.String(label))
		} else if keys[i] != lists[i] && !syntax.IsEmpty(lists[i]) {
			keys[i] = labelled(label, keys[i])
		}
	}
	all.keys = hclgen.Call("concat", keys...)
	return all
}

func labelled(label string, keys hclgen.Expr) hclgen.Expr {
	with := func(key hclgen.Expr) hclgen.Expr { return hclgen.Template(hclgen.String(label+"/"), key) }
	if loop, ok := hclgen.Unwrap(keys).(*hclsyntax.ForExpr); ok && !hclgen.IsWritten(loop) {
		changed := *loop
		changed.ValExpr = with(loop.ValExpr)
		return &changed
	}
	return hclgen.Loop{Item: "key", In: keys}.List(func(_, key hclgen.Expr) hclgen.Expr { return with(key) })
}

// labels calls each list after the first declaration that it reads, with the output's name where that is not enough.
func labels(lists []syntax.Expr) []string {
	short, long := make([]string, len(lists)), make([]string, len(lists))
	for i, list := range lists {
		config.Refs(list, nil, func(ref config.Ref, rest hcl.Traversal) {
			if short[i] == "" {
				short[i] = ref.Name + ref.Block.Name
				long[i] = strings.Trim(ref.Block.Type+"."+short[i], ".")
				if ref.Block.Mode == addr.Module && len(rest) > 0 {
					long[i] = addr.StepName(rest, len(rest)-1)
				}
			}
		})
	}
	var chosen []string
	for i, label := range short {
		if slices.Index(short, label) < i || slices.Contains(short[i+1:], label) {
			label = long[i]
		}
		if label == "" {
			label = "other"
		}
		chosen = append(chosen, syntax.FreshName(label, func(name string) bool { return slices.Contains(chosen, name) }))
	}
	return chosen
}
