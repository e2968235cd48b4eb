package transform

import (
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// unlistedWorkspaces objects where the instances depend on the workspace, and state comes in a way that hides the other ones.
func (r *run) unlistedWorkspaces(b *block) *Reason {
	o := r.options
	if r.scanning || o.State == "" && !o.NoState || len(o.Workspaces)+len(o.Environments)+len(o.Absent) > 0 {
		return nil
	}
	for _, c := range b.module.callers {
		if len(c.root.deployments) == 1 && !c.root.Undeployed && followsWorkspace(c.tree, b.Block) {
			return &Reason{
				Code: finding.CodeUnseenEnvironment, At: b.At(),
				Cause:  "its items depend on terraform.workspace, and the other workspaces cannot be listed: these moves could destroy their objects",
				Remedy: "give each workspace with --env NAME:workspace=NAME,state=FILE; or, if there is only one, name it with --workspace",
			}
		}
	}
	return nil
}

func followsWorkspace(tree *config.Tree, block *config.Block) bool {
	reads := func(e syntax.Expr) bool {
		return syntax.Contains(e, func(part syntax.Expr) bool {
			return syntax.Is(part, "terraform", "workspace") || syntax.Is(part, "tofu", "workspace")
		})
	}
	var graph config.Graph
	for node := range graph.Closure(shape.Deciding(tree, block)...) {
		if _, definition := node.Definition(); reads(definition) {
			return true
		}
	}
	return reads(block.Repeat().Expr)
}
