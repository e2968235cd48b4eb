// Package hazard finds causes of replacements, other than position, that look like it in a plan.
//
// A false alarm costs more than a miss, so each rule stays silent where it cannot see enough.
package hazard

import (
	"iter"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
)

// Check runs the rules that need no state on a root and its local modules. It is safe for
// concurrent use. Roots that share a module repeat its hazards, with the same Rule and At.
func Check(root *config.Tree) []finding.Hazard {
	c := &checker{root: withoutDataFiles(root, nil)}
	// Both rules about data sources ask what uses them, which one pass answers.
	late := slices.Concat(c.deferredByCalls(), c.readBacks())
	c.reportUsed(late)
	c.accidentalKeys()
	c.unknownKeys()
	return c.hazards
}

type checker struct {
	root    *config.Tree
	hazards []finding.Hazard
	sampled *eval.World
}

// moduleBlock is a block in the module that one call reaches.
type moduleBlock struct {
	tree  *config.Tree
	block *config.Block
}

// blocks visits those of a tree that the user can edit.
func blocks(root *config.Tree) iter.Seq[moduleBlock] {
	return func(yield func(moduleBlock) bool) {
		for s := range allBlocks(root) {
			if !s.tree.ReadOnly && !yield(s) {
				return
			}
		}
	}
}

func allBlocks(root *config.Tree) iter.Seq[moduleBlock] {
	return func(yield func(moduleBlock) bool) {
		for tree := range root.All() {
			for _, block := range tree.Module.Ordered {
				if !yield(moduleBlock{tree, block}) {
					return
				}
			}
		}
	}
}

// nameFrom is the address of the block as seen from a module at or above it, and else from the root.
func (s moduleBlock) nameFrom(viewer *config.Tree) string {
	path := s.tree.Path
	if path.HasPrefix(viewer.Path) {
		path = path[len(viewer.Path):]
	}
	if len(path) == 0 {
		return s.block.Addr.String()
	}
	return path.String() + "." + s.block.Addr.String()
}

func silenced(block *config.Block) bool {
	_, ok := block.Silenced()
	return ok
}

func (c *checker) report(block *config.Block, h finding.Hazard) {
	repeated := slices.ContainsFunc(c.hazards, func(other finding.Hazard) bool { return other.Rule == h.Rule && other.At == h.At })
	if !repeated && !silenced(block) {
		h.Address = block.Addr.String()
		c.hazards = append(c.hazards, h)
	}
}
