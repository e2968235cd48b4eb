package prove

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/moves/layout"
	"github.com/tfmod/tfmod/transform/internal/key"
)

// Shifts looks at the objects whose items have changed places since the last apply. An argument that comes from
// the position stays as it is in the original, and would change as the object follows its item. That is a
// reason to leave the block if the original changes the object only in place, and else a warning.
func Shifts(block *config.Block, instances []key.Keyed, objects map[addr.Key]*layout.Node) (reason *finding.Reason, warning string) {
	for _, k := range instances {
		node := objects[k.Key]
		if node == nil || node.MovedBy == nil || node.MovedFrom == k.Instance.Key {
			continue
		}
		original := k.Instance.Scope.Expand(block.Addr).Instance(node.MovedFrom)
		if original == nil {
			continue
		}
		caused, pending := "", false
		for _, name := range original.ArgumentNames() {
			attribute := block.Body.Attributes[name]
			if _, ignored := block.Ignores(name); ignored || attribute == nil || changesInPlace(block, name) || !readsInstance(attribute.Expr) {
				continue
			}
			stored, ok := node.Objects[0].Attribute(name)
			before, after := original.Argument(name), k.Instance.Argument(name)
			switch {
			case !ok:
			case !before.Known() || digest(before) != digest(eval.FromCty(stored)):
				pending = true
			case after.Known() && digest(after) != digest(before):
				caused = name
			}
		}
		if caused == "" {
			continue
		}
		warning = fmt.Sprintf("the list was edited since the last apply, and %s of %s follows the position: it would change as an object follows its item, which may replace the object", caused, block.Addr)
		if !pending {
			return &finding.Reason{Code: "pending-edit", At: block.At(), Cause: warning, Remedy: "apply the pending edit first, or keep the positions as they are in state with --pin"}, ""
		}
	}
	return nil, warning
}

func changesInPlace(block *config.Block, argument string) bool {
	return slices.Contains([]string{"tags", "labels", "description"}, argument) || argument == "input" && block.Addr.Type == "terraform_data"
}
