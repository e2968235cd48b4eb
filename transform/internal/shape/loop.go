package shape

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Loop is a for_each in the form { for Index, Item in List : Key => Value if Condition }.
type Loop struct {
	Index, Item string // Index may be empty.
	List        syntax.Expr
	// Key is nil for Index itself, and Value for Item itself. Condition may be nil.
	Key, Value, Condition syntax.Expr
	// IsSet is set if each.value is the key too.
	IsSet bool
	// Written is the for expression, if it has this very form.
	Written *hclsyntax.ForExpr
	// Local names the local that holds Written, if that is all of the for_each but for guards.
	Local string

	byPosition bool // The key is the position in a list, and nothing else.
	takesMaps  bool
}

// ByPosition reports whether the old keys are the positions "0", "1" and so on in List.
func (l *Loop) ByPosition() bool { return l.byPosition }

// ValueIsItem reports whether each.value is the item.
func (l *Loop) ValueIsItem() bool { return !l.IsSet && (l.Value == nil || syntax.Is(l.Value, l.Item)) }

// OldKey is the key that an item has, as a string or a number.
func (l *Loop) OldKey() hclgen.Expr {
	if l.Key == nil {
		return hclgen.Name(l.Index)
	}
	return l.Key
}

// Map is a for expression over the same items, whose key and value read the loop's own variables.
func (l *Loop) Map(key, value hclgen.Expr) *hclsyntax.ForExpr {
	made := &hclsyntax.ForExpr{ValVar: l.Item, CollExpr: l.List, KeyExpr: key, ValExpr: value, CondExpr: l.Condition}
	if hclgen.Reads(made, l.Index) {
		made.KeyVar = l.Index
	}
	return made
}

// indexKeyed is the shape for_each = { for i, item in L : i => item }, however it is spelt. The keys must come from the loop's own variable.
func indexKeyed(f *Family) []*Source {
	for _, m := range f.Members {
		if m.Loop != nil && m.Leader == nil {
			s := m.d.elements(m.Loop.List)
			if !m.Loop.byPosition {
				s.element = nil
			}
			return []*Source{s}
		}
	}
	return nil
}

// looped is the member that a for_each with positions for keys makes, or nil.
func (d *detector) looped(block *config.Block) *Member {
	positional, guessed, named := d.oracle.Positional(block)
	if !positional {
		return nil
	}
	m := &Member{Block: block}
	e := m.unguard(block.ForEach.Expr)
	if leader := d.followed(e); leader != nil {
		loop := *leader.Loop
		_, loop.IsSet = syntax.Unary(e, "toset")
		m.Leader, m.Loop, m.size, m.order = leader.Block, &loop, leader.size, leader.order
		m.implied = append(leader.Guards.ids(), leader.implied...)
		return m
	}
	m.Loop = d.loopOf(e)
	if named && !m.Loop.takesMaps || guessed && !d.reaches(block.ForEach.Expr, countsUp) {
		return nil
	}
	m.size = d.lengthOf(m.Loop.List)
	m.size.lists, m.size.leader = []syntax.Expr{m.Loop.List}, nil
	m.order = d.loopOrder(m.Loop)
	return m
}

// loopOrder is the same only for loops that share their items, since each takes its keys from its own variable.
func (d *detector) loopOrder(loop *Loop) string {
	if passesKeys := loop.Key == nil || syntax.Is(loop.Key, loop.Index); passesKeys && !loop.byPosition && d.depth < maxDepth {
		d.depth++
		defer func() { d.depth-- }()
		filtered := (&Member{}).unguard(loop.List)
		if inner := d.loopOf(filtered); inner.List != filtered && inner.ValueIsItem() {
			return d.loopOrder(inner)
		}
	}
	if chain := d.chain(loop.List, false); loop.byPosition && (d.name(loop.List) == d.terminalName(chain) || d.counted(loop.List) != nil) {
		return d.orderOf(loop.List)
	}
	key := "i"
	if !loop.byPosition {
		key = syntax.Canonical(hclgen.Substitute(hclgen.Substitute(loop.OldKey(), loop.Index, hclgen.Name("#")), loop.Item, hclgen.Name(Item)))
	}
	return d.name(loop.List) + " by " + key
}

// unguard takes G ? X : {} apart. It looks into a local only if that ends in a loop.
func (m *Member) unguard(e syntax.Expr) syntax.Expr {
	for range maxDepth {
		e = syntax.Bare(e)
		conditional, ok := e.(*hclsyntax.ConditionalExpr)
		switch {
		case ok && syntax.IsEmpty(conditional.FalseResult):
			m.Guards, e = m.Guards.And(guardsOf(conditional.Condition, true)), conditional.TrueResult
		case ok && syntax.IsEmpty(conditional.TrueResult):
			m.Guards, e = m.Guards.And(guardsOf(conditional.Condition, false)), conditional.FalseResult
		default:
			return e
		}
	}
	return e
}

// followed is the index-keyed block whose keys e passes on: B, toset(keys(B)) or { for k, v in B : k => … }.
func (d *detector) followed(e syntax.Expr) *Member {
	if inner, ok := syntax.Unary(e, "toset"); ok {
		if e, ok = syntax.Unary(inner, "keys"); !ok {
			return nil
		}
	}
	if loop, ok := syntax.Bare(e).(*hclsyntax.ForExpr); ok {
		if loop.KeyExpr == nil || loop.Group || !syntax.Is(loop.KeyExpr, loop.KeyVar) || syntax.Uses(loop.ValExpr, loop.KeyVar) ||
			loop.CondExpr != nil && syntax.Uses(loop.CondExpr, loop.KeyVar) {
			return nil
		}
		e = loop.CollExpr
	}
	if block := d.block(e); block != nil && block.ForEach != nil {
		return d.member(block)
	}
	return nil
}
