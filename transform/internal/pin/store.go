package pin

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// This file finds where each pin is written. From the table that a use reads, it follows variables up to a root: there the
// pins are a local, an argument of a call, or a value in a var file. What is missing on the way is added.

// owner is what a literal is written as: more items of an object, a local, an argument, or a value in a var file.
type owner struct {
	object *hclsyntax.ObjectConsExpr
	call   *config.Block
	module *config.Module
	file   *varFile
	name   string
}

type literal struct {
	owner
	// called is the module of a call. above is the block that a local goes above.
	called *config.Tree
	above  *config.Block
	tables []*table
	// values has the pins of each environment.
	values map[int]*nest
}

// delivery is a pin on its way up.
type delivery struct {
	table       *table
	environment int
	// path holds the keys that lead to it, from the outermost table on.
	path  []string
	value cty.Value
	// from is the call that it has come up through last, or nil.
	from *config.Block
}

var errComputed = errors.New("its table of pins is computed, and tfmod adds only to one that is written out")

func (w *writer) store(t *table, valueOf func(*entry) *eval.Value) {
	if !t.written {
		d := delivery{table: t}
		if t.readers[0].Key != nil {
			d.path = []string{""}
		}
		w.declareTable(t.module, t.ref, d)
	}
	for _, e := range slices.SortedStableFunc(slices.Values(t.entries), func(a, b *entry) int { return cmp.Compare(a.rank, b.rank) }) {
		d := delivery{table: t, environment: e.Environment, value: valueOf(e).Cty()}
		if e.keyed {
			d.path = []string{e.Key}
		}
		if err := w.into(e.scope(), t.ref, d); err != nil {
			w.refuse(t, err.Error())
			return
		}
	}
}

func (t *table) firstBlock() *config.Block {
	if t.frozen != nil {
		return t.module.Blocks[t.frozen.Block]
	}
	return t.readers[0].Block
}

func (w *writer) declareTable(m *config.Module, ref config.Ref, d delivery) {
	if w.added[declaration{m, ref.Name}] {
		return
	}
	w.added[declaration{m, ref.Name}] = true
	if ref.Kind == config.ToLocal {
		l := w.literal(owner{module: m, name: ref.Name}, d.table)
		l.above = cmp.Or(d.from, d.table.firstBlock())
		return
	}
	constraint := hclgen.Name(d.table.valueType())
	for range d.path {
		constraint = hclgen.Call("map", constraint)
	}
	description := d.table.purpose()
	if d.from != nil {
		description = strings.Replace(description, ", ", " in "+d.from.Addr.String()+", ", 1)
	}
	w.declare(m, ref.Name, hclgen.String(description), constraint)
}

func (t *table) valueType() string {
	for _, r := range t.readers {
		for _, c := range r.Choices {
			switch v := r.liveIn(c.Env); {
			case v == nil:
			case v.IsString():
				return "string"
			case v.IsBool():
				return "bool"
			default:
				return "number"
			}
		}
	}
	if t.isNumber() {
		return "number"
	}
	return "string"
}

// purpose says what a table holds. Package flow knows a table by its last words.
func (t *table) purpose() string {
	if t.frozen != nil {
		return "The numbers that older items keep as keys of " + t.frozen.Block.String() + ", written by tfmod migrate --freeze."
	}
	r := t.readers[0]
	who := r.Declaration.String()
	if r.Key != nil && r.Route == flow.Constant {
		who += " for each value of " + config.ExactRef(r.Key).String()
	} else if r.Key != nil {
		who = "each " + who
	}
	if r.Key != nil && r.InLoop {
		who = "each item in " + r.Declaration.String()
	}
	return "The " + strings.Join(r.noun(), " ") + " of " + who + ", " + flow.Signature
}

// into delivers a pin to a local or variable of a scope.
func (w *writer) into(scope *eval.Scope, ref config.Ref, d delivery) error {
	m := scope.Tree.Module
	switch {
	case ref.Kind == config.ToLocal && m.Locals[ref.Name] != nil:
		return w.along(scope.Env(), m.Locals[ref.Name].Expr, d)
	case ref.Kind == config.ToLocal:
		return w.literal(owner{module: m, name: ref.Name}, d.table).set(d)
	case scope.Call == nil:
		return w.intoVarFile(scope, ref.Name, d)
	}
	if argument := scope.Call.Block.Body.Attributes[ref.Name]; argument != nil {
		return w.along(scope.Call.Env(), argument.Expr, d)
	}
	if !takesArguments(scope.Tree) {
		return errors.New("an argument cannot be added to the call of " + scope.Tree.Path.String())
	}
	return w.intoNewArgument(scope.Call, ref.Name, d)
}

func (w *writer) intoNewArgument(call *eval.Instance, name string, d delivery) error {
	block, called, m := call.Block, call.Module().Tree, call.Scope.Tree.Module
	outer := w.passedFrom(called, name)
	repeated := block.Repeat() != nil && !flow.IsSwitch(block)
	if outer.Kind == config.ToLocal && !repeated {
		l := w.literal(owner{call: block, name: name}, d.table)
		l.called = called
		return l.set(d)
	}
	value := hclgen.Declared(outer)
	if repeated {
		key := hclgen.Name("each", "key")
		if block.Count != nil {
			key = hclgen.Name("count", "index")
		}
		value, d.path = hclgen.Call("try", hclgen.Index(value, key), w.absent), append([]string{call.Key.Text()}, d.path...)
	}
	d.from = block
	w.pass(called, hclgen.Attribute{Name: name, Value: value})
	w.declareTable(m, outer, d)
	return w.into(call.Scope, outer, d)
}

