package match

import (
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
)

// DataSources serves eval.Options.Objects for the view of an empty state.
func DataSources(s *state.State) func(*eval.Instance) *state.Object {
	return func(*eval.Instance) *state.Object { return nil }
}
