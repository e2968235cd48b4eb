package pin

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// writer collects the edits of one set of tables.
type writer struct {
	*pinner
	tables []*table
	// literals are those to be written, in the order in which they were first needed.
	literals []*literal
	byOwner  map[owner]*literal
	varFiles map[string]*varFile

	edits     map[*config.Module]*hclgen.Edits
	uses      map[*hclsyntax.Attribute][]replacement
	blocks    map[*config.Block]*blockEdit
	variables map[*config.Module][]hclgen.Block
	// added holds what has been declared, and optional the new locals that may be null.
	added, optional map[declaration]bool
	// locals holds the new ones by the written block that they go beside, and homes lists those blocks.
	locals map[*hclsyntax.Block][]hclgen.Attribute
	homes  []home
}

// blockEdit is what a block gains: preconditions, arguments of a call, or another for_each.
type blockEdit struct {
	module    *config.Module
	guards    []guard
	arguments []hclgen.Attribute
	forEach   syntax.Expr
}

type replacement struct {
	*reader
	read syntax.Expr
	// outer holds the guards that go around the use's Catcher.
	outer []guard
}

func (p *pinner) newWriter(tables []*table) *writer {
	return &writer{
		pinner: p, tables: tables, byOwner: map[owner]*literal{}, varFiles: map[string]*varFile{},
		edits: map[*config.Module]*hclgen.Edits{}, uses: map[*hclsyntax.Attribute][]replacement{},
		blocks: map[*config.Block]*blockEdit{}, variables: map[*config.Module][]hclgen.Block{},
		added: map[declaration]bool{}, optional: map[declaration]bool{}, locals: map[*hclsyntax.Block][]hclgen.Attribute{},
	}
}

// write edits the text for the tables, with the value that a function gives each entry. The result is nil if a table is refused.
func (p *pinner) write(tables []*table, valueOf func(*entry) *eval.Value) (*Result, error) {
	w := p.newWriter(tables)
	for _, t := range tables {
		if !t.isRefused() {
			w.store(t, valueOf)
		}
	}
	if w.writeLiterals(); slices.ContainsFunc(tables, (*table).isRefused) {
		return nil, nil
	}
	for _, t := range tables {
		if !t.written {
			w.rewriteUses(t)
		}
	}
	return w.result()
}

func (w *writer) editOf(m *config.Module, block *config.Block) *blockEdit {
	if w.blocks[block] == nil {
		w.blocks[block] = &blockEdit{module: m}
	}
	return w.blocks[block]
}

func (w *writer) in(m *config.Module) *hclgen.Edits {
	if w.edits[m] == nil {
		w.edits[m] = hclgen.NewEdits(m)
	}
	return w.edits[m]
}

func (w *writer) rewriteUses(t *table) {
	optional := t.ref.Kind == config.ToVariable || w.optional[declaration{t.module, t.ref.Name}]
	shared := w.shareReads(t, optional)
	for _, r := range t.readers {
		next, guards := replacement{reader: r, read: shared[r]}, r.guards(t.ref, optional)
		switch {
		case next.read != nil && w.guardsInLocal(r):
		case w.takesPrecondition(r.Use):
			edit := w.editOf(t.module, r.Block)
			edit.guards = adding(edit.guards, guards...)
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
	w.variables[m] = append(w.variables[m], hclgen.Block{Type: "variable", Labels: []string{name}, Attributes: []hclgen.Attribute{
		{Name: "description", Value: description}, {Name: "type", Value: constraint}, {Name: "default", Value: w.absent},
	}})
}

// pass adds an argument to the call of a module, once.
func (w *writer) pass(called *config.Tree, argument hclgen.Attribute) {
	call := w.editOf(called.Parent.Module, called.Call)
	if !slices.ContainsFunc(call.arguments, func(other hclgen.Attribute) bool { return other.Name == argument.Name }) {
		call.arguments = append(call.arguments, argument)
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
	for attribute, replacements := range w.uses {
		w.in(replacements[0].Module).Set(attribute, attribute.Name, withPins(attribute.Expr, replacements))
	}
	w.writeLocals()
	for block, edit := range w.blocks {
		w.dropUnreadPositions(block, edit)
		edit.apply(block, w.in(edit.module))
	}
	for m, variables := range w.variables {
		w.addVariables(m, variables)
	}
}

func (edit *blockEdit) apply(block *config.Block, edits *hclgen.Edits) {
	if edit.forEach != nil {
		edits.Set(block.ForEach, block.ForEach.Name, edit.forEach)
	}
	var preconditions []hclgen.Block
	for _, g := range edit.guards {
		preconditions = append(preconditions, g.precondition())
	}
	switch own := lifecycleOf(block); {
	case preconditions != nil && own != nil:
		edits.AddTo(own, nil, preconditions...)
	case preconditions != nil:
		edits.AddTo(block.Syntax, nil, hclgen.Block{Type: "lifecycle", Blocks: preconditions})
	case edit.arguments != nil: // A call has no preconditions.
		edits.AddTo(block.Syntax, edit.arguments)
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
	w.flush()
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
		inputs, err := w.withVarFiles(e, result)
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
