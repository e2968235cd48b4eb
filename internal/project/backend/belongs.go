package backend

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/state"
)

// Two configurations may share a name such as aws_vpc.main by chance, but not one in this many.
const chanceOverlap = 5

// CheckBelongs refuses a state that has next to no resource in common with the
// configuration, which is the tree and further moved blocks of its root. Name is the root's, and file the state's.
func CheckBelongs(s *state.State, tree *config.Tree, further []config.Moved, name, file string) error {
	moves := renames(tree, further)
	seen, shared, undeclared := map[string]bool{}, 0, ""
	for _, resource := range s.Resources {
		path := resource.Module.WithoutKeys().Child(resource.Block, addr.Key{})
		if resource.Block.Mode != addr.Managed || seen[path.String()] {
			continue
		}
		seen[path.String()] = true
		if declares(tree, path, moves) {
			shared++
		} else if undeclared == "" {
			undeclared = path.String()
		}
	}
	declared := 0
	for t := range tree.All() {
		for _, block := range t.Module.Ordered {
			if block.Addr.Mode == addr.Managed {
				declared++
			}
		}
	}
	if shared*chanceOverlap >= min(len(seen), max(declared, 1)) {
		return nil
	}
	return &finding.Reason{
		Code: finding.CodeForeignState, At: finding.Location{File: file},
		Cause:  fmt.Sprintf("the state belongs to another configuration: %s declares %d of its %d resources, and not %s", name, shared, len(seen), undeclared),
		Remedy: "check the folder, the workspace and --state",
	}
}

type move struct{ from, to addr.Path }

// renames lists the moved blocks that change more than keys, with addresses from the root.
func renames(tree *config.Tree, further []config.Moved) []move {
	var moves []move
	add := func(prefix addr.Path, blocks []config.Moved) {
		for _, block := range blocks {
			if from, to := block.From.WithoutKeys(), block.To.WithoutKeys(); !slices.Equal(from, to) {
				moves = append(moves, move{prefix.Join(from), prefix.Join(to)})
			}
		}
	}
	for t := range tree.All() {
		add(t.Path, t.Module.Moved)
	}
	add(nil, further)
	return moves
}

// declares reports whether the configuration has a resource, at its address or where moves take it.
func declares(tree *config.Tree, path addr.Path, moves []move) bool {
	used := make([]bool, len(moves)) // Each move once, so that a cycle ends.
	for queue := []addr.Path{path}; len(queue) > 0; queue = queue[1:] {
		if declaredIn(tree, queue[0]) {
			return true
		}
		for i, m := range moves {
			if !used[i] && queue[0].HasPrefix(m.from) {
				used[i] = true
				queue = append(queue, m.to.Join(queue[0][len(m.from):]))
			}
		}
	}
	return false
}

// declaredIn takes a module that is not installed to declare anything.
func declaredIn(t *config.Tree, path addr.Path) bool {
	for _, step := range path {
		if t.Module.Blocks[step.Block] == nil {
			return false
		}
		if t = t.Child(step.Block); t == nil {
			break
		}
	}
	return true
}

// HoldsObjects reports whether a state has managed objects in a module, or such as moves take there.
func HoldsObjects(s *state.State, tree *config.Tree, further []config.Moved, module addr.Path) bool {
	origins := []addr.Path{module}
	for _, m := range renames(tree, further) {
		if m.to.HasPrefix(module) {
			origins = append(origins, m.from)
		}
	}
	return slices.ContainsFunc(s.Resources, func(r *state.Resource) bool {
		return r.Block.Mode == addr.Managed && len(r.Objects) > 0 && slices.ContainsFunc(origins, r.Module.WithoutKeys().Child(r.Block, addr.Key{}).HasPrefix)
	})
}
