package state

import (
	"sync"

	"github.com/zclconf/go-cty/cty"
)

const (
	maxCachedTypes      = 256
	maxCachedTypeLength = 16 << 10
)

// typeCache holds the types of dynamic values, since all instances of a block repeat the same few.
type typeCache struct {
	mutex sync.Mutex
	known map[string]cty.Type
}

func (c *typeCache) parse(text []byte) (cty.Type, bool) {
	if text[0] != '[' || len(text) > maxCachedTypeLength {
		return readType(newCursor(text))
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if known, ok := c.known[string(text)]; ok {
		return known, true
	}
	parsed, ok := readType(newCursor(text))
	if ok {
		if c.known == nil || len(c.known) == maxCachedTypes {
			c.known = map[string]cty.Type{}
		}
		c.known[string(text)] = parsed
	}
	return parsed, ok
}

var (
	namedTypes      = map[string]cty.Type{"string": cty.String, "number": cty.Number, "bool": cty.Bool, "dynamic": cty.DynamicPseudoType}
	collectionTypes = map[string]func(cty.Type) cty.Type{"list": cty.List, "set": cty.Set, "map": cty.Map}
)

// readType reads cty's JSON form of a type. cty's own reader panics on some text that is not one.
func readType(c *cursor) (parsed cty.Type, ok bool) {
	if c.peek() == '"' {
		parsed, ok = namedTypes[string(unquote(c.raw()))]
		return parsed, ok
	}
	if c.peek() != '[' {
		return cty.NilType, false
	}
	if c.enter(); c.peek() != '"' {
		return cty.NilType, false
	}
	switch kind := string(unquote(c.raw())); {
	case !c.next():
	case kind == "object" && c.peek() == '{':
		parsed, ok = readObjectType(c)
	case kind == "tuple" && c.peek() == '[':
		parsed, ok = readTupleType(c)
	case collectionTypes[kind] != nil:
		if parsed, ok = readType(c); ok {
			parsed = collectionTypes[kind](parsed)
		}
	}
	for ok && c.next() { // The list of optional attributes says nothing about a value.
		c.raw()
	}
	return parsed, ok
}

func readObjectType(c *cursor) (cty.Type, bool) {
	attributes := map[string]cty.Type{}
	for c.enter(); c.next(); {
		name := string(c.name())
		attribute, ok := readType(c)
		if !ok {
			return cty.NilType, false
		}
		attributes[name] = attribute
	}
	return cty.Object(attributes), true
}

func readTupleType(c *cursor) (cty.Type, bool) {
	var parts []cty.Type
	for c.enter(); c.next(); {
		part, ok := readType(c)
		if !ok {
			return cty.NilType, false
		}
		parts = append(parts, part)
	}
	return cty.Tuple(parts), true
}
