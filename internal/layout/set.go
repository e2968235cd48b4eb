package layout

import (
	"slices"

	"github.com/tfmod/tfmod/internal/addr"
)

// Set is statements in the order in which Terraform carries them out.
type Set struct {
	// Cycles holds the statements of each cycle. Terraform refuses a set that has one.
	Cycles [][]*Statement

	statements []*Statement
	ordered    []*Statement
	from, to   index
}

// NewSet orders statements.
func NewSet(statements []*Statement) *Set {
	s := &Set{statements: statements}
	for i, statement := range statements {
		s.from.add(statement.from().path, i)
		s.to.add(statement.to().path, i)
	}
	s.order()
	return s
}

func (s *Set) order() {
	const open, done = 1, 2
	marks := make([]uint8, len(s.statements))
	var trail []*Statement
	var visit func(i int)
	visit = func(i int) {
		statement := s.statements[i]
		if marks[i] == open {
			s.Cycles = append(s.Cycles, slices.Clone(trail[slices.Index(trail, statement):]))
		}
		if marks[i] != 0 {
			return
		}
		marks[i], trail = open, append(trail, statement)
		for _, earlier := range s.near(statement) {
			if earlier != i && statement.follows(s.statements[earlier]) {
				visit(earlier)
			}
		}
		marks[i], trail, s.ordered = done, trail[:len(trail)-1], append(s.ordered, statement)
	}
	for i := range s.statements {
		visit(i)
	}
}

// near lists the statements that one might have to follow.
func (s *Set) near(statement *Statement) []int {
	from := statement.from().path
	found := s.to.overlapping(nil, from, true)
	found = s.to.overlapping(found, statement.to().path, false)
	found = s.from.overlapping(found, from, true)
	slices.Sort(found)
	return slices.Compact(found)
}

// Rivals lists the statements that make one ambiguous: they take the same
// source elsewhere, or bring another source to the same destination.
func (s *Set) Rivals(statement *Statement) []*Statement {
	var rivals []*Statement
	from, to := statement.from(), statement.to()
	candidates := s.to.overlapping(s.from.overlapping(nil, from.path, false), to.path, false)
	slices.Sort(candidates)
	for _, i := range slices.Compact(candidates) {
		if other := s.statements[i]; from.same(other.from()) != to.same(other.to()) {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

func (e end) same(other end) bool {
	return e.whole == other.whole && len(e.path) == len(other.path) && overlaps(e.path, other.path)
}

// Leaving returns a statement that moves the instance at an address away, or nil.
// Terraform refuses such a statement while the instance is declared.
func (s *Set) Leaving(path addr.Path) *Statement {
	for _, i := range s.from.overlapping(nil, path, false) {
		if s.statements[i].from().same(end{path: path}) {
			return s.statements[i]
		}
	}
	return nil
}
