package addr

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

var errShape = errors.New(`expected an address such as aws_subnet.public[0] or module.network["eu"]`)

// Parse reads an address. The empty string is the root module.
func Parse(text string) (Path, error) {
	if text == "" {
		return nil, nil
	}
	traversal, diags := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		return nil, fmt.Errorf("%q: %w", text, errShape)
	}
	path, err := FromTraversal(traversal)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", text, err)
	}
	return path, nil
}

// FromTraversal reads an address that makes up the whole traversal.
func FromTraversal(rest hcl.Traversal) (Path, error) {
	var path Path
	for len(rest) > 0 {
		block, used := BlockOf(rest)
		if used == 0 || len(path) > 0 && path.Last().Block.Mode != Module {
			return nil, errShape
		}
		rest = rest[used:]
		var key Key
		if len(rest) > 0 {
			if index, ok := rest[0].(hcl.TraverseIndex); ok {
				if key, ok = KeyOf(index.Key); !ok {
					return nil, errors.New("an instance key is a whole number or a string")
				}
				rest = rest[1:]
			}
		}
		path = append(path, Step{block, key})
	}
	return path, nil
}

// BlockOf reads the block that a traversal starts with, and how many steps name it: 0 if none does.
func BlockOf(t hcl.Traversal) (Block, int) {
	first, second := StepName(t, 0), StepName(t, 1)
	if first == "" || second == "" {
		return Block{}, 0
	}
	mode := Managed
	switch first {
	case "module":
		return Call(second), 2
	case "data":
		mode = Data
	case "ephemeral":
		mode = Ephemeral
	case "resource":
	default:
		return Block{Managed, first, second}, 2
	}
	third := StepName(t, 2)
	if third == "" || mode == Managed && (second == "module" || second == "data" || second == "ephemeral" || second == "resource") {
		return Block{}, 0
	}
	return Block{mode, second, third}, 3
}

// StepName is the name at step i of a traversal, or "" if there is none.
func StepName(t hcl.Traversal, i int) string {
	if i < len(t) {
		switch step := t[i].(type) {
		case hcl.TraverseRoot:
			return step.Name
		case hcl.TraverseAttr:
			return step.Name
		}
	}
	return ""
}

// KeyOf converts a literal index.
func KeyOf(v cty.Value) (Key, bool) {
	switch {
	case v.IsNull() || !v.IsKnown():
	case v.Type() == cty.String:
		return StringKey(v.AsString()), true
	case v.Type() == cty.Number:
		if n, accuracy := v.AsBigFloat().Int64(); accuracy == big.Exact && n >= 0 {
			return IntKey(int(n)), true
		}
	}
	return Key{}, false
}
