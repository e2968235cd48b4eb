package detect

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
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
}

// ByPosition reports whether the old keys are the positions "0", "1" and so on in List.
func (l *Loop) ByPosition() bool { return l.byPosition }

// ValueIsItem reports whether each.value is the item.
func (l *Loop) ValueIsItem() bool { return !l.IsSet && (l.Value == nil || syntax.Is(l.Value, l.Item)) }

// KeyText is the old key, as a string or a number.
func (l *Loop) KeyText(text Texter) string {
	if l.Key == nil {
		return l.Index
	}
	return text(l.Key)
}

// Text is a for expression over the same items. key is empty for a list.
func (l *Loop) Text(text Texter, key, value string) string {
	body := value
	if key != "" {
		body = key + " => " + value
	}
	index := syntax.Mentions(key, l.Index) || syntax.Mentions(value, l.Index)
	if l.Condition != nil {
		body += " if " + text(l.Condition)
		index = index || syntax.Uses(l.Condition, l.Index)
	}
	names := l.Item
	if index && l.Index != "" {
		names = l.Index + ", " + l.Item
	}
	body = "for " + names + " in " + syntax.Clause(text(l.List)) + " : " + body
	if key == "" {
		return "[" + body + "]"
	}
	return "{ " + body + " }"
}

// NumbersValue reports whether the value takes the position as data, and whether to read another list.
func (l *Loop) NumbersValue() (asData, asIndex bool) {
	if l.Value == nil || l.Index == "" {
		return false, false
	}
	syntax.Inspect(l.Value, func(e syntax.Expr) bool {
		if index, ok := e.(*hclsyntax.IndexExpr); ok && syntax.Is(index.Key, l.Index) {
			asIndex = asIndex || !syntax.Same(index.Collection, l.List)
			return false
		}
		asData = asData || syntax.Is(e, l.Index)
		return true
	})
	return asData, asIndex
}

func (d *detector) indexKeyed(block *config.Block) *Member {
	positional, guessed := d.oracle.Positional(block)
	if !positional {
		return nil
	}
	m := &Member{Block: block}
	e := m.unguard(block.ForEach.Expr)
	if leader := d.followed(e); leader != nil {
		m.Leader, m.Loop, m.size, m.order = leader.Block, leader.Loop, leader.size, leader.order
		m.implied = append(leader.Guards.ids(d.module), leader.implied...)
		return m
	}
	m.Loop = d.loopOf(e)
	if guessed && !d.reaches(block.ForEach.Expr, countsUp) {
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
		key = syntax.Substitute(loop.KeyText(d.module.Text), map[string]string{loop.Index: "i", loop.Item: "item"})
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
