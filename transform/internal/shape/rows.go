package shape

import (
	"cmp"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Row is a declared instance with its item.
type Row struct {
	Instance *eval.Instance
	// Old is the key or the position that the item has today.
	Item, Old *eval.Value
}

// Rows pairs the member's instances in a scope with the items of a source.
// If that cannot be done, problem is the symbol or failure in the way.
func (m *Member) Rows(scope *eval.Scope, s *Source) (rows []Row, problem *eval.Value) {
	if m.partial {
		return m.partialRows(scope, s)
	}
	expansion := scope.Expand(m.Block.Addr)
	if expansion.Unknown != nil || len(expansion.Instances) == 0 {
		return nil, expansion.Unknown
	}
	var items *eval.Value
	if m.Loop == nil {
		items = s.items(scope)
	} else {
		items = scope.Eval(m.Loop.Map(m.Loop.OldKey(), hclgen.Name(m.Loop.Item)))
	}
	if m.Loop == nil && items.Len() != len(expansion.Instances) || !items.IsSequence() && !items.IsMapping() {
		if items.Kind() >= eval.Symbol {
			return nil, items
		}
		return nil, eval.Fail("what it counts is not a list with one item for each instance")
	}
	rows = make([]Row, len(expansion.Instances))
	for i, instance := range expansion.Instances {
		env := instance.Env()
		if rows[i].Instance, rows[i].Old = instance, cmp.Or(env.Key, env.Index); m.Loop == nil {
			rows[i].Item = items.At(i)
		} else if rows[i].Item = items.Attr(instance.Key.Text()); rows[i].Item.Failed() {
			return nil, rows[i].Item
		}
	}
	return rows, nil
}

func (s *Source) items(scope *eval.Scope) *eval.Value {
	items := scope.Eval(s.Items)
	// A made-up input of unknown type is a string until it is iterated.
	if items.Has(eval.Sampled) && items.IsString() {
		return scope.Eval(s.loop().List(func(_, item hclgen.Expr) hclgen.Expr { return item }))
	}
	return items
}

// partialRows gives the items of one part of a count, whether or not they have instances today.
func (m *Member) partialRows(scope *eval.Scope, s *Source) (rows []Row, problem *eval.Value) {
	items := s.items(scope)
	if items.Kind() == eval.Symbol {
		return nil, items
	}
	for i, item := range items.Items() {
		rows = append(rows, Row{scope.Phantom(m.Block.Addr), item, eval.Int(i).With(eval.Positional)})
	}
	return rows, nil
}

// Probe is the environment of the member's arguments if its item were the given one, and its position unknown.
func (m *Member) Probe(scope *eval.Scope, s *Source, item *eval.Value) eval.Env {
	const given = "the item"
	assumed := map[string]*eval.Value{}
	for _, argument := range m.InstanceArguments() {
		hclgen.Replace(argument.Expr, argument.Bound, func(e hclgen.Expr, bound syntax.Names) hclgen.Expr {
			value := m.Read(s, e, bound, Instance{Item: hclgen.Name(given)})
			if value == nil || !closed(value, bound) {
				return nil
			}
			text, _ := syntax.Atom(e)
			assumed[text] = scope.Env().With(given, item).Eval(value)
			return value
		})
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
