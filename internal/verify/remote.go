package verify

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/engine"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/syntax"
)

// checkRemoteStates refuses a plan in which a terraform_remote_state data source could create or lock a state.
func (t *trial) checkRemoteStates() error {
	for tree := range t.root.Tree.All() {
		for _, block := range tree.Module.Ordered {
			if block.Addr.Mode != addr.Data || block.Addr.Type != "terraform_remote_state" {
				continue
			}
			other := engine.OtherState{Name: block.Addr.String(), Backend: setting(block, "backend", "")}
			workspace := setting(block, "workspace", engine.DefaultWorkspace)
			if slices.ContainsFunc(t.env.State.Resources, func(r *state.Resource) bool {
				return r.Block == block.Addr && t.root.Tree.Descend(r.Module) == tree
			}) {
				other.Exists = workspace
			}
			if err := other.MayRead(workspace, block.At()); err != nil {
				return err
			}
		}
	}
	return nil
}

// setting is the text of an argument. Of one that is computed, the engine package expects the worst.
func setting(block *config.Block, name, byDefault string) string {
	attribute := block.Body.Attributes[name]
	if attribute == nil {
		return byDefault
	}
	if text, ok := syntax.String(attribute.Expr); ok {
		return text
	}
	return "computed"
}
