package pin

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// writer collects the edits of one set of tables.
type writer struct {
	*pinner
	tables []*table
	// failed is set once a table has been refused, which makes the edits worthless.
	failed bool

	edits    map[*config.Module]*hclgen.Edits
	stores   *stores
	uses     map[*hclsyntax.Attribute][]replacement
	guards   map[*config.Block][]guard
	calls    map[*config.Block][]hclgen.Attribute
	owners   map[*config.Block]*config.Module
	declared map[*config.Module][]hclgen.Block
	added    map[declaration]bool
	// locals holds the new ones by the written block that they go beside, and homes lists those blocks.
	locals map[*hclsyntax.Block][]hclgen.Attribute
	homes  []home
	// repetitions has the new for_each of a block.
	repetitions map[*config.Block]syntax.Expr
}

type replacement struct {
	*reader
	read syntax.Expr
	// outer holds the guards that go around the use's Catcher.
	outer []guard
}

func (p *pinner) newWriter(tables []*table) *writer {
	w := &writer{
		pinner: p, tables: tables, edits: map[*config.Module]*hclgen.Edits{}, uses: map[*hclsyntax.Attribute][]replacement{},
		guards: map[*config.Block][]guard{}, calls: map[*config.Block][]hclgen.Attribute{}, owners: map[*config.Block]*config.Module{},
		declared: map[*config.Module][]hclgen.Block{}, added: map[declaration]bool{},
		locals: map[*hclsyntax.Block][]hclgen.Attribute{}, repetitions: map[*config.Block]syntax.Expr{},
	}
	w.stores = newStores(w)
	return w
}

// write edits the text for the tables, with each entry as a function gives it.
func (p *pinner) write(tables []*table, view func(entry) entry) *writer {
	w := p.newWriter(tables)
	for _, t := range tables {
		if t.refusal != "" {
			continue
		}
		entries := make([]entry, len(t.entries))
		for i, e := range t.entries {
			entries[i] = view(e)
		}
		w.stores.addAll(t, entries)
	}
	w.stores.write()
	if w.failed = slices.ContainsFunc(tables, func(t *table) bool { return t.refusal != "" }); w.failed {
		return w
	}
	for _, t := range tables {
		if !t.written {
			w.rewriteUses(t)
		}
	}
	w.flush()
	return w
}

func (w *writer) in(m *config.Module) *hclgen.Edits {
	if w.edits[m] == nil {
		w.edits[m] = hclgen.NewEdits(m)
	}
	return w.edits[m]
}

func (w *writer) rewriteUses(t *table) {
	optional := w.stores.isOptional(t)
	shared := w.shareReads(t, optional)
	for _, r := range t.readers {
		next, guards := replacement{reader: r, read: shared[r]}, r.guards(t.ref, optional)
		switch {
		case next.read != nil && w.guardsInLocal(r):
		case w.takesPrecondition(r.Use):
			if len(guards) > 0 {
				w.guards[r.Block], w.owners[r.Block] = adding(w.guards[r.Block], guards...), t.module
			}
		case r.Catcher != nil:
			next.outer = adding(nil, guards...)
		default:
			next.read = r.read(t.ref, optional, guards)
		}
		if next.read == nil {
			next.read = r.read(t.ref, optional, nil)
		}
		w.uses[r.Attribute.Attribute] = append(w.uses[r.Attribute.Attribute], next)
		if r.names != nil {
			w.add(r.names)
		}
	}
}

// add declares the outputs and variables that a list of names reads.
func (w *writer) add(n *names) {
	for _, a := range n.needs {
		description := hclgen.Attribute{Name: "description", Value: hclgen.String("A key for each item of " + a.list.Name + ", in the same order.")}
		id := declaration{a.module, a.list.String()}
		switch {
		case w.added[id]:
		case a.value != nil:
			w.add(a.value)
			file := a.module.FileOf(a.module.Outputs[a.list.Name].Body.SrcRange)
			w.in(a.module).Append(file, hclgen.Block{Type: "output", Labels: []string{a.name}, Attributes: []hclgen.Attribute{description, {Name: "value", Value: a.value.expr}}})
		default:
			w.declare(a.module, a.name, description.Value, hclgen.Call("list", hclgen.Name("any")))
		}
		w.added[id] = true
		for tree, given := range a.arguments {
			w.add(given)
			w.pass(tree, hclgen.Attribute{Name: a.name, Value: given.expr})
		}
	}
}

