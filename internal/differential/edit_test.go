package differential

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/transform"
)

// after makes an edit as a reader of the report would: from its kind and its addresses alone.
func (s *scenario) after(e transform.Edit) (data, error) {
	d := s.today
	d.edited = map[string]cty.Value{}
	for items := e.Items; len(items) > 0; items = items[1:] {
		in, path, err := s.inputAt(items[0])
		if err != nil {
			return d, err
		}
		value := in.valueIn(d)
		switch {
		case e.Kind == transform.ChangeField:
			value = altered(value, path, another)
		case len(path) == 0 && e.Kind == transform.Insert:
			value = value.Add(number(1))
		case len(path) == 0:
			value = value.Subtract(number(1))
		case e.Kind == transform.Reorder:
			items = items[1:]
			_, otherPath, err := s.inputAt(items[0])
			if err != nil {
				return d, err
			}
			first, second := partAt(value, path), partAt(value, otherPath)
			value = altered(value, path, func(cty.Value) cty.Value { return second })
			value = altered(value, otherPath, func(cty.Value) cty.Value { return first })
		default:
			value = altered(value, path[:len(path)-1], func(list cty.Value) cty.Value {
				if e.Kind != transform.Insert {
					return without(list, path[len(path)-1])
				}
				return withCopy(list, path[len(path)-1], e.Field)
			})
		}
		d.edited[in.name] = value
	}
	return d, nil
}

// inputAt finds an address such as var.teams[0].members[1] among the inputs, and gives the steps into its value.
func (s *scenario) inputAt(address string) (input, []cty.Value, error) {
	steps, diagnostics := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return input{}, nil, diagnostics
	}
	var path []cty.Value
	for _, step := range steps[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = append(path, cty.StringVal(step.Name))
		case hcl.TraverseIndex:
			path = append(path, step.Key)
		}
	}
	i := slices.IndexFunc(s.inputs, func(in input) bool { return in.name == path[0].AsString() })
	if i < 0 || steps.RootName() == "module" {
		return input{}, nil, fmt.Errorf("%s is not where a person edits the list", address)
	}
	return s.inputs[i], path[1:], nil
}

func partAt(v cty.Value, path []cty.Value) cty.Value {
	for _, step := range path {
		v, _ = hcl.Index(v, step, nil)
	}
	return v
}

func altered(v cty.Value, path []cty.Value, alter func(cty.Value) cty.Value) cty.Value {
	switch {
	case len(path) == 0:
		return alter(v)
	case v.Type().IsObjectType():
		parts, key := v.AsValueMap(), path[0].AsString()
		parts[key] = altered(parts[key], path[1:], alter)
		return cty.ObjectVal(parts)
	}
	parts, i := v.AsValueSlice(), position(path[0])
	parts[i] = altered(parts[i], path[1:], alter)
	return cty.TupleVal(parts)
}

func without(list, step cty.Value) cty.Value {
	if list.Type().IsObjectType() {
		parts := list.AsValueMap()
		delete(parts, step.AsString())
		return cty.ObjectVal(parts)
	}
	return cty.TupleVal(slices.Delete(list.AsValueSlice(), position(step), position(step)+1))
}

// withCopy inserts an element before another, from which it differs in one field if it has that, and else in all.
func withCopy(list, step cty.Value, field string) cty.Value {
	differing := func(v cty.Value) cty.Value {
		if field == "" || !v.Type().IsObjectType() {
			return another(v)
		}
		var path []cty.Value
		for name := range strings.SplitSeq(field, ".") {
			path = append(path, cty.StringVal(name))
		}
		return altered(v, path, another)
	}
	if list.Type().IsObjectType() {
		parts := list.AsValueMap()
		parts[another(step).AsString()] = differing(parts[step.AsString()])
		return cty.ObjectVal(parts)
	}
	parts := list.AsValueSlice()
	return cty.TupleVal(slices.Insert(parts, position(step), differing(parts[position(step)])))
}

// another is a value of the same form that no scenario holds. A text sorts early, so that a sorted list shifts too.
func another(v cty.Value) cty.Value {
	made, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		switch part.Type() {
		case cty.String:
			return cty.StringVal("0" + part.AsString()), nil
		case cty.Number:
			return part.Add(number(1000)), nil
		}
		return part, nil
	})
	return made
}

func position(step cty.Value) int {
	i, _ := step.AsBigFloat().Int64()
	return int(i)
}
