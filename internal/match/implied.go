package match

import (
	"maps"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/statetree"
)

// CheckingImplied runs a pairing that holds the move from `a` to `a[0]` against the object's arguments: a block that
// gained count may have its old item anywhere. Where no other instance claims the object, that move stands.
func CheckingImplied(in Input, pair func(Input) (*Result, error)) (*Result, error) {
	plain, err := pair(in)
	if err != nil {
		return nil, err
	}
	doubted := map[*statetree.Node]bool{}
	for _, group := range plain.Groups {
		for _, entry := range group.Entries {
			if len(group.Declared) > 1 && entry.Paired && entry.Stored.IsZero() && entry.Instance == addr.IntKey(0) && entry.Node.MovedBy == nil {
				doubted[entry.Node] = true
			}
		}
	}
	for len(doubted) > 0 {
		result, err := pairAsPending(in, pair, doubted)
		if err != nil {
			return nil, err
		}
		elsewhere := map[*statetree.Node]bool{}
		for _, group := range result.Groups {
			for _, entry := range group.Entries {
				elsewhere[entry.Node] = entry.Paired && entry.Instance != addr.IntKey(0)
			}
		}
		before := len(doubted)
		if maps.DeleteFunc(doubted, func(node *statetree.Node, _ bool) bool { return !elsewhere[node] }); len(doubted) == before {
			return result, nil
		}
	}
	return plain, nil
}

// pairAsPending treats some objects as those of a moved block that is not applied yet, which have to show where they belong.
func pairAsPending(in Input, pair func(Input) (*Result, error), nodes map[*statetree.Node]bool) (*Result, error) {
	for node := range nodes {
		node.MovedBy = impliedMove{}
	}
	result, err := pair(in)
	for node := range nodes {
		node.MovedBy = nil
	}
	return result, err
}

// impliedMove is the one from `a` to `a[0]`, which the engine makes without a moved block.
type impliedMove struct{}

func (impliedMove) Rekeys() bool { return true }
