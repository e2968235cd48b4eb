package project

import (
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/finding"
)

// codeForeignState is the code of a StateErr for the state of another configuration.
const codeForeignState = "foreign-state"

// Two configurations may share a name such as aws_vpc.main by chance, but not one in this many.
const chanceOverlap = 5

// checkBelongs refuses a state that has next to no resource in common with the configuration.
func (r *Root) checkBelongs(e *Environment) error {
	moves := r.moves()
	seen, shared, stranger := map[string]bool{}, 0, ""
	for _, resource := range e.State.Resources {
		path := resource.Module.WithoutKeys().Child(resource.Block, addr.Key{})
		if resource.Block.Mode != addr.Managed || seen[path.String()] {
			continue
		}
		seen[path.String()] = true
		if r.declares(path, moves) {
			shared++
		} else if stranger == "" {
			stranger = path.String()
		}
	}
	declared := 0
	for t := range r.Tree.All() {
		for _, block := range t.Module.Ordered {
			if block.Addr.Mode == addr.Managed {
				declared++
			}
		}
	}
	if shared*chanceOverlap >= min(len(seen), max(declared, 1)) {
		return nil
	}
	where := at(r.Dir)
	if e.origin.file != "" {
		where = at(e.origin.file)
	}
	return &finding.Reason{
		Code: codeForeignState, At: where,
		Cause:  fmt.Sprintf("the state belongs to another configuration: %s declares %d of its %d resources, and not %s", r.project.name(r.Dir), shared, len(seen), stranger),
		Remedy: "check the folder, the workspace and --state",
	}
}

type move struct{ from, to addr.Path }

// moves lists the moved blocks that change more than keys, with addresses from the root.
func (r *Root) moves() []move {
	var moves []move
	add := func(prefix addr.Path, blocks []config.Moved) {
		for _, block := range blocks {
			if from, to := block.From.WithoutKeys(), block.To.WithoutKeys(); !slices.Equal(from, to) {
				moves = append(moves, move{prefix.Join(from), prefix.Join(to)})
			}
		}
	}
	for t := range r.Tree.All() {
		add(t.Path, t.Module.Moved)
	}
	add(nil, r.ExtraMoved())
	return moves
}

// declares reports whether the configuration has a resource, at its address or where moves take it.
func (r *Root) declares(path addr.Path, moves []move) bool {
	used := make([]bool, len(moves)) // Each move once, so that a cycle ends.
	for queue := []addr.Path{path}; len(queue) > 0; queue = queue[1:] {
		if declaredIn(r.Tree, queue[0]) {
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
