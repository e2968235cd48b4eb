package hazard

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
)

// awaited is the first entry of a block's depends_on that stands for resources, or "".
func awaited(s moduleBlock) string {
	list := s.block.Body.Attributes["depends_on"]
	if list == nil {
		return ""
	}
	for _, node := range s.tree.Mentioned(list.Expr, nil) {
		if holdsResources(node) {
			if node.Tree != s.tree {
				return node.Tree.Call.Addr.String()
			}
			return node.Ref.String()
		}
	}
	return ""
}

func holdsResources(node config.Node) bool {
	tree := node.Tree.Child(node.Ref.Block)
	switch {
	case node.Ref.Kind == config.ToOutput:
		tree = node.Tree
	case node.Ref.Kind != config.ToBlock:
		return false
	case tree == nil:
		return node.Ref.Block.Mode == addr.Managed || node.Ref.Block.Mode == addr.Module
	}
	for s := range allBlocks(tree) {
		if mode := s.block.Addr.Mode; mode == addr.Managed || mode == addr.Module && s.tree.Child(s.block.Addr) == nil {
			return true
		}
	}
	return false
}
