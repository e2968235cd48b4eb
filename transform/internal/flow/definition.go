package flow

import (
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Local is the value of the local that an expression names, or nil.
func Local(m *config.Module, e syntax.Expr) syntax.Expr { return localOf(m, config.ExactRef(e)) }

func localOf(m *config.Module, ref config.Ref) syntax.Expr {
	if local := m.Locals[ref.Name]; ref.Kind == config.ToLocal && local != nil {
		return local.Expr
	}
	return nil
}

// Definitions lists an expression, and the locals and for_each arguments that it is computed from.
func Definitions(m *config.Module, e syntax.Expr) []syntax.Expr {
	found := []syntax.Expr{e}
	for _, ref := range m.Reach(e) {
		if local := localOf(m, ref); local != nil {
			found = append(found, local)
		} else if block := m.Blocks[ref.Block]; block != nil && block.ForEach != nil {
			found = append(found, block.ForEach.Expr)
		}
	}
	return found
}
