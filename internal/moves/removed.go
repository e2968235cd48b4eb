package moves

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// forgottenBy lists what removed blocks take out of state without destroying it.
func forgottenBy(root *config.Tree) []addr.Path {
	var forgotten []addr.Path
	for t := range root.All() {
		for _, file := range t.Module.Files {
			for _, block := range file.Body.Blocks {
				from := block.Body.Attributes["from"]
				if block.Type != "removed" || from == nil || file.Shadowed || destroys(block) {
					continue
				}
				if path, err := addr.FromTraversal(syntax.Traversal(from.Expr)); err == nil && len(path) > 0 {
					forgotten = append(forgotten, t.Path.Join(path).WithoutKeys())
				}
			}
		}
	}
	return forgotten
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
