package match

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// explicitBlocks is what removed and import blocks have decided already, by addresses without keys.
type explicitBlocks struct {
	removed, forgotten, imported []addr.Path
}

func explicitBlocksOf(root *config.Tree) (e explicitBlocks) {
	for t := range root.All() {
		for _, file := range t.Module.Files {
			for _, block := range file.Body.Blocks {
				from, to := block.Body.Attributes["from"], block.Body.Attributes["to"]
				switch {
				case file.Shadowed:
				case block.Type == "import" && to != nil:
					e.imported = append(e.imported, t.Path.Join(blockNamedBy(to.Expr)))
				case block.Type == "removed" && from != nil && len(blockNamedBy(from.Expr)) > 0:
					if e.removed = append(e.removed, t.Path.Join(blockNamedBy(from.Expr))); !destroys(block) {
						e.forgotten = append(e.forgotten, e.removed[len(e.removed)-1])
					}
				}
			}
		}
	}
	return e
}

// Forgotten lists what removed blocks take out of state without destroying it, by addresses without keys.
func Forgotten(root *config.Tree) []addr.Path { return explicitBlocksOf(root).forgotten }

func (e explicitBlocks) removes(at addr.Path) bool {
	return slices.ContainsFunc(e.removed, at.WithoutKeys().HasPrefix)
}

func (e explicitBlocks) imports(at addr.Path) bool {
	return slices.ContainsFunc(e.imported, func(block addr.Path) bool { return slices.Equal(block, at.WithoutKeys()) })
}

// blockNamedBy reads an address whose keys may be expressions, and drops those.
func blockNamedBy(e syntax.Expr) addr.Path {
	path, _ := addr.FromTraversal(namesIn(e))
	return path.WithoutKeys()
}

func namesIn(e syntax.Expr) hcl.Traversal {
	switch e := e.(type) {
	case *hclsyntax.IndexExpr:
		return namesIn(e.Collection)
	case *hclsyntax.RelativeTraversalExpr:
		return slices.Concat(namesIn(e.Source), e.Traversal)
	}
	return syntax.Traversal(e)
}

func destroys(removed *hclsyntax.Block) bool {
	for _, lifecycle := range removed.Body.Blocks {
		if destroy := lifecycle.Body.Attributes["destroy"]; lifecycle.Type == "lifecycle" && destroy != nil {
			v, ok := syntax.Literal(destroy.Expr)
			return !ok || !v.RawEquals(cty.False)
		}
	}
	return false
}

// providerAlias is that of the configuration which an instance uses, as the module that declares it calls it.
func providerAlias(instance *eval.Instance) string {
	name, _, _ := strings.Cut(instance.Block.Addr.Type, "_")
	configuration := [2]string{name}
	if chosen := instance.Block.Body.Attributes["provider"]; chosen != nil {
		configuration = providerNamedBy(chosen.Expr)
	}
	for tree := instance.Scope.Tree; tree.Call != nil; tree = tree.Parent {
		if passed := tree.Call.Body.Attributes["providers"]; passed != nil {
			pairs, _ := hcl.ExprMap(passed.Expr)
			if i := slices.IndexFunc(pairs, func(pair hcl.KeyValuePair) bool { return providerNamedBy(pair.Key) == configuration }); i >= 0 {
				configuration = providerNamedBy(pairs[i].Value)
			}
		}
	}
	return configuration[1]
}

func providerNamedBy(e hcl.Expression) [2]string {
	if index, ok := e.(*hclsyntax.IndexExpr); ok {
		e = index.Collection
	}
	traversal, _ := hcl.AbsTraversalForExpr(e)
	return [2]string{addr.StepName(traversal, 0), addr.StepName(traversal, 1)}
}
