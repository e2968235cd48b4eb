package pin

import (
	"path/filepath"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/flow"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// table is one local or variable of pins, with the uses that read it.
type table struct {
	module  *config.Module
	ref     config.Ref
	written bool // An earlier run wrote it.
	readers []*reader
	// frozen is set for a table of keys, which has no readers.
	frozen *Frozen
	// entries are the pins that it lacks, in the order of their scopes.
	entries []*entry
	byScope map[*eval.Scope][]*entry
	scopes  []*eval.Scope
	refusal string
}

// reader is a use, with what its route needs to read a pin.
type reader struct {
	*flow.Use
	// live is the pin that the position gives today, or nil if there is none to be had.
	live syntax.Expr
	// options lists the values that a pin may have. It is nil for a number, and where it cannot be told.
	options syntax.Expr
	// isKey is set if a pin is the key of an instance, and so a string.
	isKey bool
	// exclusive is set if the options are addresses, and each item has one to itself.
	exclusive bool
	// around is what stands for Node, given a pin; or, with byPosition, given its position among the options.
	around     func(syntax.Expr) syntax.Expr
	byPosition bool
	// names gives the options of a new table that is read by position.
	names *names
	// texts has those of the options that hasLeft saw last, or is nil if they are not plain.
	listed *eval.Value
	texts  map[string]bool
}

func (r *reader) optionsIn(env eval.Env) *eval.Value {
	if r.names != nil {
		return r.names.in(env)
	}
	return env.Eval(r.options)
}

// liveIn is the pin that the position gives in one evaluation, or nil.
func (r *reader) liveIn(env eval.Env) *eval.Value {
	var v *eval.Value
	switch {
	case r.live == nil:
		return nil
	case r.names != nil:
		const options = "tfmod options"
		v = env.With(options, r.names.in(env)).Eval(repick(r.Use, hclgen.Name(options), r.Index))
	default:
		v = env.Eval(r.live)
	}
	if !isPinnable(v) {
		return nil
	}
	if text, _ := v.Text(); r.isKey {
		return eval.String(text)
	}
	return v
}

func (r *reader) isNumber() bool { return r.Route == flow.Number && !r.Repeats }

func (t *table) isNumber() bool { return t.frozen == nil && t.readers[0].isNumber() }

func (t *table) isRefused() bool { return t.refusal != "" }

// entryOf is the pin of the use's item, in a table.
func (r *reader) entryOf(table config.Ref) syntax.Expr {
	if r.Key == nil {
		return hclgen.Declared(table)
	}
	return hclgen.Index(hclgen.Declared(table), r.Key)
}

// tables gives each use a table. Those that make the same choices for the same items share one.
func (p *pinner) tables() []*table {
	var tables []*table
	for _, use := range p.Flow.Uses {
		if use.Route == flow.Parallel || p.Wanted != nil && !p.Wanted(use) {
			continue
		}
		r, refusal := p.readerOf(use)
		if r == nil {
			if use.Taken {
				p.refused[use] = refusal
			}
			continue
		}
		if at := slices.IndexFunc(tables, func(t *table) bool { return t.module == use.Module && t.serves(r) }); at >= 0 {
			tables[at].readers = append(tables[at].readers, r)
		} else {
			tables = append(tables, &table{module: use.Module, ref: use.Pin, written: use.IsPinned(), readers: []*reader{r}})
		}
	}
	// A branch that no instance takes shares a table, but is not worth one.
	tables = slices.DeleteFunc(tables, func(t *table) bool {
		return !t.written && !slices.ContainsFunc(t.readers, func(r *reader) bool { return r.Taken })
	})
	for _, t := range tables {
		// A table is named for its first reader.
		if at := slices.IndexFunc(t.readers, func(r *reader) bool { return r.Taken }); at > 0 {
			t.readers[0], t.readers[at] = t.readers[at], t.readers[0]
		}
		exclusive := !slices.ContainsFunc(t.readers, func(r *reader) bool { return !t.picksOwnAddresses(r) })
		for _, r := range t.readers {
			r.exclusive = exclusive
		}
	}
	p.name(tables)
	p.refuseOverlapping(tables)
	return tables
}

func (p *pinner) readerOf(use *flow.Use) (r *reader, refusal string) {
	if use.IsPinned() {
		return pinnedReader(use), ""
	}
	switch refusal = p.obstacle(use); {
	case refusal != "":
		return nil, refusal
	case use.Route == flow.Number:
		return numberReader(use), ""
	case use.KeyOf != nil:
		return keyReader(use), ""
	case picksValues(use):
		return valueReader(use), ""
	}
	return p.instanceReader(use)
}

func (p *pinner) obstacle(use *flow.Use) string {
	file := use.Module.FileOf(use.Attribute.SrcRange)
	switch {
	case use.Obstacle != "":
		return use.Obstacle
	case len(use.Choices) == 0:
		return "its items have no names to pin them by"
	case !slices.ContainsFunc(use.Choices, func(c flow.Choice) bool { return p.Environments[c.Environment].Held == "" }):
		return p.Environments[use.Choices[0].Environment].Held
	case !isEditable(use.Module, file):
		return "its file is JSON, an override, a link, or one of a pair for two engines"
	case use.VariesWithinCatcher() && !use.Repeats:
		return "try() or can() around its loop would hide a pin that no longer fits"
	case slices.ContainsFunc(use.Choices, func(c flow.Choice) bool { return c.Env.Eval(use.Term).Holds(eval.Secret) }):
		return "what it chooses is sensitive"
	}
	return ""
}

func isEditable(m *config.Module, file *config.File) bool {
	return file != nil && !file.JSON && !file.Twin && !file.Override && !file.Test && file.Path == filepath.Join(m.Dir, file.Name)
}

// pinnedReader reads back what an earlier run wrote.
func pinnedReader(use *flow.Use) *reader {
	r := &reader{Use: use, live: use.Live, options: use.List, around: same}
	switch {
	case use.KeyOf != nil:
		r.options, r.isKey = hclgen.Call("keys", use.KeyOf), true
	case use.Names != nil:
		r.options, r.byPosition = use.Names, true
		if use.Live != nil {
			r.live = hclgen.Call("element", use.Names, use.Live)
		}
	}
	return r
}

func same(pin syntax.Expr) syntax.Expr { return pin }

func (t *table) serves(r *reader) bool {
	first := t.readers[0]
	if t.written || r.IsPinned() {
		return t.written && t.ref == r.Pin
	}
	return first.Items == r.Items && first.isKey == r.isKey && (first.Key == nil) == (r.Key == nil) && first.isNumber() == r.isNumber() &&
		first.choice() == r.choice() && first.agrees(r)
}

// choice spells what a use chooses, so that two spellings of a wrapping pick are one.
func (r *reader) choice() string {
	if r.Route == flow.Number && r.IsBarePosition() && !r.IsSize() {
		return "position"
	}
	if r.Route == flow.Number {
		return syntax.Canonical(r.Term)
	}
	index := r.Index
	if left, right, ok := syntax.Binary(index, hclsyntax.OpModulo); ok {
		if counted, ok := syntax.Unary(right, "length"); ok && syntax.Same(counted, r.List) {
			index = left
		}
	}
	return syntax.Canonical(r.options) + " " + syntax.Canonical(index)
}

// agrees reports whether two readers name their items alike, and choose alike for each.
func (r *reader) agrees(other *reader) bool {
	chosen := map[item]*eval.Value{}
	for _, c := range r.Choices {
		chosen[itemOf(c)] = r.liveIn(c.Env)
	}
	shared := false
	for _, c := range other.Choices {
		own, theirs := chosen[itemOf(c)], other.liveIn(c.Env)
		both := own != nil && theirs != nil
		if shared = shared || both; both && own.Hash() != theirs.Hash() {
			return false
		}
	}
	return shared
}

// item is what one pin is for.
type item struct {
	scope *eval.Scope
	key   string
}

func itemOf(c flow.Choice) item { return item{c.Env.Scope, c.Key} }
