package transform

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// withinLimits evaluates all of a module once. The passes evaluate only what they need, so
// whether a runaway expression is refused would otherwise depend on which of them meets it.
func (m *module) withinLimits() bool {
	for _, instance := range m.instances.Some() {
		if evaluateAll(m.Module, instance.Scope); instance.Scope.World().Err() != nil {
			return false
		}
	}
	return true
}

func evaluateAll(m *config.Module, scope *eval.Scope) {
	for _, name := range slices.Sorted(maps.Keys(m.Locals)) {
		scope.Value(config.Ref{Kind: config.ToLocal, Name: name})
	}
	for _, block := range m.Ordered {
		// The instances share their code, so one stands for all.
		if instances := scope.Expand(block.Addr).Instances; len(instances) > 0 {
			for _, name := range instances[0].ArgumentNames() {
				instances[0].Argument(name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Outputs)) {
		scope.Value(config.Ref{Kind: config.ToOutput, Name: name})
	}
}
