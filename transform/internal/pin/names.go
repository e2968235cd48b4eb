package pin

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/bridge"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// names is a list with the name of each element of another list, in the same order for every input.
type names struct {
	expr syntax.Expr
	// needs are the new outputs and variables that it reads.
	needs []*addition
}

// in computes the names in text that does not have the additions yet.
func (n *names) in(env eval.Env) *eval.Value {
	e := n.expr
	for i, need := range n.needs {
		name := "tfmod names " + strconv.Itoa(i)
		e, env = replaced(e, need.reference, hclgen.Name(name)), env.With(name, need.in(env))
	}
	return env.Eval(e)
}

// namer follows a list back to where its elements get their names, and builds the same list of those.
type namer struct {
	*pinner
	module *config.Module
	envs   []eval.Env
	needs  []*addition
}

// namesOf returns nil if a list's elements have no names.
func (p *pinner) namesOf(m *config.Module, envs []eval.Env, list syntax.Expr) *names {
	n := &namer{pinner: p, module: m, envs: envs}
	if expr := n.mirror(list); expr != nil {
		return &names{expr, n.needs}
	}
	return nil
}

// Functions that give the elements of their first argument, or of all, in an order that does not depend on them.
var (
	keepsFirst = []string{"slice", "reverse", "tolist", "nonsensitive"}
	keepsAll   = []string{"concat", "coalescelist", "flatten"}
)

func (n *namer) mirror(list syntax.Expr) syntax.Expr {
	if n.holds(list, isPlain) && !n.readsInstances(list) {
		return list
	}
	var found syntax.Expr
	switch e := syntax.Bare(list).(type) {
	case *hclsyntax.ForExpr:
		found = n.mirrorLoop(e)
	case *hclsyntax.SplatExpr:
		found = n.mirror(e.Source)
	case *hclsyntax.ConditionalExpr:
		if branches := n.mirrorAll(e.TrueResult, e.FalseResult); branches != nil {
			found = hclgen.If(e.Condition, branches[0], branches[1])
		}
	case *hclsyntax.TupleConsExpr:
		if len(e.Exprs) == 1 && len(e.Variables()) == 0 { // Padding, such as [null].
			found = hclgen.Tuple(hclgen.String(""))
		}
	case *hclsyntax.FunctionCallExpr:
		found = n.mirrorCall(e)
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr:
		found = n.mirrorReference(e)
	}
	if found != nil {
		return found
	}
	return n.byField(list)
}

// holds reports whether a list's value passes a test wherever it can be computed.
func (n *namer) holds(list syntax.Expr, test func(*eval.Value) bool) bool {
	return !slices.ContainsFunc(n.envs, func(env eval.Env) bool { v := env.Eval(list); return !v.Failed() && !test(v) })
}

// readsInstances reports whether a list is, or with other inputs may be, read from the instances of a block.
func (n *namer) readsInstances(list syntax.Expr) bool {
	if flow.Listed(n.module, list) != nil {
		return true
	}
	if n.holds(list, func(v *eval.Value) bool { return v.Len() > 0 }) {
		return slices.ContainsFunc(n.envs, func(env eval.Env) bool {
			v := env.Eval(list)
			return v.Len() > 0 && flow.Repeated(v.At(0), env.Scope) != nil
		})
	}
	return slices.ContainsFunc(n.module.Reach(list), func(ref config.Ref) bool { return ref.Kind == config.ToBlock })
}

func (n *namer) mirrorAll(lists ...syntax.Expr) []syntax.Expr {
	mirrored := make([]syntax.Expr, len(lists))
	for i, list := range lists {
		if mirrored[i] = n.mirror(list); mirrored[i] == nil {
			return nil
		}
	}
	return mirrored
}

func (n *namer) mirrorLoop(loop *hclsyntax.ForExpr) syntax.Expr {
	read := flow.InstanceIn(n.module, loop.ValExpr)
	switch {
	case loop.KeyExpr != nil:
		return nil
	case read != nil:
		if loop.CondExpr == nil && syntax.Is(read.Key, loop.ValVar) && n.holds(loop.CollExpr, flow.IsOrdered) {
			return loop.CollExpr
		}
		return withValue(loop, read.Key)
	case loop.CondExpr != nil:
		return nil
	case flow.KeyedBlock(n.module, loop.CollExpr) != nil || n.holds(loop.CollExpr, (*eval.Value).IsMapping):
		return n.mirrorValues(loop.CollExpr)
	case n.holds(loop.CollExpr, flow.IsOrdered):
		return n.mirror(loop.CollExpr)
	}
	return nil
}