// declare adds an optional variable to a module.
func (w *writer) declare(m *config.Module, name string, description, constraint syntax.Expr) {
	w.declared[m] = append(w.declared[m], hclgen.Block{Type: "variable", Labels: []string{name}, Attributes: []hclgen.Attribute{
		{Name: "description", Value: description}, {Name: "type", Value: constraint}, {Name: "default", Value: w.absent},
	}})
}

// pass adds an argument to the call of a module, once.
func (w *writer) pass(called *config.Tree, argument hclgen.Attribute) {
	if !slices.ContainsFunc(w.calls[called.Call], func(other hclgen.Attribute) bool { return other.Name == argument.Name }) {
		w.calls[called.Call], w.owners[called.Call] = append(w.calls[called.Call], argument), called.Parent.Module
	}
}

// withPins is an expression whose uses read their pins.
func withPins(e syntax.Expr, replacements []replacement) syntax.Expr {
	return hclgen.Replace(e, nil, func(e syntax.Expr, _ syntax.Names) syntax.Expr {
		if at := slices.IndexFunc(replacements, func(r replacement) bool { return r.Node == e }); at >= 0 {
			return replacements[at].read
		}
		if !slices.ContainsFunc(replacements, func(r replacement) bool { return r.outer != nil && r.Catcher == e }) {
			return nil
		}
		var guards []guard
		inner := slices.Clone(replacements)
		for i, r := range inner {
			if r.Catcher == e {
				guards, inner[i].outer = adding(guards, r.outer...), nil
			}
		}
		return guarded(withPins(e, inner), guards)
	})
}

func (w *writer) flush() {
	w.dropUnreadPositions()
	for attribute, replacements := range w.uses {
		w.in(replacements[0].Module).Set(attribute, attribute.Name, withPins(attribute.Expr, replacements))
	}
	for block, value := range w.repetitions {
		w.in(w.owners[block]).Set(block.ForEach, block.ForEach.Name, value)
	}
	w.writeLocals()
	for block, guards := range w.guards {
		preconditions := make([]hclgen.Block, len(guards))
		for i, g := range guards {
			preconditions[i] = g.precondition()
		}
		if own := lifecycleOf(block); own != nil {
			w.in(w.owners[block]).AddTo(own, nil, preconditions...)
		} else {
			w.in(w.owners[block]).AddTo(block.Syntax, nil, hclgen.Block{Type: "lifecycle", Blocks: preconditions})
		}
	}
	for call, arguments := range w.calls {
		w.in(w.owners[call]).AddTo(call.Syntax, arguments)
	}
	for m, variables := range w.declared {
		w.addVariables(m, variables)
	}
}

// addVariables puts variables after the last one in the file that has most of them.
func (w *writer) addVariables(m *config.Module, variables []hclgen.Block) {
	var home *config.File
	var written []*hclsyntax.Block
	for _, file := range m.Files {
		if own := syntax.Blocks(file.Body, "variable"); isEditable(m, file) && (home == nil || len(own) > len(written)) {
			home, written = file, own
		}
	}
	if len(written) == 0 {
		w.in(m).Append(home, variables...)
	} else {
		w.in(m).AddBelow(written[len(written)-1], variables...)
	}
}

// result applies the edits, and loads what they give.
func (w *writer) result() (*Result, error) {
	result := &Result{Files: map[string][]byte{}, VarFiles: map[string][]byte{}}
	for _, edits := range w.edits {
		files, err := edits.Files()
		if err != nil {
			return nil, err
		}
		maps.Copy(result.Files, files)
	}
	loader := w.Loader.Edited(maps.Clone(result.Files))
	trees := map[*config.Tree]*config.Tree{}
	for _, e := range w.Environments {
		if keyed := e.Root.Tree; trees[keyed] == nil {
			var err error
			if trees[keyed], err = loader.Retree(keyed, nil); err != nil {
				return nil, err
			}
		}
		inputs, err := w.stores.withVarFiles(e, result)
		if err != nil {
			return nil, err
		}
		result.Trees, result.Inputs = append(result.Trees, trees[e.Root.Tree]), append(result.Inputs, inputs)
	}
	for _, t := range w.tables {
		described := Table{Name: t.ref, Added: len(t.entries), New: !t.written}
		for _, r := range t.readers {
			described.Uses = append(described.Uses, r.Use)
		}
		result.Tables = append(result.Tables, described)
	}
	return result, nil
}
