// Package provider knows what providers do with the arguments and attributes of their types.
// Its table is made by tools/providertable, which asks the real providers.
package provider

import (
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
)

// Effect is what changing an argument does to an object.
type Effect uint8

// Where the question is whether a change is harmless, Unknown means no.
const (
	Unknown Effect = iota
	InPlace
	Replaces
)

func (e Effect) String() string { return [...]string{"unknown", "in place", "replaces"}[e] }

// Attribute is what is known of an argument, an attribute or a nested block.
type Attribute struct {
	Effect Effect
	// Sensitive is what the schema says, which state does not always show.
	Sensitive bool
	// Set is true of a set, which state stores as it does a list.
	Set bool
	// Encloses says that a set or a sensitive attribute lies inside it.
	Encloses bool
	// Computed says that the provider gives a value where the configuration has none.
	Computed bool
	// Adds names an argument whose value the provider puts into this set, beside what is configured.
	Adds string
}

// Table answers from the embedded table and from what a project adds to it. A nil Table adds nothing.
//
// A path is the name of an argument, or names joined by dots that lead into nested blocks, without
// indexes and without "dynamic": "ebs_block_device.volume_size".
type Table struct {
	added map[string]attributes
}

// attributes holds what is known of one type, by path.
type attributes map[string]Attribute

// put records an attribute. It keeps what is known of those inside it.
func (known attributes) put(path string, attribute Attribute) {
	attribute.Encloses = known[path].Encloses
	known[path] = attribute
	for at := parent(path); at != "" && (attribute.Set || attribute.Sensitive); at = parent(at) {
		outer := known[at]
		outer.Encloses = true
		known[at] = outer
	}
}

// EffectOf says what changing an argument does to an object. It does not guess.
//
// A path that goes on into an argument's value, such as "tags.Name", has the argument's effect.
// A nested block has the effect that all its arguments share, and otherwise Unknown.
func (t *Table) EffectOf(resourceType, path string) Effect {
	for _, known := range t.sources(addr.Managed, resourceType) {
		for at := path; at != ""; at = parent(at) {
			if effect := known[at].Effect; effect != Unknown {
				return effect
			}
		}
	}
	return Unknown
}

// LikelyEffectOf is EffectOf, but goes by the argument's name where the table lacks it.
// It serves to choose, rank and estimate, and never to show that a change is harmless.
func (t *Table) LikelyEffectOf(resourceType, path string) Effect {
	if effect := t.EffectOf(resourceType, path); effect != Unknown {
		return effect
	}
	return effectByName(path)
}

// Attribute describes exactly that path of a resource or data source. It is zero if nothing is known.
func (t *Table) Attribute(mode addr.Mode, typeName, path string) Attribute {
	known := t.sources(mode, typeName)
	added, attribute := known[0][path], known[1][path]
	attribute.Sensitive = attribute.Sensitive || added.Sensitive
	attribute.Set = attribute.Set || added.Set
	attribute.Encloses = attribute.Encloses || added.Encloses
	if mode == addr.Managed {
		attribute.Effect = t.EffectOf(typeName, path)
	}
	return attribute
}

// sources gives what the project says of a type, and then what the embedded table says.
func (t *Table) sources(mode addr.Mode, typeName string) [2]attributes {
	name := entryName(mode, typeName)
	known := [2]attributes{1: embedded(name)}
	if t != nil {
		known[0] = t.added[name]
	}
	return known
}

func entryName(mode addr.Mode, typeName string) string {
	switch mode {
	case addr.Managed:
		return typeName
	case addr.Data:
		return "data." + typeName
	}
	return ""
}

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }
