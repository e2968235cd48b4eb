package layout

import "github.com/tfmod/tfmod/internal/addr"

// index finds the statements whose pattern overlaps an address, without comparing each with each.
type index struct {
	here     []int
	children map[addr.Block]map[addr.Key]*index
}

func (x *index) add(path addr.Path, statement int) {
	for _, step := range path {
		if x.children == nil {
			x.children = map[addr.Block]map[addr.Key]*index{}
		}
		if x.children[step.Block] == nil {
			x.children[step.Block] = map[addr.Key]*index{}
		}
		if x.children[step.Block][step.Key] == nil {
			x.children[step.Block][step.Key] = &index{}
		}
		x = x.children[step.Block][step.Key]
	}
	x.here = append(x.here, statement)
}

// overlapping appends the statements at or above the path, and those below it if asked to.
func (x *index) overlapping(found []int, path addr.Path, below bool) []int {
	if x == nil {
		return found
	}
	found = append(found, x.here...)
	switch {
	case len(path) == 0 && below:
		for _, instances := range x.children {
			for _, child := range instances {
				found = child.overlapping(found, nil, true)
			}
		}
	case len(path) == 0:
	case path[0].Key == anyKey:
		for _, child := range x.children[path[0].Block] {
			found = child.overlapping(found, path[1:], below)
		}
	default:
		instances := x.children[path[0].Block]
		found = instances[path[0].Key].overlapping(found, path[1:], below)
		found = instances[anyKey].overlapping(found, path[1:], below)
	}
	return found
}
