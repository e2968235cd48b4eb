package flow

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Describe says for people what follows the position.
func (u *Use) Describe() string {
	subject := u.Attribute.Name
	if u.Block == nil {
		subject = u.Declaration.String()
	}
	if u.IsSize() {
		return subject + " takes the size of its range from the length of a list"
	}
	switch u.Route {
	case Parallel:
		return subject + " reads " + u.ListName() + " by position, so that list must be edited in step"
	case Pick:
		return subject + " picks from " + u.ListName() + " by position"
	case Placement:
		return subject + " deals the replicas over " + u.ListName() + " by position"
	case Constant:
		return subject + " picks from " + u.ListName() + " at a fixed position"
	default:
		return subject + " uses the position as data"
	}
}

// ListName names the list of a pick by a reference, since its literals may be secrets.
func (u *Use) ListName() string {
	if u.KeyOf != nil {
		return config.ExactRef(u.KeyOf).String()
	}
	if syntax.Traversal(u.List) != nil {
		name, _, _ := strings.Cut(syntax.Canonical(u.List), "[")
		return name
	}
	var first config.Ref
	config.Refs(u.List, nil, func(ref config.Ref, _ hcl.Traversal) {
		// The instances that a loop reads say more than the list that it goes over.
		if first.Kind == config.ToOther || ref.Kind == config.ToBlock && first.Kind != config.ToBlock && u.Module.Blocks[ref.Block] != nil {
			first = ref
		}
	})
	if first.Kind == config.ToOther {
		return "a list"
	}
	return first.String()
}
