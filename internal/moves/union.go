package moves

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/finding"
)

const offerScripts = "run with --emit state-mv, which writes a `state mv` script for each environment"

// union merges the moves of the environments that were seen, in the order in which they are written.
func (p *planner) union() []*move {
	var moves []*move
	for _, env := range p.environments {
		if env.Unseen == nil {
			moves = append(moves, env.moves...)
		}
	}
	slices.SortStableFunc(moves, compareMoves)
	moves = slices.CompactFunc(moves, func(a, b *move) bool { return compareMoves(a, b) == 0 })
	for i, m := range moves {
		// Where one state has `a` and another `a[0]`, only a chain takes both to one key.
		if first := addr.IntKey(0); m.From.Last().Key.IsZero() && i+1 < len(moves) && slices.Equal(moves[i+1].From, m.From.WithKey(first)) && slices.Equal(moves[i+1].To, m.To) {
			chained := *m
			chained.To, moves[i] = m.From.WithKey(first), &chained
		}
	}
	return moves
}

// compareMoves puts the moves of a call before those inside it.
func compareMoves(a, b *move) int {
	return cmp.Or(a.From.Parent().Compare(b.From.Parent()), a.From.Compare(b.From), a.To.Compare(b.To))
}

// checkUnseen objects where an environment whose state is out of sight needs a move that the others do not bring.
func (p *planner) checkUnseen(moves []*move) {
	for _, env := range p.environments {
		if env.Unseen == nil {
			continue
		}
		for _, m := range env.moves {
			i, found := slices.BinarySearchFunc(moves, m, compareMoves)
			if found {
				continue
			}
			other := slices.IndexFunc(moves[max(i-1, 0):min(i+1, len(moves))], func(near *move) bool { return slices.Equal(near.From, m.From) })
			if other >= 0 {
				p.object(m.block, finding.CodeUnseenEnvironment, env.Unseen.Remedy, "%s has another item at %s, and tfmod has not seen its state: these moves would replace its objects", env.name(), m.From)
			} else {
				p.object(m.block, finding.CodeUnseenEnvironment, env.Unseen.Remedy, "%s declares %s, which would get no move, since tfmod has not seen its state", env.name(), m.From)
			}
		}
	}
}
