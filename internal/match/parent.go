package match

import (
	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
)

// owners finds the objects of other blocks by the value of an attribute.
type owners map[attributeOf]map[string]*object

type attributeOf struct {
	parent *group
	name   string
}

// find is nil unless exactly one object of the parent has the value.
func (known owners) find(parent *group, name string, v *eval.Value) *object {
	from := attributeOf{parent, name}
	if known[from] == nil {
		known[from] = map[string]*object{}
		for _, o := range parent.objects {
			if text, ok := attribute(o.node, name).Text(); ok && text != "" {
				if _, taken := known[from][text]; taken {
					o = nil
				}
				known[from][text] = o
			}
		}
	}
	text, _ := v.Text()
	return known[from][text]
}

// parentKey reads R[k].id backwards: k is the key of the object of R that has the stored id.
// It gives the symbolic k with its value, or nils.
func (r *recovery) parentKey(probe, stored *eval.Value) (k, value *eval.Value) {
	if probe.Op() != eval.OpGet || probe.Operands()[0].Op() != eval.OpGet {
		return nil, nil
	}
	name, named := probe.Operands()[1].Text()
	instances, k := probe.Operands()[0].Operands()[0], probe.Operands()[0].Operands()[1]
	if !named || !instances.IsMapping() || instances.Len() == 0 || instances.At(0).Kind() != eval.Whole {
		return nil, nil
	}
	parent := r.g.m.groupOf(instances.At(0).Instance())
	if parent == nil || parent.block.Addr.Mode == addr.Module {
		return nil, nil
	}
	if o := r.owners.find(parent, name, stored); o != nil && !IsPosition(o.key) {
		return k, eval.String(o.key.Text())
	}
	return nil, nil
}
