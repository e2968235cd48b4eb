package prove

import (
	"fmt"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/state"
)

// Edit is one environment in which some objects do not go to the item that now stands at their position.
type Edit struct {
	Tree   *config.Tree
	Inputs eval.Options
	// Kept finds the object that an instance has in the original, and Moved the one that it gets. Either may return nil.
	Kept, Moved func(*eval.Instance) *state.Object
	// Shifted holds the blocks with such objects, and Pinned those that keep the positions which state has.
	Shifted, Pinned map[*config.Block]bool
}

// Shift is an argument that the original leaves as it is, and that would change as objects follow their items.
type Shift struct {
	// Blocks are those whose moves cause it.
	Blocks []*config.Block
	Reason *finding.Reason
	// Pending is set if the original changes that object too, in a way that may replace it.
	Pending bool
}

// Shifts evaluates the root with each of the two pairings, and compares each object's arguments.
func Shifts(edit Edit) []Shift {
	s := &shifts{Edit: edit, causes: map[config.Node]causes{}, heirs: map[*state.Object]*eval.Instance{}, compared: map[*eval.Instance]fate{}}
	moved := s.world(edit.Moved, s.outdated)
	kept := s.world(edit.Kept, func(i *eval.Instance, name string) bool {
		return s.outdated(i, name) || (isRepeated(i) || s.isAffected(i.Scope.Tree, i.Block)) && s.compare(i).pending
	})
	s.eachAffected(moved, func(i *eval.Instance) { s.heirs[edit.Moved(i)] = i })
	var found []Shift
	type kind struct {
		block   *config.Block
		pending bool
	}
	seen := map[kind]bool{}
	s.eachAffected(kept, func(i *eval.Instance) {
		if c := s.compare(i); c.caused != "" && !s.causesOf(i.Scope.Tree, i.Block).pinned && !seen[kind{i.Block, c.pending}] {
			seen[kind{i.Block, c.pending}] = true
			found = append(found, s.shift(i, c))
		}
	})
	return found
}

type shifts struct {
	Edit
	graph    config.Graph
	causes   map[config.Node]causes
	heirs    map[*state.Object]*eval.Instance // The instance that each object is moved to.
	compared map[*eval.Instance]fate
}

// causes is what a block depends on.
type causes struct {
	shifted []*config.Block
	pinned  bool // Pins decide some of its values, and those are not known here.
}

// fate is what becomes of one object: caused names an argument that only the moves change.
type fate struct {
	caused  string
	pending bool
}

func (s *shifts) world(objects func(*eval.Instance) *state.Object, outdated func(*eval.Instance, string) bool) *eval.World {
	options := s.Inputs
	options.Objects, options.WithState, options.Outdated = objects, true, outdated
	return eval.New(s.Tree, options)
}

// outdated reports whether the edit may have overtaken what state holds of an attribute, under either pairing.
func (s *shifts) outdated(i *eval.Instance, name string) bool {
	if i.Block.Addr.Mode != addr.Managed {
		return i.Block.Repeat() != nil || s.isAffected(i.Scope.Tree, i.Block)
	}
	return changesInPlace(i, name) || i.Block.Repeat() == nil && i.Block.Body.Attributes[name] != nil
}

func (s *shifts) causesOf(tree *config.Tree, block *config.Block) causes {
	node := config.Node{Tree: tree, Ref: config.BlockRef(block.Addr)}
	found, done := s.causes[node]
	if done {
		return found
	}
	for need := range s.graph.Closure(node) {
		declared := need.Tree.Module.Blocks[need.Ref.Block]
		found.pinned = found.pinned || s.Pinned[declared] && (declared == block || declared.Addr.Mode == addr.Module)
		if s.Shifted[declared] {
			found.shifted = append(found.shifted, declared)
		}
	}
	s.causes[node] = found
	return found
}

func (s *shifts) isAffected(tree *config.Tree, block *config.Block) bool {
	return len(s.causesOf(tree, block).shifted) > 0
}

// isRepeated reports whether an instance is one of several, or inside one.
func isRepeated(i *eval.Instance) bool {
	return i != nil && (i.Block.Repeat() != nil || isRepeated(i.Scope.Call))
}

func (s *shifts) eachAffected(world *eval.World, visit func(*eval.Instance)) {
	for tree := range s.Tree.All() {
		for _, block := range tree.Module.Ordered {
			if block.Addr.Mode != addr.Managed || !s.isAffected(tree, block) {
				continue
			}
			scopes, _ := world.Scopes(tree)
			for _, scope := range scopes {
				for _, instance := range scope.Expand(block.Addr).Instances {
					visit(instance)
				}
			}
		}
	}
}

// compare takes an instance of the original. An argument that is alike under both pairings says nothing
// about them, which keeps what providers normalise out of it.
func (s *shifts) compare(original *eval.Instance) fate {
	c, done := s.compared[original]
	object := s.Kept(original)
	if done || object == nil {
		return c
	}
	s.compared[original] = c // Ends a cycle.
	block, heir := original.Block, s.heirs[object]
	for _, name := range original.ArgumentNames() {
		if _, ignored := block.Ignores(name); ignored || changesInPlace(original, name) {
			continue
		}
		stored, ok := object.Attribute(name)
		if !ok {
			continue
		}
		before := original.Argument(name)
		switch {
		case heir != nil && before.Known() && sameValue(before, heir.Argument(name)):
		case !sameValue(before, eval.FromCty(stored)):
			c.pending = c.pending || before.Kind() != eval.Null
		case heir != nil && !heir.Argument(name).Failed():
			c.caused = name
		}
	}
	s.compared[original] = c
	return c
}

func (s *shifts) shift(i *eval.Instance, c fate) Shift {
	remedy := "take the edit back and migrate first; or apply it first, if its plan replaces no object that you want to keep"
	if s.Shifted[i.Block] {
		remedy = "keep the values that state has with --pin; or " + remedy
	}
	return Shift{Blocks: s.causesOf(i.Scope.Tree, i.Block).shifted, Pending: c.pending, Reason: &finding.Reason{
		Code: finding.CodePendingEdit, At: i.Block.At(), Remedy: remedy,
		Cause: fmt.Sprintf("the list was edited since the last apply, and %s of %s follows the position: it would change as an object follows its item, which may replace the object", c.caused, i.Block.Addr),
	}}
}

func sameValue(a, b *eval.Value) bool { return a.Known() && b.Known() && digest(a) == digest(b) }

// changesInPlace takes the tags and the description of a type that the table lacks to be harmless.
func changesInPlace(i *eval.Instance, attribute string) bool {
	resourceType, providers := i.Block.Addr.Type, i.Scope.Tree.Module.Providers
	if resourceType == "terraform_data" && attribute == "output" {
		attribute = "input"
	}
	effect := providers.EffectOf(resourceType, attribute)
	return effect == provider.InPlace || effect == provider.Unknown && provider.Prose(attribute)
}
