package hazard

import (
	"bytes"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// withoutDataFiles copies a tree without the locals that load a folder, or that would decode a file
// again for each instance of a module. They become symbols: computing them takes many times as long
// as parsing the configuration.
func withoutDataFiles(tree, parent *config.Tree) *config.Tree {
	slow := []string{"fileset", "yamldecode"}
	if parent == nil {
		slow = slow[:1]
	}
	copied := *tree
	copied.Parent, copied.Children = parent, make(map[string]*config.Tree, len(tree.Children))
	if slices.ContainsFunc(slow, func(name string) bool { return mentions(tree.Module, name) }) {
		module := *tree.Module
		module.Locals, copied.Module = maps.Clone(module.Locals), &module
		maps.DeleteFunc(module.Locals, func(_ string, local *hclsyntax.Attribute) bool { return calls(local.Expr, slow) })
	}
	for name, child := range tree.Children {
		copied.Children[name] = withoutDataFiles(child, &copied)
	}
	return &copied
}

func mentions(m *config.Module, word string) bool {
	return slices.ContainsFunc(m.Files, func(f *config.File) bool { return bytes.Contains(f.Src, []byte(word)) })
}

func calls(e syntax.Expr, functions []string) bool {
	return syntax.Contains(e, func(e syntax.Expr) bool {
		call, ok := e.(*hclsyntax.FunctionCallExpr)
		return ok && slices.Contains(functions, call.Name)
	})
}
