package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// A spelling makes up text. Some providers parse a value while they plan, and others ignore a change between
// two that they cannot parse.
type spelling struct {
	suits  *regexp.Regexp // The names for which it is tried first.
	format func(name string, n int) string
}

func numbered(format string) func(string, int) string {
	return func(_ string, n int) string { return fmt.Sprintf(format, n) }
}

var spellings = []spelling{
	{regexp.MustCompile(`^region$`), numbered("us-east-%d")},
	{regexp.MustCompile(`(^|_)arns?$`), numbered("arn:aws:iam::123456789012:role/probe%d")},
	{regexp.MustCompile(`(^|_)(policy|json|document|definitions?)$`), numbered(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"probe:Do%d"}]}`)},
	{regexp.MustCompile(`_pem$`), numbered("-----BEGIN PROBE-----\n%d\n-----END PROBE-----\n")},
	{regexp.MustCompile(`cidr`), numbered("10.%d.0.0/16")},
	{regexp.MustCompile(`(^|_)(time|date|rfc3339)$`), numbered("203%d-01-01T00:00:00Z")},
	{regexp.MustCompile(`duration$`), numbered("%d0s")},
	{regexp.MustCompile(`version$`), numbered("%d.0.0")},
	{regexp.MustCompile(`permission$`), numbered("070%d")},
	{regexp.MustCompile(``), func(name string, n int) string { return fmt.Sprint(strings.ReplaceAll(name, "_", "-"), n) }},
	{regexp.MustCompile(``), numbered("%d0")},
	{regexp.MustCompile(``), numbered(`[{"name":"probe%d"}]`)},
}

// text is version 1 or 2 of an argument's text. Each attempt takes another spelling.
func text(name string, version, attempt int) string {
	first := 0
	for !spellings[first].suits.MatchString(name) {
		first++
	}
	return spellings[(first+attempt)%len(spellings)].format(name, version)
}

// sample makes up a value of a type that is not broken down into nodes.
func sample(t cty.Type, name string, version, attempt int) cty.Value {
	switch {
	case t == cty.Number:
		return cty.NumberIntVal(int64(10 * version))
	case t == cty.Bool:
		return cty.BoolVal(version == 2)
	case t.IsCollectionType():
		return collectionOf(t, sample(t.ElementType(), name, version, attempt))
	case t.IsObjectType():
		fields := map[string]cty.Value{}
		for field, fieldType := range t.AttributeTypes() {
			fields[field] = sample(fieldType, field, version, attempt)
		}
		return cty.ObjectVal(fields)
	}
	return cty.StringVal(text(name, version, attempt))
}

// collectionOf is a collection of type t with one element, or that element if t is no collection.
func collectionOf(t cty.Type, element cty.Value) cty.Value {
	switch {
	case t.IsListType():
		return cty.ListVal([]cty.Value{element})
	case t.IsSetType():
		return cty.SetVal([]cty.Value{element})
	case t.IsMapType():
		return cty.MapVal(map[string]cty.Value{"key": element})
	}
	return element
}

// configuration makes up an object that has the probed arguments, the blocks around them, and what is required.
// In version 1 a probed block is left out.
func (n *node) configuration(probed []*node, version, attempt int) cty.Value {
	fields := map[string]cty.Value{}
	for _, child := range n.children {
		itself, inside := false, false
		for _, p := range probed {
			itself, inside = itself || p == child, inside || within(p.path, child.path)
		}
		v := child.unset()
		switch {
		case itself && child.children == nil:
			v = child.sample(version, attempt)
		case itself && version == 1, !inside && !child.required:
		case child.children == nil:
			v = child.sample(1, 0)
		default:
			v = collectionOf(child.valueType, child.configuration(probed, version, attempt))
		}
		fields[child.name()] = v
	}
	return cty.ObjectVal(fields)
}

// valueAt follows a path through the first element of each nested block.
func valueAt(v cty.Value, path string) cty.Value {
	for name := range strings.SplitSeq(path, ".") {
		if v.IsKnown() && !v.IsNull() && v.Type().IsCollectionType() && v.LengthInt() > 0 {
			v = v.AsValueSlice()[0]
		}
		if !v.IsKnown() || v.IsNull() || !v.Type().IsObjectType() {
			return v
		}
		v = v.GetAttr(name)
	}
	return v
}
