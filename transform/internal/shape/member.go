package shape

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Oracle answers what syntax cannot.
type Oracle interface {
	// Kind is that of an expression's value, or eval.Symbol if nothing shows it.
	Kind(e syntax.Expr) eval.Kind
	// Never reports whether a condition is known to have the other truth for every input in sight.
	Never(condition syntax.Expr, truth bool) bool
	// Mixed reports whether a value is a map for one input in sight, and a list for another.
	Mixed(e syntax.Expr) bool
	// SameLength reports whether two collections are equally long for every input in sight.
	SameLength(a, b syntax.Expr) bool
	// Measures reports whether every caller computes a number with length(), and it is that of the list.
	Measures(number, list syntax.Expr) bool
	// Positional reports whether the keys of a for_each come from positions for some caller, and named whether they
	// do not for another. The first answer is guessed if it rests on taking an input of unknown type for a list.
	Positional(block *config.Block) (positional, guessed, named bool)
}

// Member is a positional block.
type Member struct {
	Block *config.Block
	// Guards must all hold for it to have instances.
	Guards Guards
	// Leader is the block that it has one instance for each instance of, or nil.
	Leader *config.Block
	// Loop is set for a for_each. It is the leader's for one that follows another.
	Loop *Loop

	d       *detector
	size    size
	implied []string // The guards of its leaders.
	singles []string // The conditions under which it has one instance.
	lookups []lookup
	order   string
	family  *Family
	// partial marks a copy that stands for one part of its count, so that a key can be chosen for that part.
	partial bool
}

// Chooser gives the source and the key that a family would get, or nil. Some sources are made of the keys of others.
type Chooser func(*Family) (source *Source, key hclgen.Expr)

type detector struct {
	module  *config.Module
	oracle  Oracle
	members map[*config.Block]*Member
	choose  Chooser
	groups  map[string]*group
	depth   int
	steps   int
}

// maxDepth bounds how many locals are looked through, since they can form a cycle.
const maxDepth = 64

// Module finds the positional blocks of a module.
func Module(module *config.Module, oracle Oracle, choose Chooser) ([]*Family, []Loose) {
	d := &detector{module: module, oracle: oracle, choose: choose, members: map[*config.Block]*Member{}, groups: map[string]*group{}}
	var members []*Member
	for _, block := range module.Ordered {
		if m := d.member(block); m != nil {
			members = append(members, m)
		}
	}
	return d.families(members)
}

// member returns nil for a block that is single, a switch, or has real keys.
func (d *detector) member(block *config.Block) *Member {
	m, done := d.members[block]
	if done {
		return m
	}
	d.members[block] = nil
	switch {
	case block.Count != nil:
		if s := d.sizeOf(block.Count.Expr); !s.atMostOne {
			m = &Member{Block: block, Guards: s.guards, Leader: s.leader, size: s, implied: s.implied, singles: d.singles(s)}
		}
	case block.ForEach != nil:
		m = d.looped(block)
	}
	if m != nil {
		m.d = d
		m.lookups = m.findLookups()
		d.members[block] = m
	}
	return m
}

// IsPart reports whether the member stands for one part of its count, such as a branch that no input in sight takes.
func (m *Member) IsPart() bool { return m.partial }

// implies reports whether other has instances whenever m has.
func (m *Member) implies(other *Member) bool {
	return (other.Loop == nil || other.Loop.Condition == nil) && m.isGuardedBy(other.Guards)
}

// isGuardedBy reports whether some guards hold whenever m has instances.
func (m *Member) isGuardedBy(guards Guards) bool {
	own := append(m.Guards.ids(), m.implied...)
	return !slices.ContainsFunc(guards.ids(), func(id string) bool { return !slices.Contains(own, id) })
}

// Atoms gives the guards of the member and of its leaders; see Guards.Atoms.
func (m *Member) Atoms() map[string]bool {
	atoms := m.Guards.Atoms()
	if m.Leader != nil {
		maps.Copy(atoms, m.d.members[m.Leader].Atoms())
	}
	return atoms
}

func (d *detector) measures(e syntax.Expr) bool {
	return d.reaches(e, func(e syntax.Expr) bool { _, ok := syntax.Unary(e, "length"); return ok })
}

// reaches reports whether a part of e, or of a local that it leads to, matches.
func (d *detector) reaches(e syntax.Expr, match func(syntax.Expr) bool) bool {
	return syntax.Contains(e, match) || slices.ContainsFunc(d.module.Reach(e), func(ref config.Ref) bool {
		local := d.module.Locals[ref.Name]
		return ref.Kind == config.ToLocal && local != nil && syntax.Contains(local.Expr, match)
	})
}

// definition is the expression of the local that e names, or nil.
func (d *detector) definition(e syntax.Expr) syntax.Expr {
	ref := config.ExactRef(e)
	local := d.module.Locals[ref.Name]
	// The other engine reads another definition from a twin file.
	if ref.Kind != config.ToLocal || local == nil || d.module.FileOf(local.SrcRange).Twin {
		return nil
	}
	return local.Expr
}

// resolve looks through locals.
func (d *detector) resolve(e syntax.Expr) syntax.Expr {
	for range maxDepth {
		inner := d.definition(e)
		if inner == nil {
			break
		}
		e = inner
	}
	return syntax.Bare(e)
}

// name identifies a value: two locals that are equal today are not one, but an alias is what it names.
func (d *detector) name(e syntax.Expr) string {
	for range maxDepth {
		inner := d.definition(e)
		if inner == nil || syntax.Traversal(inner) == nil {
			break
		}
		e = inner
	}
	return syntax.Canonical(e)
}

// block is the block that e names with no steps after it, or nil.
func (d *detector) block(e syntax.Expr) *config.Block {
	if ref := config.ExactRef(e); ref.Kind == config.ToBlock {
		return d.module.Blocks[ref.Block]
	}
	return nil
}
