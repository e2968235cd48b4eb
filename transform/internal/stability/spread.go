package stability

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// This file says how a change of one object reaches others.

// computedBy is the resource instance whose provider computes a value, or nil.
func computedBy(leaf eval.Leaf, v *eval.Value) *eval.Instance {
	if leaf.Ref.Kind != config.ToBlock || leaf.Ref.Block.Mode != addr.Managed || v.Op() != eval.OpGet {
		return nil
	}
	from := v.Operands()[0]
	if from.Kind() != eval.Whole || from.Instance().Block.Addr != leaf.Ref.Block {
		return nil
	}
	return from.Instance()
}

// stored is a computed attribute of an object that exists. An id is made up, since the engine knows it:
// the first of compact(ids) stays the same when the last object goes, which no symbol would show.
func (v *version) stored(instance *eval.Instance, attribute string, symbol *eval.Value) *eval.Value {
	if echoesInput(instance, attribute) {
		return instance.Argument("input")
	}
	switch attribute[strings.LastIndexByte(attribute, '_')+1:] {
	case "id", "arn", "name", "link":
		if !v.symbolic {
			v.ids++
			return eval.String("id-" + strconv.Itoa(v.ids))
		}
	}
	return symbol
}

func echoesInput(instance *eval.Instance, attribute string) bool {
	return attribute == "output" && instance.Block.Addr.Type == "terraform_data" && instance.Block.Body.Attributes["input"] != nil
}

func (p *planner) alter(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
	instance := computedBy(leaf, v)
	if instance == nil {
		return p.edited(scope, leaf, v)
	}
	switch verb := p.spreading(instance); {
	case verb == update && echoesInput(instance, leaf.Attribute):
		return eval.Input("the new output of " + instance.Path().String())
	case verb >= replace:
		return v
	}
	if earlier := p.earlierInstance(instance); earlier != nil {
		return earlier.Whole().Attr(leaf.Attribute)
	}
	return v
}

// identity gives a replaced object other symbols for its attributes.
func (p *planner) identity(instance *eval.Instance, address uint64) uint64 {
	if instance.Module() == nil && p.spreading(instance) == replace {
		return eval.Mix(address, address)
	}
	return address
}

// spreading is an instance's action as others see it. Any change may give a data source or an unseen module other results.
func (p *planner) spreading(instance *eval.Instance) verb {
	if p.keepsAttributes {
		return keep
	}
	verb := p.actionOf(instance).verb
	if verb == update && instance.Block.Addr.Mode != addr.Managed {
		return replace
	}
	return verb
}

// isTriggered reports whether replace_triggered_by names an object or an attribute that changes.
func (p *planner) isTriggered(instance *eval.Instance, facts *expansion) bool {
	changes := func(v *eval.Value) bool { return v.Kind() == eval.Whole && p.actionOf(v.Instance()).verb != keep }
	return slices.ContainsFunc(facts.triggers, func(trigger syntax.Expr) bool {
		after := instance.Env().Eval(trigger)
		if after.Kind() == eval.Whole || after.Len() > 0 && after.At(0).Kind() == eval.Whole {
			return changes(after) || slices.ContainsFunc(after.Items(), changes)
		}
		return !after.Failed() && after.Hash() != p.earlierInstance(instance).Env().Eval(trigger).Hash()
	})
}

// deferring is the argument for which a data source is read only during apply, or "": it names
// a resource directly, and that has a change pending in any of its instances.
func (p *planner) deferring(instance *eval.Instance) string {
	for _, argument := range instance.Block.Arguments() {
		for _, node := range instance.Scope.Tree.Mentioned(argument.Expr, argument.Bound) {
			if node.Ref.Kind == config.ToBlock && node.Ref.Block.Mode == addr.Managed && p.isPending(instance.Scope, node.Ref.Block) {
				return argument.Name
			}
		}
	}
	return ""
}

func (p *planner) isPending(scope *eval.Scope, block addr.Block) bool {
	id := blockIn{scope, scope.Tree.Module.Blocks[block]}
	pending, known := p.pending[id]
	if !known {
		instances := scope.Expand(block).Instances
		pending = len(instances) != len(p.earlierScope(scope).Expand(block).Instances) ||
			slices.ContainsFunc(instances, func(instance *eval.Instance) bool { return p.actionOf(instance).verb != keep })
		p.pending[id] = pending
	}
	return pending
}