// passedFrom names the table from which a call would take a new argument: as the argument, and for the call too if
// that would not say whose it is.
func (p *pinner) passedFrom(called *config.Tree, argument string) config.Ref {
	id, caller := owner{call: called.Call, name: argument}, called.Parent
	if _, named := p.passed[id]; !named {
		wanted := strings.TrimPrefix(argument, p.prefix)
		// The text reads a frozen table before it is declared, so that name may be taken unseen.
		if p.prefix != flow.Prefix || p.isTaken(caller.Module, argument) || slices.ContainsFunc(caller.Module.Ordered, func(other *config.Block) bool {
			return other != called.Call && caller.Child(other.Addr) != nil && caller.Child(other.Addr).Module == called.Module
		}) {
			wanted = strings.Join(words(called.Call.Addr.Name), "_") + "_" + wanted
		}
		p.passed[id] = p.freshTable(caller.Module, wanted)
	}
	return p.passed[id]
}

// along follows a written expression to the object that holds a table.
func (w *writer) along(env eval.Env, e syntax.Expr, d delivery) error {
	switch e := syntax.Bare(e).(type) {
	case *hclsyntax.ObjectConsExpr:
		m := env.Scope.Tree.Module
		if env.Scope.Tree.ReadOnly || !isEditable(m, m.FileOf(e.SrcRange)) {
			return errors.New("its table of pins is in a file that tfmod does not edit")
		}
		return w.intoObject(e, owner{module: m}, d, func(inner syntax.Expr, d delivery) error { return w.along(env, inner, d) })
	case *hclsyntax.IndexExpr:
		if key, ok := env.Eval(e.Key).Text(); ok {
			d.path = append([]string{key}, d.path...)
			return w.along(env, e.Collection, d)
		}
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "try" && len(e.Args) > 0 {
			return w.along(env, e.Args[0], d)
		}
	case *hclsyntax.ConditionalExpr:
		if v, literal := syntax.Literal(e.TrueResult); literal && v.IsNull() {
			return w.along(env, e.FalseResult, d)
		}
	case *hclsyntax.ScopeTraversalExpr:
		if ref := config.ExactRef(e); ref.Kind == config.ToLocal || ref.Kind == config.ToVariable {
			return w.into(env.Scope, ref, d)
		}
	}
	return errComputed
}

// intoObject adds to a written object, or goes on into the item that the path leads through.
func (w *writer) intoObject(object *hclsyntax.ObjectConsExpr, in owner, d delivery, onward func(syntax.Expr, delivery) error) error {
	if len(d.path) == 0 {
		return errComputed
	}
	for _, item := range object.Items {
		if name, _ := syntax.FieldName(item.KeyExpr); name == d.path[0] {
			d.path = d.path[1:]
			return onward(item.ValueExpr, d)
		}
	}
	in.object = object
	return w.literal(in, d.table).set(d)
}

func (w *writer) literal(id owner, t *table) *literal {
	l := w.byOwner[id]
	if l == nil {
		l = &literal{owner: id, values: map[int]*nest{}}
		w.byOwner[id], w.literals = l, append(w.literals, l)
	}
	if !slices.Contains(l.tables, t) {
		l.tables = append(l.tables, t)
	}
	return l
}

func (l *literal) set(d delivery) error {
	if l.values[d.environment] == nil {
		l.values[d.environment] = &nest{}
	}
	if !l.values[d.environment].set(d.path, d.value) {
		return errors.New("several instances of its module read one table of pins, and need different ones")
	}
	return nil
}

func (w *writer) writeLiterals() {
	for _, l := range w.literals {
		value, optional := w.spell(l)
		attribute := hclgen.Attribute{Comment: l.tables[0].purpose(), Name: l.name, Value: value}
		switch {
		case value == nil:
			for _, t := range l.tables {
				w.refuse(t, "environments that read the same values need different pins: give each a var file of its own")
			}
		case l.object != nil && l.file != nil:
			l.file.extended = append(l.file.extended, extension{l.object, fieldsOf(value)})
		case l.object != nil:
			w.in(l.module).AddItems(l.object, fieldsOf(value)...)
		case l.file != nil:
			l.file.added = append(l.file.added, attribute)
		case l.call != nil:
			w.pass(l.called, attribute)
		default:
			w.optional[declaration{l.module, l.name}] = optional
			w.addLocal(l.home(), attribute)
		}
	}
}

// home is above the block that reads a new local, or else below the locals or the output that does.
func (l *literal) home() home {
	if l.above != nil {
		return homeOf(l.module, l.above)
	}
	use := l.tables[0].readers[0].Attribute.SrcRange
	blocks := l.module.FileOf(use).Body.Blocks
	at := slices.IndexFunc(blocks, func(b *hclsyntax.Block) bool { return b.Range().ContainsOffset(use.Start.Byte) })
	return home{module: l.module, written: blocks[at]}
}
