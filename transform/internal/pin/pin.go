// Package pin writes down what positions choose today, so that an edit of a list changes no other item.
//
// A pin records what was chosen and never where it stood: a value, the key of an instance, or a number.
// A first run rewrites the uses to read a table; every run adds the entries that the tables lack.
package pin

import (
	"slices"

	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// Environment is one deployment of a root that has its keys.
type Environment struct {
	// Root is evaluated with Inputs, as on an empty state.
	Root   *eval.Scope
	Inputs eval.Options
	// Sampled is set if Root has samples for the inputs that are not given.
	Sampled bool
	// Guessed is set where nothing is deployed. It gets code that can take pins, but no pins.
	Guessed bool
	// Held says why it can be given no pins, or is empty.
	Held string
	// Objects finds the object that an instance has after the moves. It is nil without a state.
	Objects func(*eval.Instance) *state.Object
	// VarFiles are those that it reads, in order of precedence. PinFile takes the value of a root's variable that none sets.
	VarFiles []string
	PinFile  string
	// Apart is set if the root's pins must be variables, since its code also serves others.
	Apart bool
}

// Evaluate gives a root's scope under the inputs, with samples if the environment has them.
func (e Environment) Evaluate(root *config.Tree, inputs eval.Options) *eval.Scope {
	scope := eval.New(root, inputs).Root
	if e.Sampled {
		return trial.Supplied(scope)
	}
	return scope
}

// Request is the work for roots that share modules.
type Request struct {
	// Loader sees the keyed text, and Flow was found in the Root of each of the Environments.
	Loader       *config.Loader
	Environments []Environment
	Flow         *flow.Flow
	// Edited has the content of the var files that have been changed in memory.
	Edited map[string][]byte
	// Top is the folder outside which nothing is written.
	Top string
	// Wanted reports whether a use is to be pinned.
	Wanted func(*flow.Use) bool
}

// Result is the pinned text, which has been proven.
type Result struct {
	// Files has the new content of each changed file, by its real path.
	Files map[string][]byte
	// VarFiles has the old content of the var files among them, which is nil for a new one.
	VarFiles map[string][]byte
	// Trees and Inputs are those of each environment with its pins.
	Trees  []*config.Tree
	Inputs []eval.Options
	Tables []Table
	// Refused says why a use got no pins, or not all.
	Refused map[*flow.Use]string
}

// Table is a table of pins, with the number of entries that it gained.
type Table struct {
	Name  config.Ref
	Uses  []*flow.Use
	New   bool
	Added int
}

// Write pins the uses. A table that cannot be stored or proven is dropped, and the others are written without it.
// An error is a fault of tfmod.
func Write(request Request) (*Result, error) {
	p := newPinner(request)
	tables := p.tables()
	for {
		tables = slices.DeleteFunc(tables, (*table).isRefused)
		result, err := p.attempt(tables)
		if err != nil {
			return nil, err
		}
		if p.refuseOverlapping(tables); !slices.ContainsFunc(tables, (*table).isRefused) {
			result.Refused = p.refused
			return result, nil
		}
	}
}

type pinner struct {
	Request
	refused map[*flow.Use]string
	// worlds holds each environment with its state, once that is needed.
	worlds map[int]*eval.World
	// named holds the names of new tables, and passed the table from which each new argument is taken.
	named  map[declaration]bool
	passed map[owner]config.Ref
	// prefix starts the names of new tables, and absent is the value of one that is not given.
	prefix string
	absent hclgen.Expr
}

func newPinner(request Request) *pinner {
	return &pinner{
		Request: request, prefix: flow.Prefix, absent: hclgen.Null(),
		refused: map[*flow.Use]string{}, worlds: map[int]*eval.World{}, named: map[declaration]bool{}, passed: map[owner]config.Ref{},
	}
}

func (p *pinner) refuse(t *table, why string) {
	t.refusal = why
	for _, r := range t.readers {
		p.refused[r.Use] = why
	}
}

// attempt returns a nil result if it has refused a table.
func (p *pinner) attempt(tables []*table) (*Result, error) {
	p.choose(tables)
	result, err := p.write(tables, (*entry).chosen)
	if result == nil || len(result.Files) == 0 {
		return result, err
	}
	return result, p.prove(tables, result)
}

// Rerun gives inputs under which pinned configuration has the entries that another run would add.
func Rerun(root *config.Tree, inputs eval.Options) eval.Options {
	for range maxReruns {
		scope := eval.New(root, inputs).Root
		p := newPinner(Request{Environments: []Environment{{Root: scope, Inputs: inputs}}, Flow: flow.Follow([]*eval.Scope{scope}, nil)})
		tables := p.tables()
		p.choose(tables)
		if !slices.ContainsFunc(tables, func(t *table) bool { return len(t.entries) > 0 }) {
			break
		}
		inputs.Alter = alter.Chain(inputs.Alter, withEntries(tables))
	}
	return inputs
}

// maxReruns bounds how often a missing number can hide further items that lack one.
const maxReruns = 3

func withEntries(tables []*table) eval.Alteration {
	type holder struct {
		scope string
		ref   config.Ref
	}
	added := map[holder][]*entry{}
	for _, t := range tables {
		for _, e := range t.entries {
			at := holder{e.scope().Path.String(), t.ref}
			added[at] = append(added[at], e)
		}
	}
	return func(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		if !flow.MayBeTable(leaf.Ref.Name) {
			return v
		}
		entries := added[holder{scope.Path.String(), leaf.Ref}]
		if len(entries) == 0 {
			return v
		}
		if !entries[0].keyed {
			return entries[0].value
		}
		fields := alter.Fields(v)
		for _, e := range entries {
			fields[e.Key] = e.value
		}
		return eval.Mapping(eval.Object, fields)
	}
}
