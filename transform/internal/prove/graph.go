package prove

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// Dependencies checks that the edited tree of a root has no new cycle, and that no block
// has lost a resource that it waited for. migrated tells the blocks of the old tree apart.
func Dependencies(old, edited *config.Tree, migrated func(*config.Block) bool) map[*config.Block]*finding.Reason {
	refuted := map[*config.Block]*finding.Reason{}
	var before, after config.Graph
	if cycle := after.Cycle(edited); cycle != nil && before.Cycle(old) == nil {
		names := make([]string, len(cycle))
		for i, node := range cycle {
			names[i] = node.String()
		}
		for _, block := range culprits(old, cycle, migrated) {
			refuted[block] = &finding.Reason{
				Code: finding.CodeCycle, At: block.At(),
				Cause:  "finding an instance by a computed key would close a dependency cycle: " + strings.Join(slices.Compact(names[:min(len(names), 8)]), " → "),
				Remedy: "give the instance that the others depend on a block of its own",
			}
		}
		return refuted
	}
	for tree := range old.All() {
		for _, block := range tree.Module.Ordered {
			if !migrated(block) {
				continue
			}
			node := config.Node{Tree: tree, Ref: config.BlockRef(block.Addr)}
			kept := resources(after.Closure(config.Node{Tree: edited.Descend(tree.Path), Ref: node.Ref}))
			for _, name := range resources(before.Closure(node)) {
				if _, ok := slices.BinarySearch(kept, name); !ok && refuted[block] == nil {
					refuted[block] = &finding.Reason{
						Code: finding.CodeNotProven, At: block.At(), Remedy: "add that to its depends_on",
						Cause: fmt.Sprintf("the rewrite is not proven: it would no longer wait for %s", name),
					}
				}
			}
		}
	}
	return refuted
}

func resources(nodes map[config.Node]bool) []string {
	var names []string
	for node := range nodes {
		if node.Ref.Kind == config.ToBlock && node.Ref.Block.Mode == addr.Managed {
			names = append(names, node.String())
		}
	}
	slices.Sort(names)
	return names
}

// culprits picks the migrated calls on a cycle, or else all that is migrated in the modules on it.
func culprits(old *config.Tree, cycle []config.Node, migrated func(*config.Block) bool) []*config.Block {
	var calls, others []*config.Block
	for _, node := range cycle {
		module := old.Descend(node.Tree.Path).Module
		for _, block := range module.Ordered {
			switch {
			case !migrated(block):
			case node.Whole && node.Ref.Block == block.Addr:
				calls = append(calls, block)
			default:
				others = append(others, block)
			}
		}
	}
	if len(calls) > 0 {
		return calls[:1]
	}
	return others
}
