package moves

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/project"
)

// A file of its own, so that reverting the migration neither removes it nor conflicts with it.
const (
	reverseFile   = "moved-back.tf"
	reverseHeader = "# Written by `tfmod moved --reverse`: these undo the moves of a migration.\n# Commit them with its revert, and delete them once every environment has applied them.\n"

	revertFirst = "make the revert, and before any apply run `tfmod moved --write`, which finds the moves from state"
)

func isReversal(s *layout.Statement) bool {
	firstLine, _, _ := strings.Cut(reverseHeader, "\n")
	return len(s.Module) == 0 && bytes.HasPrefix(bytes.TrimPrefix(s.Source.File.Src, []byte("\ufeff")), []byte(firstLine))
}

// Reverse undoes tfmod's own moved blocks. A revert keeps the later edits of a list, so each item goes to the position
// that it has today. It gives nil if the root has no such blocks.
func Reverse(root *project.Root, environments []*project.Environment) (*Outcome, error) {
	p := newPlanner(root, Options{})
	var back []*move
	var migrations []*migration
	byBlock := map[string]*migration{}
	for _, s := range p.existing {
		if !p.own[s] {
			continue
		}
		name := s.From.WithoutKeys().String()
		if byBlock[name] == nil {
			byBlock[name] = &migration{}
			migrations = append(migrations, byBlock[name])
		}
		byBlock[name].statements = append(byBlock[name].statements, s)
	}
	if len(migrations) == 0 {
		return nil, nil
	}
	if path, err := root.MovesFile(); err == nil && filepath.Dir(path) != root.Dir {
		return nil, &finding.Reason{Code: finding.CodeMovesFile, Cause: "this unit is generated, so a file of reversed moves would not last", Remedy: revertFirst}
	}
	for _, m := range migrations {
		for _, s := range m.examine(root.Tree) {
			back = append(back, &move{Statement: layout.Statement{From: s.To, To: s.From}})
		}
	}
	for _, e := range environments {
		env := &environment{Deployment: Deployment{Environment: e}}
		world := eval.New(root.Tree, eval.Options{Variables: e.Variables, Workspace: e.Workspace, Objects: match.DataSources(e.State)})
		for _, m := range migrations {
			moves, err := m.undo(env, world)
			if err != nil {
				return nil, err
			}
			back = append(back, moves...)
		}
	}
	slices.SortStableFunc(back, compareMoves)
	return p.writeReversal(slices.CompactFunc(back, func(a, b *move) bool { return compareMoves(a, b) == 0 }))
}

// migration is tfmod's statements about one block of the configuration.
type migration struct {
	statements []*layout.Statement
	// The rest is set if they took it from positions to for_each. first is the key of the first position.
	tree  *config.Tree
	block *config.Block
	first addr.Key
	// recorded holds their old keys by their new addresses.
	recorded map[string]addr.Key
}

// examine returns the statements that have nothing to do with positions, and so are simply turned round.
func (m *migration) examine(root *config.Tree) []*layout.Statement {
	from := m.statements[0].From
	tree := root.Descend(from.Parent())
	if tree == nil || tree.Module.Blocks[from.Last().Block] == nil || tree.Module.Blocks[from.Last().Block].ForEach == nil {
		return m.statements
	}
	recorded, first := map[string]addr.Key{}, addr.Key{}
	for _, s := range m.statements {
		if key := s.From.Last().Key; s.Rekeys() && match.IsPosition(key) {
			if recorded[s.To.String()] = key; first.IsZero() || !key.IsZero() && key.Compare(first) < 0 {
				first = key
			}
		}
	}
	if len(recorded) == 0 || first.IsString() && first.Text() != "0" && first.Text() != "1" {
		return m.statements
	}
	m.tree, m.block, m.first, m.recorded = tree, tree.Module.Blocks[from.Last().Block], first, recorded
	return slices.DeleteFunc(slices.Clone(m.statements), (*layout.Statement).Rekeys)
}