// mirrorValues names the values of a map: by its keys, unless those are positions.
func (n *namer) mirrorValues(mapping syntax.Expr) syntax.Expr {
	if n.holds(mapping, func(v *eval.Value) bool { return !v.Has(eval.PositionalKeys) }) {
		return hclgen.Call("keys", mapping)
	}
	if loop, ok := syntax.Bare(cmp.Or(flow.Local(n.module, mapping), mapping)).(*hclsyntax.ForExpr); ok && !loop.Group {
		if read := flow.InstanceIn(n.module, loop.ValExpr); read != nil {
			named := withValue(loop, read.Key)
			named.KeyExpr = loop.KeyExpr
			return hclgen.Call("values", named)
		}
	}
	return nil
}

func (n *namer) mirrorCall(call *hclsyntax.FunctionCallExpr) syntax.Expr {
	switch {
	case call.ExpandFinal || len(call.Args) == 0:
	case call.Name == "values":
		return n.mirrorValues(call.Args[0])
	case call.Name == "compact" && len(call.Args) == 1:
		// It drops the empty strings that old code pads with, and those name themselves.
		if _, padded := syntax.Call(call.Args[0], "concat", -1); padded {
			if inner := n.mirror(call.Args[0]); inner != nil {
				return hclgen.Call(call.Name, inner)
			}
		}
	case slices.Contains(keepsFirst, call.Name):
		if first := n.mirror(call.Args[0]); first != nil {
			return hclgen.Call(call.Name, append([]syntax.Expr{first}, call.Args[1:]...)...)
		}
	case slices.Contains(keepsAll, call.Name):
		if args := n.mirrorAll(call.Args...); args != nil {
			return hclgen.Call(call.Name, args...)
		}
	}
	return nil
}

func (n *namer) mirrorReference(e syntax.Expr) syntax.Expr {
	switch ref, local := config.ExactRef(e), flow.Local(n.module, e); {
	case local != nil && !n.holdsObjects(e):
		return n.mirror(local)
	case ref.Kind == config.ToVariable && !n.holdsObjects(e):
		return n.fromCallers(ref.Name)
	case switchAt(n.module, e) != nil:
		return hclgen.Loop{Item: "_", In: e}.List(func(_, _ hclgen.Expr) hclgen.Expr { return hclgen.String(ref.String()) })
	}
	// The names of a variable's field are there only if a block over it has asked for them.
	if ref, rest := config.RefOf(syntax.Traversal(e)); ref.Kind == config.ToVariable && len(rest) > 0 {
		names := hclgen.Name("var", bridge.KeysName(n.module, "variable", strings.TrimPrefix(syntax.Canonical(e), "var.")))
		if slices.ContainsFunc(n.envs, func(env eval.Env) bool { return namesEach(env.Eval(names), env.Eval(e)) }) {
			return names
		}
	}
	return n.fromCallee(e)
}

func (n *namer) holdsObjects(list syntax.Expr) bool { return n.byField(list) != nil }

// byField names a list of objects by a field.
func (n *namer) byField(list syntax.Expr) syntax.Expr {
	for _, env := range n.envs {
		v := env.Eval(list)
		if !flow.IsOrdered(v) || v.Len() == 0 {
			continue
		}
		for _, field := range flow.NameFields(v.At(0)) {
			names := fieldOfEach(list, field)
			if !slices.ContainsFunc(n.envs, func(env eval.Env) bool { v := env.Eval(list); return v.Len() > 0 && !namesEach(env.Eval(names), v) }) {
				return names
			}
		}
		break
	}
	return nil
}

func fieldOfEach(list syntax.Expr, field string) syntax.Expr {
	return hclgen.Splat(list, func(element syntax.Expr) syntax.Expr { return hclgen.Attr(element, field) })
}
