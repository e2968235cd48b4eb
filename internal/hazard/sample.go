package hazard

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

// maxExamined bounds the instances of a block that are looked at; they share their code.
const maxExamined = 3

// world evaluates the root on an empty state, with its defaults. A variable that has none,
// or an empty collection, is made up: a hazard is there as soon as someone fills it.
func (c *checker) world() *eval.World {
	if c.sampled == nil {
		c.sampled = eval.New(c.root, eval.Options{Alter: fillIn})
	}
	return c.sampled
}

func fillIn(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
	if scope.Call != nil || leaf.Ref.Kind != config.ToVariable {
		return v
	}
	t, _ := scope.Tree.Module.Variables[leaf.Ref.Name].Type()
	empty := (v.IsSequence() || v.IsMapping()) && v.Len() == 0
	// Untyped samples answer for every attribute, so they would switch on all that a large module can do.
	if v.Op() == eval.OpInput || empty && t != cty.DynamicPseudoType {
		return eval.SampleOf(t, leaf.Ref.Name)
	}
	return v
}

// scopes lists a few instances of a module; none if it is switched off.
func (c *checker) scopes(tree *config.Tree) []*eval.Scope {
	if tree.Parent == nil {
		return []*eval.Scope{c.world().Root}
	}
	var scopes []*eval.Scope
	for _, call := range c.instances(moduleBlock{tree.Parent, tree.Call}) {
		scopes = append(scopes, call.Module())
	}
	return scopes
}

// instances lists a few of a block's, or one that stands for any where they are not known.
func (c *checker) instances(s moduleBlock) []*eval.Instance {
	var instances []*eval.Instance
	for _, scope := range c.scopes(s.tree) {
		expansion := scope.Expand(s.block.Addr)
		if expansion.Unknown != nil {
			instances = append(instances, scope.Phantom(s.block.Addr))
		}
		instances = append(instances, expansion.Instances[:min(len(expansion.Instances), maxExamined)]...)
	}
	return instances[:min(len(instances), maxExamined)]
}
