package match

import (
	"maps"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/layout"
)

// CheckingImplied runs a pairing that holds the move from `a` to `a[0]` against the object's arguments: a block that
// gained count may have its old item anywhere. Where no other instance claims the object, that move stands.
func CheckingImplied(in Input, pair func(Input) (*Result, error)) (*Result, error) {
	plain, err := pair(in)
	if err != nil {
		return nil, err
	}
	doubted := map[*layout.Node]*layout.Statement{}
	for _, group := range plain.Groups {
		for _, entry := range group.Entries {
			if len(group.Declared) > 1 && entry.Paired && entry.Stored.IsZero() && entry.Instance == addr.IntKey(0) && entry.Node.MovedBy == nil {
				from := group.Scope.Child(group.Block.Addr, entry.Stored)
				doubted[entry.Node] = &layout.Statement{From: from, To: from.WithKey(entry.Instance)}
			}
		}
	}
	for len(doubted) > 0 {
		result, err := pairAsPending(in, pair, doubted)
		if err != nil {
			return nil, err
		}
		elsewhere := map[*layout.Node]bool{}
		for _, group := range result.Groups {
			for _, entry := range group.Entries {
				elsewhere[entry.Node] = entry.Paired && entry.Instance != addr.IntKey(0)
			}
		}
		before := len(doubted)
		if maps.DeleteFunc(doubted, func(node *layout.Node, _ *layout.Statement) bool { return !elsewhere[node] }); len(doubted) == before {
			return result, nil
		}
	}
	return plain, nil
}

// pairAsPending treats some objects as those of a moved block that is not applied yet, which have to show where they belong.
func pairAsPending(in Input, pair func(Input) (*Result, error), moves map[*layout.Node]*layout.Statement) (*Result, error) {
	for node, statement := range moves {
		node.MovedBy = statement
	}
	result, err := pair(in)
	for node := range moves {
		node.MovedBy = nil
	}
	return result, err
}
