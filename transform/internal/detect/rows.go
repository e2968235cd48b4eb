package detect

import (
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Row is a declared instance with its item.
type Row struct {
	Instance *eval.Instance
	Item     *eval.Value
}

// Rows pairs the member's instances in a scope with the items of a source.
// If that cannot be done, problem is the symbol or failure in the way.
func (m *Member) Rows(scope *eval.Scope, s *Source) (rows []Row, problem *eval.Value) {
	expansion := scope.Expand(m.Block.Addr)
	if expansion.Unknown != nil || len(expansion.Instances) == 0 {
		return nil, expansion.Unknown
	}
	text := s.Text(m.d.module.Text)
	if m.Loop != nil {
		text = m.Loop.Text(m.d.module.Text, m.Loop.KeyText(m.d.module.Text), m.Loop.Item)
	}
	items := m.d.evaluate(scope, text)
	if items.Has(eval.Sampled) && items.IsString() {
		items = m.d.evaluate(scope, "[for item in "+syntax.Clause(text)+" : item]")
	}
	if m.Loop == nil && items.Len() != len(expansion.Instances) || !items.IsSequence() && !items.IsMapping() {
		if items.Kind() >= eval.Symbol {
			return nil, items
		}
		return nil, eval.Fail("what it counts is not a list with one item for each instance")
	}
	rows = make([]Row, len(expansion.Instances))
	for i, instance := range expansion.Instances {
		if rows[i].Instance = instance; m.Loop == nil {
			rows[i].Item = items.At(i)
		} else if rows[i].Item = items.Attr(instance.Key.Text()); rows[i].Item.Failed() {
			return nil, rows[i].Item
		}
	}
	return rows, nil
}

func (d *detector) evaluate(scope *eval.Scope, text string) *eval.Value {
	snippet, ok := d.snippets[text]
	if !ok {
		snippet, _ = syntax.Parse(text)
		d.snippets[text] = snippet
	}
	if snippet.Expr == nil {
		return eval.Input("an expression that cannot be written outside its file")
	}
	return scope.Eval(snippet.Expr)
}

// Probe is the place of the member's arguments if its item were the given one, and its position unknown.
func (m *Member) Probe(scope *eval.Scope, f *Family, s *Source, item *eval.Value) eval.Env {
	assumed := map[string]*eval.Value{}
	for _, use := range m.Uses(f, s) {
		if text, _ := syntax.Atom(use.Expr); use.Kind == ItemUse && use.Splat == nil {
			if assumed[text] = item; use.Factor != nil {
				assumed[text] = item.Attr(use.Factor.Noun)
			}
		}
	}
	env := scope.Assume(assumed).Env()
	position := eval.Input("the position")
	switch {
	case m.Loop == nil:
		env.Index = position
	case m.Leader != nil || m.Loop.IsSet:
		env.Key, env.Each = position, position
	case m.Loop.Value == nil:
		env.Key, env.Each = position, item
	default:
		env.Key, env.Each = position, env.With(m.Loop.Index, position).With(m.Loop.Item, item).Eval(m.Loop.Value)
	}
	return env
}
