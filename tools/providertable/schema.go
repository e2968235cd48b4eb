package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

type schemas struct {
	Provider                           schema
	ResourceSchemas, DataSourceSchemas map[string]schema
}

type schema struct{ Block block }

type block struct {
	Attributes []struct {
		Name                                               string
		Type                                               []byte
		Required, Optional, Computed, Sensitive, WriteOnly bool
	}
	BlockTypes []struct {
		TypeName, Nesting string
		MinItems          int `json:",string"`
		Block             block
	}
}

// node is a resource, or an attribute or nested block within one. An attribute that holds objects has children too.
type node struct {
	path      string
	valueType cty.Type
	children  []*node

	isBlock, required, settable, computed, sensitive bool

	// legal lists values that the provider takes. Without any, text is made up, starting from a spelling.
	legal    []string
	spelling int
}

func (b block) node(path string) *node {
	n := &node{path: path, isBlock: true, settable: true}
	for _, a := range b.Attributes {
		t, err := ctyjson.UnmarshalType(a.Type)
		if err != nil {
			t = cty.DynamicPseudoType
		}
		// A write-only argument is in no state, so a change of it does nothing.
		child := attributeNode(join(path, a.Name), t, (a.Required || a.Optional) && !a.WriteOnly)
		child.required, child.computed, child.sensitive = a.Required && child.settable, a.Computed, a.Sensitive
		n.children = append(n.children, child)
	}
	for _, nested := range b.BlockTypes {
		child := nested.Block.node(join(path, nested.TypeName))
		child.required = nested.MinItems > 0
		switch nested.Nesting {
		case "LIST":
			child.valueType = cty.List(child.valueType)
		case "SET":
			child.valueType = cty.Set(child.valueType)
		case "MAP":
			child.valueType = cty.Map(child.valueType)
		}
		n.children = append(n.children, child)
	}
	slices.SortFunc(n.children, byPath)
	types := map[string]cty.Type{}
	for _, child := range n.children {
		types[child.name()] = child.valueType
	}
	n.valueType = cty.Object(types)
	return n
}

func attributeNode(path string, t cty.Type, settable bool) *node {
	n := &node{path: path, valueType: t, settable: settable}
	if t.IsListType() || t.IsSetType() {
		t = t.ElementType()
	}
	if t.IsObjectType() {
		for name, field := range t.AttributeTypes() {
			n.children = append(n.children, attributeNode(join(path, name), field, settable))
		}
		slices.SortFunc(n.children, byPath)
	}
	return n
}

func byPath(a, b *node) int { return cmp.Compare(a.path, b.path) }

func (n *node) name() string { return n.path[strings.LastIndexByte(n.path, '.')+1:] }

func join(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

// within reports whether path is outer or lies inside it.
func within(path, outer string) bool { return path == outer || strings.HasPrefix(path, outer+".") }

// find gives the node at a path inside n, or nil.
func (n *node) find(path string) *node {
	for _, child := range n.children {
		if child.path == path {
			return child
		} else if within(path, child.path) {
			return child.find(path)
		}
	}
	return nil
}

func (n *node) size() int {
	size := 1
	for _, child := range n.children {
		size += child.size()
	}
	return size
}

// A few schemas nest thousands of blocks, such as that of a web ACL, where one plan takes seconds.
const (
	maxNodes = 600
	hugeSize = 10_000 // Of such a schema, only the first level is listed.
)

// levels lists the nodes by depth, as far as maxNodes allows whole levels.
func (n *node) levels() [][]*node {
	var levels [][]*node
	for level, total := n.children, 0; len(level) > 0; {
		if total += len(level); len(levels) > 0 && (total > maxNodes || n.size() > hugeSize) {
			break
		}
		levels = append(levels, level)
		level = nil
		for _, parent := range levels[len(levels)-1] {
			level = append(level, parent.children...)
		}
	}
	return levels
}

// unset is the value of what the configuration leaves out.
func (n *node) unset() cty.Value {
	switch t := n.valueType; {
	case n.isBlock && t.IsListType():
		return cty.ListValEmpty(t.ElementType())
	case n.isBlock && t.IsSetType():
		return cty.SetValEmpty(t.ElementType())
	}
	return cty.NullVal(n.valueType)
}

// withEmptyBlocks gives the blocks that an object leaves out the value that an engine would.
func (n *node) withEmptyBlocks(object cty.Value) cty.Value {
	fields := map[string]cty.Value{}
	for _, child := range n.children {
		if fields[child.name()] = object.GetAttr(child.name()); fields[child.name()].IsNull() {
			fields[child.name()] = child.unset()
		}
	}
	return cty.ObjectVal(fields)
}
