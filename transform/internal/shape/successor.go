package shape

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Successor is the resource with real keys that a switch chooses in place of the member, with the same list and
// arguments; or nil. Its author has migrated it already, and keeps the count for callers that have not moved their objects.
func (m *Member) Successor() *config.Block {
	own := m.Guards.Atoms()
	if len(own) == 0 || m.Block.Count == nil {
		return nil
	}
	for _, block := range m.d.module.Ordered {
		if block.ForEach == nil || block.Addr.Mode != addr.Managed || block.Addr.Type != m.Block.Addr.Type {
			continue
		}
		other := Member{Block: block}
		repeat := other.unguard(block.ForEach.Expr)
		if loop, ok := repeat.(*hclsyntax.ForExpr); ok && loop.CondExpr != nil {
			other.Guards = other.Guards.And(guardsOf(loop.CondExpr, true))
		}
		reached := m.d.module.Reach(repeat)
		isAlike := slices.ContainsFunc(m.size.lists, func(list syntax.Expr) bool { return slices.Contains(reached, config.ExactRef(list)) }) &&
			slices.Equal(argumentNames(m.Block), argumentNames(block)) && m.d.member(block) == nil
		for atom, holds := range other.Guards.Atoms() {
			if mine, shared := own[atom]; shared && mine != holds && isAlike {
				return block
			}
		}
	}
	return nil
}

func argumentNames(block *config.Block) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(block.Body.Attributes)), block.IsMeta)
}