func (m *migration) undo(env *environment, world *eval.World) (moves []*move, err error) {
	if m.block == nil {
		return nil, nil
	}
	refuse := func(cause string) error {
		return &finding.Reason{Code: finding.CodeUnknownInstances, Cause: fmt.Sprintf(cause, m.block.Addr), Remedy: revertFirst, At: m.block.At()}
	}
	if m.first.IsZero() {
		return nil, refuse("the moves do not tell whether %s had a count")
	}
	scopes, unknown := world.Scopes(m.tree)
	for _, scope := range scopes {
		order, known := listOrder{}.keys(scope.Env(), m.block.ForEach.Expr)
		rank, x := ranks(order), scope.Expand(m.block.Addr)
		if !known || x.Unknown != nil || len(order) != len(x.Instances) || len(rank) != len(order) {
			return nil, refuse("today's order of the items of %s cannot be computed")
		}
		if sorted, _ := (listOrder{sortNamedMaps: true}).keys(scope.Env(), m.block.ForEach.Expr); !slices.Equal(sorted, order) && m.agrees(scope, sorted) {
			return nil, refuse("the moves do not tell whether %s went by the sorted keys of its map, or by the list behind that")
		}
		for _, instance := range x.Instances {
			from := instance.Path()
			moves = append(moves, &move{block: m.block, environment: env, Statement: layout.Statement{From: from, To: from.WithKey(m.keyAt(rank[instance.Key.Text()]))}})
		}
	}
	if unknown != nil || world.Err() != nil {
		return nil, refuse("today's items of %s cannot be computed")
	}
	return slices.DeleteFunc(moves, func(m *move) bool { return slices.Equal(m.From, m.To) }), nil
}

func (m *migration) keyAt(position int) addr.Key {
	if !m.first.IsString() {
		return addr.IntKey(position)
	}
	first, _ := strconv.Atoi(m.first.Text())
	return addr.StringKey(strconv.Itoa(first + position))
}

// agrees reports whether the items that were moved then stand in the same order among the keys.
func (m *migration) agrees(scope *eval.Scope, keys []string) bool {
	var old []addr.Key
	for _, key := range keys {
		if position, moved := m.recorded[scope.Path.Child(m.block.Addr, addr.StringKey(key)).String()]; moved {
			old = append(old, position)
		}
	}
	return slices.IsSortedFunc(old, addr.Key.Compare)
}

func (p *planner) writeReversal(back []*move) (*Outcome, error) {
	statements, moveOf := make([]*layout.Statement, len(back)), map[*layout.Statement]*move{}
	for i, m := range back {
		statements[i], moveOf[&m.Statement] = &m.Statement, m
	}
	set, content := layout.NewSet(statements), bytes.NewBufferString(reverseHeader)
	for _, m := range back {
		for _, rival := range set.Rivals(&m.Statement) {
			if other := moveOf[rival]; m.block != nil && other.block != nil {
				return nil, &finding.Reason{
					Code: finding.CodeEnvironmentsConflict, At: m.block.At(), Remedy: "make the revert, and before any apply run `tfmod moved --write --emit state-mv`",
					Cause: fmt.Sprintf("today %s and %s have their items of %s in different orders, so no moved block serves both", m.environment.name(), other.environment.name(), m.block.Addr),
				}
			}
		}
		content.WriteString("\n")
		writeBlock(content, m.From, m.To)
		p.outcome.Moves = append(p.outcome.Moves, m.written())
	}
	change := edit.Change{Path: filepath.Join(p.root.Dir, reverseFile), New: bytes.ReplaceAll(content.Bytes(), []byte("\n"), []byte(p.lineEnd(nil)))}
	old, err := readIfThere(change.Path)
	shadow, _ := readIfThere(filepath.Join(p.root.Dir, "moved-back.tofu"))
	switch p.outcome.MovesFile = change.Path; {
	case err != nil:
		return nil, err
	case shadow != nil || old != nil && !bytes.Equal(old, change.New):
		return nil, &finding.Reason{
			Code: finding.CodeMovesFile, Cause: "a file of this name holds other moves", At: finding.Location{File: change.Path},
			Remedy: "delete it if every environment has applied them, or else rename it",
		}
	case old == nil:
		p.outcome.Changes = []edit.Change{change}
	}
	return p.outcome, nil
}
