package stability

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
	"github.com/tfmod/tfmod/transform/internal/key"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// removal takes an item away, from one input or from several that are kept in step.
type removal []cut

// cut drops the first element of a collection within an input, or lowers a number by one.
type cut struct {
	leaf eval.Leaf
	path []int // Positions of elements, from the input down to the collection.
}

func shorten(v *eval.Value, path []int) *eval.Value {
	if n, ok := v.Int(); ok {
		return eval.Int(n - 1)
	}
	if text, _ := v.Text(); v.IsString() {
		_, rest, _ := strings.Cut(text, ",")
		return eval.String(rest)
	}
	if v.Len() == 0 || len(path) > 0 && path[0] >= v.Len() {
		return v
	}
	if len(path) == 0 {
		return v.Rebuild(v.Keys()[min(1, len(v.Keys())):], v.Parts()[1:])
	}
	items := slices.Clone(v.Parts())
	items[path[0]] = shorten(items[path[0]], path[1:])
	return v.Rebuild(v.Keys(), items)
}

// in makes the removal in the module instance at an address.
func (r removal) in(module addr.Path) eval.Alteration {
	return func(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		for _, c := range r {
			if leaf == c.leaf && slices.Equal(scope.Path, module) {
				v = shorten(v, c.path)
			}
		}
		return v
	}
}

const (
	maxCandidates = 24
	maxNesting    = 4
)

// findRemoval tries the collections that the list is made from, for the edit that takes away the fewest items.
func findRemoval(scope *eval.Scope, member *detect.Member, choice *key.Choice) (best removal, found bool) {
	before, _ := choice.Keys(scope, member)
	if len(before) < 2 {
		return best, false
	}
	fewest := len(before)
	for _, r := range candidates(scope, choice.Source) {
		after, ok := choice.Keys(scope.Fork(r.in(scope.Path), nil), member)
		kept := make(map[addr.Key]bool, len(after))
		for _, k := range after {
			kept[k.Key] = true
		}
		lost := 0
		for _, k := range before {
			if !kept[k.Key] {
				lost++
			}
		}
		if ok && lost > 0 && lost < fewest {
			best, found, fewest = r, true, lost
		}
		if fewest == 1 {
			break
		}
	}
	return best, found
}

func candidates(scope *eval.Scope, source *detect.Source) []removal {
	var found []removal
	if source.Form != detect.Rows {
		for _, c := range cuts(scope, source.Expressions()) {
			found = append(found, removal{c})
		}
	}
	if source.Form == detect.Rows || source.Form == detect.Prefix {
		var together removal
		for _, e := range source.Expressions() {
			if own := cuts(scope, []syntax.Expr{e}); len(own) > 0 && !slices.ContainsFunc(together, func(c cut) bool { return c.leaf == own[0].leaf && slices.Equal(c.path, own[0].path) }) {
				together = append(together, own[0])
			} else if leaf := (eval.Leaf{Ref: config.ExactRef(e)}); len(own) == 0 && leaf.Ref.Kind != config.ToOther {
				together = append(together, cut{leaf: leaf})
			}
		}
		found = append(found, together)
	}
	return found
}

func cuts(scope *eval.Scope, expressions []syntax.Expr) []cut {
	var found []cut
	var descend func(leaf eval.Leaf, v *eval.Value, path []int)
	descend = func(leaf eval.Leaf, v *eval.Value, path []int) {
		if text, _ := v.Text(); len(found) < maxCandidates && (v.Len() > 1 || strings.Contains(text, ",")) {
			found = append(found, cut{leaf, path})
		}
		for i := range min(v.Len(), maxCandidates) {
			if len(path) < maxNesting && (v.IsMapping() || i < 2) {
				descend(leaf, v.At(i), append(slices.Clip(path), i))
			}
		}
	}
	module := scope.Tree.Module
	for _, ref := range module.Reach(expressions...) {
		if local := module.Locals[ref.Name]; ref.Kind == config.ToLocal && local != nil {
			expressions = append(expressions, local.Expr)
		} else if ref.Kind != config.ToVariable {
			continue
		}
		if leaf := (eval.Leaf{Ref: ref}); trial.IsInput(scope, leaf) {
			descend(leaf, scope.Value(ref), nil)
		}
	}
	for _, e := range expressions {
		config.Refs(e, nil, func(ref config.Ref, rest hcl.Traversal) {
			if leaf := (eval.Leaf{Ref: ref, Attribute: addr.StepName(rest, 0)}); ref.Kind == config.ToBlock && leaf.Attribute != "" {
				descend(leaf, scope.Value(ref).Attr(leaf.Attribute), nil)
			}
		})
	}
	return found
}
