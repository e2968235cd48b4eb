// Package state reads every form of Terraform state into one type.
//
// Reading checks the whole document but decodes only addresses. Attributes stay as JSON until
// they are asked for, so a state costs little more memory than its text.
package state

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
)

// State is never changed after it is read, and is safe for concurrent use.
type State struct {
	Resources []*Resource // Sorted by module instance, then block.
	Lineage   string      // Empty in the output of show -json.
	Serial    uint64      // Likewise zero.
}

// Resource is one block in one module instance. It has at least one object.
type Resource struct {
	Module  addr.Path
	Block   addr.Block
	Objects []*Object // Sorted by key. The current object precedes the deposed ones of its key.
	// ProviderAlias is that of the provider configuration that last managed it, or "" for a default one.
	ProviderAlias string
	// ProviderKnown is false in the output of show -json, and where each instance has a provider of its own.
	ProviderKnown bool
}

// Object is one real object, or one result of a data source.
type Object struct {
	Key     addr.Key
	Tainted bool
	Deposed string // The deposed key; empty for the current object.

	attributes []byte // A valid JSON object, or nil.
	sensitive  []byte // Valid JSON in the form that layout says, or nil.
	types      *typeCache
	layout     layout
	builtIn    bool // A terraform_data, whose schema is known.
}

// layout is how an object's attributes are written.
type layout uint8

const (
	rawLayout   layout = iota // A state file: dynamic values are wrapped, and secrets are a list of paths.
	shownLayout               // show -json: nothing is wrapped, and secrets are a tree of booleans.
	flatLayout                // Upgraded from 0.11 and not yet refreshed: one string for each dotted path.
)

func compareResources(a, b *Resource) int {
	return cmp.Or(a.Module.Compare(b.Module), a.Block.Compare(b.Block))
}

func compareObjects(a, b *Object) int {
	return cmp.Or(a.Key.Compare(b.Key), cmp.Compare(a.Deposed, b.Deposed))
}

// arrange gives every form of one state the same order, and reports whether each address is used once.
func (s *State) arrange() bool {
	slices.SortFunc(s.Resources, compareResources)
	merged := s.Resources[:0]
	for _, r := range s.Resources {
		if n := len(merged); n > 0 && compareResources(merged[n-1], r) == 0 {
			merged[n-1].Objects = append(merged[n-1].Objects, r.Objects...)
		} else {
			merged = append(merged, r)
		}
	}
	s.Resources = merged
	for _, r := range s.Resources {
		slices.SortFunc(r.Objects, compareObjects)
		for i := 1; i < len(r.Objects); i++ {
			if compareObjects(r.Objects[i-1], r.Objects[i]) == 0 {
				return false
			}
		}
	}
	return true
}
