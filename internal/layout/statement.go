package layout

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
)

// anyKey stands for every instance of the module that declares a statement, or of a block that moves whole.
var anyKey = addr.IntKey(-1)

// Statement is a moved block as the root sees it.
type Statement struct {
	// From and To are relative to Module, which has no keys.
	From, To, Module addr.Path
	// Source is nil for a statement that is not written yet.
	Source *config.Moved
}

// Statements lists the moved blocks of a root and of all its modules.
func Statements(root *config.Tree) []*Statement {
	var statements []*Statement
	for t := range root.All() {
		for i := range t.Module.Moved {
			source := &t.Module.Moved[i]
			statements = append(statements, &Statement{From: source.From, To: source.To, Module: t.Path, Source: source})
		}
	}
	return statements
}

// Rekeys reports whether the statement changes nothing but the key of one instance.
func (s *Statement) Rekeys() bool {
	return !s.Whole() && s.From.Last().Block == s.To.Last().Block && slices.Equal(s.From.Parent(), s.To.Parent())
}

// Whole tells the move of a block with all its instances from that of one instance.
func (s *Statement) Whole() bool { return s.From.Last().Key.IsZero() && s.To.Last().Key.IsZero() }

// end is the From or To of a statement as an absolute pattern.
type end struct {
	path  addr.Path
	whole bool
}

func (s *Statement) end(relative addr.Path) end {
	if len(s.Module) == 0 && !s.Whole() {
		return end{path: relative}
	}
	path := s.Module.Join(relative)
	for i := range s.Module {
		path[i].Key = anyKey
	}
	if s.Whole() {
		path[len(path)-1].Key = anyKey
	}
	return end{path, s.Whole()}
}

func (s *Statement) from() end { return s.end(s.From) }
func (s *Statement) to() end   { return s.end(s.To) }

// overlaps reports whether one address can match both patterns, as far as the shorter goes.
func overlaps(a, b addr.Path) bool {
	for i := range min(len(a), len(b)) {
		if a[i].Block != b[i].Block || a[i].Key != b[i].Key && a[i].Key != anyKey && b[i].Key != anyKey {
			return false
		}
	}
	return true
}

func (e end) chainsFrom(other end) bool {
	return len(e.path) == len(other.path) && overlaps(e.path, other.path) && (e.whole == other.whole || e.path.Last().Block.Mode == addr.Module)
}

func (e end) within(other end) bool {
	return overlaps(e.path, other.path) && (len(e.path) > len(other.path) || len(e.path) == len(other.path) && other.whole && !e.whole)
}

// follows reports whether Terraform carries out b before s.
func (s *Statement) follows(b *Statement) bool {
	from, to := s.from(), s.to()
	switch {
	case from.chainsFrom(b.to()):
		return true
	case !from.within(b.to()) && !to.within(b.to()) && !b.from().within(from) && !b.to().within(from):
		return false
	}
	// A statement inside a module matches both ends of a move that only re-keys that module.
	return len(s.Module) >= len(b.Module) || s.From.Last().Block.Mode != addr.Module || !s.Rekeys()
}
