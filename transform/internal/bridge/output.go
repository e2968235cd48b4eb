package bridge

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// output names the items of module.m.list, or of a field of an output, by outputs beside it, or else by what the caller passed to the module.
func (c context) output(list syntax.Expr) Names {
	instance, call, steps := c.splitOutput(list)
	fields, named := fieldNames(steps)
	if call == nil || call.Addr.Mode != addr.Module || !named || len(fields) == 0 {
		return Names{}
	}
	n := c.outputOf(call, fields)
	if !n.useful {
		return c.passed(instance, call, fields)
	}
	if n.keys = beside(instance, n.keys); n.byKey != nil {
		n.byKey = beside(instance, n.byKey)
	}
	return n
}

// outputOf is addOutputs in the module of a call.
func (c context) outputOf(call *config.Block, path []string) Names {
	child := c.reached[c.module][0].Child(call.Addr)
	if child == nil || child.Module.Outputs[path[0]] == nil {
		return Names{}
	}
	return c.once(child.Module, config.Ref{Kind: config.ToOutput, Name: strings.Join(path, ".")}, func() Names {
		return context{tracer: c.tracer, module: child.Module}.addOutputs(path)
	})
}

// beside reads an output of a call's instance, given as a bare name.
func beside(instance, output hclgen.Expr) hclgen.Expr {
	return hclgen.Attr(instance, syntax.Traversal(output).RootName())
}

// splitOutput takes module.m and module.m[key] apart from the steps after them.
func (c context) splitOutput(e syntax.Expr) (instance syntax.Expr, call *config.Block, steps hcl.Traversal) {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		ref, rest := config.RefOf(e.Traversal)
		if call, steps = c.module.Blocks[ref.Block], rest; call != nil && call.Repeat() != nil && len(rest) > 0 {
			steps = rest[1:]
		}
		instance = &hclsyntax.ScopeTraversalExpr{Traversal: e.Traversal[:len(e.Traversal)-len(steps)]}
	case *hclsyntax.RelativeTraversalExpr:
		if index, ok := syntax.Bare(e.Source).(*hclsyntax.IndexExpr); ok {
			return index, c.module.Blocks[config.ExactRef(index.Collection).Block], e.Traversal
		}
	}
	return instance, call, steps
}

// addOutputs names the items of an output or of its field. The expressions are the bare names of the new outputs.
func (c context) addOutputs(path []string) Names {
	list, output := strings.Join(path, "."), c.module.Outputs[path[0]]
	file, declared := declarationOf(c.module, "output", path[0])
	value := output.Body.Attributes["value"]
	if declared == nil || value == nil || output.Sensitive || !c.mayEdit(c.module, file) || fieldOf(value.Expr, path[1:]) == nil {
		return Names{}
	}
	inner := c.names(fieldOf(value.Expr, path[1:]))
	if !inner.useful {
		return Names{}
	}
	n := Names{exact: inner.exact, optional: inner.optional, useful: true, needs: inner.needs}
	add := func(suffix string, value hclgen.Expr) hclgen.Expr {
		name, exists := companion(c.module, "output", list, suffix)
		if !exists && (value == nil || !c.mayGainOutputs()) {
			return nil
		}
		if !exists {
			n.needs = union(n.needs, []*addition{{module: c.module, file: file, after: declared, name: name, callers: c.callers(), block: &hclgen.Block{
				Type: "output", Labels: []string{name},
				Attributes: []hclgen.Attribute{{Name: "description", Value: hclgen.String(describe(list, suffix))}, {Name: "value", Value: value}},
			}}})
		}
		return hclgen.Name(name)
	}
	if n.keys = add(keysSuffix, inner.keys); n.keys == nil {
		return Names{}
	}
	n.byKey = add(byKeySuffix, inner.byKey)
	return n
}

// mayGainOutputs reports whether one more output would change no value and no plan.
func (c context) mayGainOutputs() bool {
	return !slices.ContainsFunc(c.reached[c.module], func(r reach) bool {
		return r.Parent == nil && !r.root.Library || r.Parent != nil && ReadWhole(r.Parent.Module, r.Call.Addr)
	})
}

// callers lists the folders of the modules that call the context's.
func (c context) callers() (dirs []string) {
	for _, r := range c.reached[c.module] {
		if r.Parent != nil && !slices.Contains(dirs, r.Parent.Module.Dir) {
			dirs = append(dirs, r.Parent.Module.Dir)
		}
	}
	return dirs
}

// ReadWhole reports whether a module may use all the outputs of a call as one value, which a new output would change.
func ReadWhole(caller *config.Module, call addr.Block) bool {
	block := caller.Blocks[call]
	// depth counts the steps that lead from the call to one output.
	depth := 1
	if block != nil && block.Repeat() != nil {
		depth++
	}
	var whole func(e syntax.Expr, steps int) bool
	whole = func(e syntax.Expr, steps int) bool {
		switch e := syntax.Bare(e).(type) {
		case *hclsyntax.ScopeTraversalExpr:
			ref, rest := config.RefOf(e.Traversal)
			return ref == config.BlockRef(call) && steps+len(rest) < depth
		case *hclsyntax.RelativeTraversalExpr:
			return whole(e.Source, steps+len(e.Traversal))
		case *hclsyntax.IndexExpr:
			return whole(e.Collection, steps+1) || whole(e.Key, 0)
		case *hclsyntax.SplatExpr:
			if _, bare := e.Each.(*hclsyntax.AnonSymbolExpr); !bare {
				return whole(e.Source, depth) || whole(e.Each, 0)
			}
		case *hclsyntax.ForExpr:
			if depth > 1 && config.ExactRef(e.CollExpr) == config.BlockRef(call) {
				return slices.ContainsFunc(syntax.Children(e)[1:], func(part syntax.Expr) bool {
					return syntax.Contains(part, func(use syntax.Expr) bool { return syntax.Is(use, e.ValVar) }) || whole(part, 0)
				})
			}
		case *hclsyntax.FunctionCallExpr:
			if argument, ok := syntax.Unary(e, "length", "keys", "values"); ok && depth > 1 && (e.Name != "values" || steps >= depth) {
				return whole(argument, depth)
			}
		}
		return slices.ContainsFunc(syntax.Children(syntax.Bare(e)), func(child syntax.Expr) bool { return whole(child, 0) })
	}
	return slices.ContainsFunc(caller.Files, func(file *config.File) bool {
		return slices.ContainsFunc(syntax.Arguments(file.Body), func(argument syntax.Argument) bool {
			return argument.Name != "depends_on" && !argument.In("moved") && !argument.In("removed") && whole(argument.Expr, 0)
		})
	})
}
