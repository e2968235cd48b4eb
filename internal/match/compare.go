package match

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/state"
)

// verdict is how one part of an argument compares with what an object has there.
type verdict uint8

const (
	same      verdict = iota
	otherForm         // The provider may have made the one of the other.
	different
	notKnown
)

// comparedPart is the verdict on one part of an argument.
type comparedPart struct {
	verdict       verdict
	argument      string
	path          string // As package provider takes it.
	given, stored *eval.Value
	effect        provider.Effect
	ignored       bool // By ignore_changes.
}

// replaces reports whether a change of the part may replace the object.
func (p comparedPart) replaces() bool { return !p.ignored && p.effect != provider.InPlace }

// arguments are those of a resource instance, computed once to be held against several objects.
type arguments struct {
	*eval.Instance
	names  []string
	values []*eval.Value
}

func argumentsOf(instance *eval.Instance) *arguments {
	a := &arguments{Instance: instance, names: instance.ArgumentNames()}
	for _, name := range a.names {
		a.values = append(a.values, instance.Argument(name))
	}
	for _, name := range verbatimArguments[instance.Block.Addr.Type] {
		if !slices.Contains(a.names, name) {
			a.names, a.values = append(slices.Clip(a.names), name), append(a.values, eval.NullValue())
		}
	}
	return a
}

func (a *arguments) hash() (sum uint64) {
	for _, v := range a.values {
		sum = eval.Mix(sum, v.Hash())
	}
	return sum
}

// compare holds whole values against each other, as a plan does. Claims cannot: they miss what only the object has.
func (a *arguments) compare(object *state.Object) []comparedPart {
	resourceType, providers := a.Block.Addr.Type, a.Scope.Tree.Module.Providers
	c := &comparison{verbatim: storesVerbatim(resourceType), extended: func(path string) bool {
		return providers.Attribute(addr.Managed, resourceType, path).Adds != ""
	}}
	for i, name := range a.names {
		stored, ok := object.Attribute(name)
		if !ok || !stored.IsWhollyKnown() {
			continue
		}
		before := len(c.parts)
		c.walk(name, a.values[i], eval.FromCty(stored))
		_, ignored := a.Block.Ignores(name)
		for j := before; j < len(c.parts); j++ {
			p := &c.parts[j]
			p.argument, p.ignored, p.effect = name, ignored, providers.EffectOf(resourceType, p.path)
			if p.effect == provider.Unknown && provider.Prose(p.path) {
				p.effect = provider.InPlace
			}
		}
	}
	return c.parts
}

type comparison struct {
	verbatim bool
	extended func(path string) bool
	parts    []comparedPart
}

func (c *comparison) add(v verdict, path string, given, stored *eval.Value) {
	c.parts = append(c.parts, comparedPart{verdict: v, path: path, given: given, stored: stored})
}

func (c *comparison) walk(path string, given, stored *eval.Value) {
	switch {
	case given.Kind() >= eval.Whole:
		c.add(notKnown, path, given, stored)
	case given.Kind() == eval.Null || stored.Kind() == eval.Null:
		// A provider fills in what is not given, and stores nothing of a write-only argument.
		if c.verbatim && given.Kind() != stored.Kind() {
			c.add(different, path, given, stored)
		}
	case given.IsMapping() && stored.IsMapping():
		c.mapping(path, given, stored)
	case given.IsSequence() && stored.IsSequence():
		c.sequence(path, given, stored)
	case given.IsSequence() && given.Len() == 1 && stored.IsMapping() && !c.verbatim:
		c.walk(path, given.At(0), stored) // A nested block of which there is only ever one.
	case given.Kind() == eval.Primitive && stored.Kind() == eval.Primitive:
		c.primitive(path, given, stored)
	default:
		c.add(different, path, given, stored)
	}
}

func (c *comparison) mapping(path string, given, stored *eval.Value) {
	for i, name := range given.Keys() {
		field, ok := stored.Field(name)
		if !ok && given.At(i).Kind() != eval.Null {
			c.add(different, path+"."+name, given.At(i), eval.NullValue())
		} else if ok {
			c.walk(path+"."+name, given.At(i), field)
		}
	}
	for i, name := range stored.Keys() {
		if _, ok := given.Field(name); !ok && c.verbatim {
			c.walk(path+"."+name, eval.NullValue(), stored.At(i))
		}
	}
}

// Longer lists are compared in order only.
const longestUnordered = 64

// sequence finds each element among the stored ones, since a provider sorts sets.
func (c *comparison) sequence(path string, given, stored *eval.Value) {
	if given.Len() > stored.Len() || given.Len() < stored.Len() && (c.verbatim || given.Len() > 0 && !c.extended(path)) {
		c.add(different, path, given, stored)
		return
	}
	rest := slices.Clone(stored.Items())
	for _, element := range given.Items() {
		fits := func(candidate *eval.Value) bool {
			trial := &comparison{extended: c.extended}
			trial.walk(path, element, candidate)
			return !slices.ContainsFunc(trial.parts, func(p comparedPart) bool { return p.verdict == different })
		}
		i := 0
		if !c.verbatim && given.Known() && stored.Len() <= longestUnordered {
			i = max(0, slices.IndexFunc(rest, fits))
		} else if !c.verbatim && stored.Len() > 1 {
			c.add(notKnown, path, element, stored)
			continue
		}
		c.walk(path, element, rest[i])
		rest = slices.Delete(rest, i, i+1)
	}
}

func (c *comparison) primitive(at string, given, stored *eval.Value) {
	text, _ := given.Text()
	storedText, _ := stored.Text()
	if text == storedText {
		c.add(same, at, given, stored)
		return
	}
	if c.verbatim {
		c.add(different, at, given, stored)
		return
	}
	if document, storedDocument := decodeJSON(given), decodeJSON(stored); document != nil && storedDocument != nil {
		c.walk(at, document, storedDocument)
		return
	}
	_, loose := path{}.field(at).features(text)
	_, storedLoose := path{}.field(at).features(storedText)
	switch {
	case loose == storedLoose || isDigestOf(text, storedText):
		c.add(same, at, given, stored)
	case storedText == "" || isOtherForm(text, storedText):
		c.add(otherForm, at, given, stored)
	default:
		c.add(different, at, given, stored)
	}
}

// awaited lists the attributes of resource instances that keep a value from being known.
func awaited(v *eval.Value) (attributes []*eval.Value) {
	seen := map[*eval.Value]bool{}
	var walk func(v *eval.Value)
	walk = func(v *eval.Value) {
		if v.Known() || seen[v] {
			return
		}
		seen[v] = true
		if instance, _ := attributeRead(v); instance != nil && instance.Block.Addr.Mode == addr.Managed {
			attributes = append(attributes, v)
			return
		}
		for _, part := range slices.Concat(v.Operands(), v.Items()) {
			walk(part)
		}
	}
	walk(v)
	return attributes
}

// attributeRead is the instance and the name, if a value is an attribute that is not known.
func attributeRead(v *eval.Value) (*eval.Instance, string) {
	if v.Op() != eval.OpGet || v.Operands()[0].Kind() != eval.Whole {
		return nil, ""
	}
	name, _ := v.Operands()[1].Text()
	return v.Operands()[0].Instance(), name
}
