package hazard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// maxListed is the number of addresses that a hazard spells out.
const maxListed = 3

// MissingObjects is the rule missing-objects. It gives at most one hazard for the declared resource
// instances that have no object in the state of an environment, whose name may be empty.
func MissingObjects(root *config.Tree, environment string, missing []addr.Path) []finding.Hazard {
	ignored := map[*config.Block]bool{}
	missing = slices.DeleteFunc(slices.Clone(missing), func(path addr.Path) bool {
		return len(path) == 0 || path.Last().Block.Mode != addr.Managed || slices.ContainsFunc(declarations(root, path), func(block *config.Block) bool {
			if _, known := ignored[block]; !known {
				ignored[block] = silenced(block)
			}
			return ignored[block]
		})
	})
	if len(missing) == 0 {
		return nil
	}
	slices.SortFunc(missing, addr.Path.Compare)
	h := finding.Hazard{
		Rule: "missing-objects", Cause: describeMissing(environment, missing), At: finding.Location{File: root.Module.Dir},
		Remedy: "check the workspace, the state and the var files; if an object exists already, as after an interrupted apply, adopt it with an import block",
	}
	if along := declarations(root, missing[0]); len(along) > 0 {
		block := along[len(along)-1]
		h.Address, h.At = block.Addr.String(), block.At()
	}
	return []finding.Hazard{h}
}

// declarations lists the module calls and the resource along an address, as far as the user can edit them.
func declarations(tree *config.Tree, path addr.Path) []*config.Block {
	var along []*config.Block
	for _, step := range path {
		if tree == nil || tree.ReadOnly || tree.Module.Blocks[step.Block] == nil {
			break
		}
		along, tree = append(along, tree.Module.Blocks[step.Block]), tree.Child(step.Block)
	}
	return along
}

func describeMissing(environment string, missing []addr.Path) string {
	state := "state"
	if environment != "" {
		state = fmt.Sprintf("the state of %q", environment)
	}
	if len(missing) == 1 {
		return fmt.Sprintf("%s has no object in %s, so a plan creates it", missing[0], state)
	}
	var listed []string
	for _, path := range missing[:min(len(missing), maxListed)] {
		listed = append(listed, path.String())
	}
	text := fmt.Sprintf("%d declared instances have no object in %s, so a plan creates them: %s", len(missing), state, strings.Join(listed, ", "))
	if more := len(missing) - len(listed); more > 0 {
		text += fmt.Sprintf(" and %d more", more)
	}
	return text
}
