package eval

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// sampleSuffixes are out of order, so that code which sorts does not look like code which does not.
var sampleSuffixes = []string{"m", "x", "c"}

// Sample makes up an input of unknown type. It is a string, but it has every attribute
// and can be iterated; and where a function would refuse it, the result is a symbol.
func Sample(name string) *Value {
	v := String(name)
	v.flags, v.deep, v.shared = Sampled, Sampled, elastic
	return v
}

var elastic = &shared{}

func (v *Value) isElastic() bool { return v.shared == elastic }

// sampleField agrees with the elements that the sample has when it is iterated as a list or a map.
func sampleField(sample, name string) *Value {
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(sampleSuffixes) {
		name = sampleSuffixes[i]
	}
	return Sample(sample + "-" + strings.TrimPrefix(name, sample+"-key-"))
}

// sampleContent makes up what a function would find in, or under, a made-up string. It is nil for other calls.
func sampleContent(function string, args []*Value) *Value {
	if len(args) != 1 || !args[0].IsString() || !args[0].Has(Sampled) {
		return nil
	}
	switch text := args[0].text; function {
	case "file", "base64decode":
		return SampleOf(cty.String, text+"-"+function)
	case "jsondecode", "yamldecode", "csvdecode":
		// Made-up values that were encoded come back as they were.
		if !strings.ContainsAny(text, "[{\"\n") {
			return Sample(text + "-" + function)
		}
	}
	return nil
}

// SampleOf makes up an input of a type. Samples of different names differ in every string and number.
func SampleOf(t cty.Type, name string) *Value {
	switch {
	case t == cty.String:
		return String(name).With(Sampled)
	case t == cty.Number:
		return Int(sampleNumber(name)).With(Sampled)
	case t == cty.Bool:
		return Bool(true).With(Sampled)
	case t.IsObjectType():
		fields := map[string]*Value{}
		for field, fieldType := range t.AttributeTypes() {
			fields[field] = SampleOf(fieldType, name+"-"+field)
		}
		return Mapping(Object, fields)
	case t.IsTupleType():
		items := make([]*Value, t.Length())
		for i := range items {
			items[i] = SampleOf(t.TupleElementType(i), name+"-"+strconv.Itoa(i))
		}
		return Sequence(Tuple, items)
	case t.IsCollectionType():
		return sampleCollection(t, name)
	}
	return Sample(name)
}

func sampleCollection(t cty.Type, name string) *Value {
	var items []*Value
	fields := map[string]*Value{}
	for _, suffix := range sampleSuffixes {
		item := SampleOf(t.ElementType(), name+"-"+suffix)
		items, fields[name+"-key-"+suffix] = append(items, item), item
	}
	switch {
	case t.IsSetType():
		return setOf(items)
	case t.IsListType():
		return Sequence(List, items)
	}
	return openEnded(Mapping(Map, fields), name)
}

// openEnded makes a mapping answer for the keys that it lacks.
func openEnded(mapping *Value, name string) *Value {
	if !mapping.IsMapping() {
		return mapping
	}
	open := *mapping
	open.text, open.flags, open.deep = name, open.flags|Sampled, open.deep|Sampled
	return &open
}

// sampleNumber is the same in every run, and small enough to be a count.
func sampleNumber(name string) int {
	n := 0
	for _, c := range []byte(name) {
		n = (n*31 + int(c)) % 251
	}
	return n + 2
}
