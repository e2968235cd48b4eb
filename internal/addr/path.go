package addr

import (
	"cmp"
	"slices"
	"strings"
)

// Mode is the kind of a block that has instances.
type Mode uint8

// The modes.
const (
	Managed Mode = iota
	Data
	Ephemeral
	Module
)

// Block names a resource, data source or module call within one module.
type Block struct {
	Mode Mode
	Type string // Empty for a module call.
	Name string
}

// Call names a module call.
func Call(name string) Block { return Block{Mode: Module, Name: name} }

func (b Block) String() string {
	switch b.Mode {
	case Module:
		return "module." + b.Name
	case Data:
		return "data." + b.Type + "." + b.Name
	case Ephemeral:
		return "ephemeral." + b.Type + "." + b.Name
	default:
		return b.Type + "." + b.Name
	}
}

// Compare orders blocks: resources first, then by type and name.
func (b Block) Compare(other Block) int {
	return cmp.Or(cmp.Compare(b.Mode, other.Mode), cmp.Compare(b.Type, other.Type), cmp.Compare(b.Name, other.Name))
}

// Step is one block of an address, with its instance key if it has one.
type Step struct {
	Block Block
	Key   Key
}

// Path is an address: module steps, and at most one resource step at the end.
// The empty Path is the root module. Methods never change a Path.
type Path []Step

// Child extends p by one step.
func (p Path) Child(block Block, key Key) Path {
	return append(slices.Clip(p), Step{block, key})
}

// Join appends a path that is relative to p.
func (p Path) Join(rest Path) Path { return slices.Concat(p, rest) }

// Last is the final step of a path that is not empty.
func (p Path) Last() Step { return p[len(p)-1] }

// Parent is the module instance that holds the final step.
func (p Path) Parent() Path { return p[:len(p)-1] }

// WithKey replaces the key of the final step.
func (p Path) WithKey(key Key) Path { return p.Parent().Child(p.Last().Block, key) }

// WithoutKeys is the address of the block in the configuration.
func (p Path) WithoutKeys() Path {
	bare := make(Path, len(p))
	for i, step := range p {
		bare[i].Block = step.Block
	}
	return bare
}

// HasPrefix reports whether p starts with the steps of prefix.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Compare orders paths step by step.
func (p Path) Compare(other Path) int {
	return slices.CompareFunc(p, other, func(a, b Step) int {
		return cmp.Or(a.Block.Compare(b.Block), a.Key.Compare(b.Key))
	})
}

func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		if i > 0 {
			text.WriteByte('.')
		}
		text.WriteString(step.Block.String())
		text.WriteString(step.Key.String())
	}
	return text.String()
}
