package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// ScopeAt is the module instance at an address from a scope on, or nil.
func ScopeAt(scope *eval.Scope, path addr.Path) *eval.Scope {
	for _, step := range path {
		call := scope.Expand(step.Block).Instance(step.Key)
		if call == nil || call.Module() == nil {
			return nil
		}
		scope = call.Module()
	}
	return scope
}
