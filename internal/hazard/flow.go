package hazard

import (
	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// flow is the cheap test of whether a value may come from certain blocks. It follows locals,
// variables, outputs and the arguments of data sources by their references alone.
type flow struct {
	isSource func(moduleBlock) bool
	known    map[config.Node]bool
}

func newFlow(isSource func(moduleBlock) bool) *flow {
	return &flow{isSource: isSource, known: map[config.Node]bool{}}
}

func (f *flow) into(tree *config.Tree, e syntax.Expr, bound syntax.Names) bool {
	found := false
	config.Refs(e, bound, func(ref config.Ref, rest hcl.Traversal) {
		child := tree.Child(ref.Block)
		if found || ref.Kind != config.ToBlock || child == nil {
			found = found || f.intoNode(config.Node{Tree: tree, Ref: ref})
			return
		}
		for i := range 2 {
			if name := addr.StepName(rest, i); name != "" {
				found = f.intoOutput(child, name)
				return
			}
		}
		found = f.intoNode(config.Node{Tree: tree, Ref: ref})
	})
	return found
}

func (f *flow) intoOutput(tree *config.Tree, name string) bool {
	return f.intoNode(config.Node{Tree: tree, Ref: config.Ref{Kind: config.ToOutput, Name: name}})
}

func (f *flow) intoNode(n config.Node) bool {
	found, ok := f.known[n]
	if !ok {
		f.known[n] = false // Ends a cycle.
		found = f.follow(n.Tree, n.Ref)
		f.known[n] = found
	}
	return found
}

func (f *flow) follow(tree *config.Tree, ref config.Ref) bool {
	if definition, in := definitionOf(tree, ref); definition != nil {
		return f.into(in, definition, nil)
	}
	block := tree.Module.Blocks[ref.Block]
	switch {
	case ref.Kind != config.ToBlock || block == nil:
	case f.isSource(moduleBlock{tree, block}):
		return true
	case tree.Child(block.Addr) != nil:
		child := tree.Child(block.Addr)
		for name := range child.Module.Outputs {
			if f.intoOutput(child, name) {
				return true
			}
		}
	case block.Addr.Mode == addr.Data:
		for _, s := range block.Arguments() {
			if f.into(tree, s.Expr, s.Bound) {
				return true
			}
		}
	}
	return false
}

// definitionOf is the expression that gives a local, an output or a child's variable its value, and its module.
func definitionOf(tree *config.Tree, ref config.Ref) (syntax.Expr, *config.Tree) {
	m := tree.Module
	switch {
	case ref.Kind == config.ToLocal && m.Locals[ref.Name] != nil:
		return m.Locals[ref.Name].Expr, tree
	case ref.Kind == config.ToVariable && tree.Parent != nil && tree.Call.Body.Attributes[ref.Name] != nil:
		return tree.Call.Body.Attributes[ref.Name].Expr, tree.Parent
	case ref.Kind == config.ToOutput && m.Outputs[ref.Name] != nil && m.Outputs[ref.Name].Body.Attributes["value"] != nil:
		return m.Outputs[ref.Name].Body.Attributes["value"].Expr, tree
	}
	return nil, nil
}
