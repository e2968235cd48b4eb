package pin

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// Frozen is a table that gives older items their numbers as keys. It is stored as pins are. The text reads it already.
type Frozen struct {
	// Block is the first one that reads it, as Ref. There is at least one of the Instances.
	Ref       config.Ref
	Block     addr.Block
	Instances []FrozenInstance
	// Refusal says why it could not be stored.
	Refusal string
}

// FrozenInstance is the table of one module instance, which Scope names by its new keys.
type FrozenInstance struct {
	Environment int
	Scope       addr.Path
	Numbers     map[addr.Key]addr.Key
}

// FrozenName names the table of a block.
func FrozenName(block addr.Block, taken func(string) bool) string {
	return syntax.FreshName(match.FrozenPrefix+strings.Join(last(ownName(block)), "_")+"_keys", taken)
}

// Freeze stores tables for a Request without a Flow. The result is nil if one has been refused.
// The instances of a call may depend on another table, so it goes in rounds.
func Freeze(request Request, frozen []*Frozen) (*Result, error) {
	all := &Result{Files: map[string][]byte{}, VarFiles: map[string][]byte{}}
	for pending := slices.Clone(frozen); len(pending) > 0; {
		p := newPinner(request)
		p.prefix, p.absent = match.FrozenPrefix, hclgen.Object()
		w := p.newWriter(nil)
		pending = slices.DeleteFunc(pending, w.addFrozen)
		if len(w.tables) == 0 {
			pending[0].Refusal = "the instances of its module cannot be computed"
		}
		w.writeLiterals()
		for _, t := range w.tables {
			t.frozen.Refusal = t.refusal
		}
		if slices.ContainsFunc(frozen, func(f *Frozen) bool { return f.Refusal != "" }) {
			return nil, nil
		}
		round, err := w.result()
		if err != nil {
			return nil, err
		}
		maps.Copy(all.Files, round.Files)
		maps.Copy(round.VarFiles, all.VarFiles)
		all.VarFiles, all.Trees, all.Inputs = round.VarFiles, round.Trees, round.Inputs
		request.Loader, request.Edited, request.Environments = request.Loader.Edited(round.Files), all.Files, slices.Clone(request.Environments)
		for i := range request.Environments {
			request.Environments[i].Root, request.Environments[i].Inputs = eval.New(all.Trees[i], all.Inputs[i]).Root, all.Inputs[i]
		}
	}
	return all, nil
}

// addFrozen reports whether all the module instances of a table can be found yet.
func (w *writer) addFrozen(f *Frozen) bool {
	scopes := make([]*eval.Scope, len(f.Instances))
	for i, instance := range f.Instances {
		if scopes[i] = match.ScopeAt(w.Environments[instance.Environment].Root, instance.Scope); scopes[i] == nil {
			return false
		}
	}
	t := &table{module: scopes[0].Tree.Module, ref: f.Ref, frozen: f}
	w.tables = append(w.tables, t)
	w.declareTable(t.module, t.ref, delivery{table: t, path: []string{""}})
	for i, instance := range f.Instances {
		// An environment without objects must not be given the table of the others.
		deliveries := []delivery{{value: cty.EmptyObjectVal}}
		if len(instance.Numbers) > 0 {
			deliveries = nil
		}
		byNumber := func(a, b addr.Key) int {
			first, second := instance.Numbers[a].Text(), instance.Numbers[b].Text()
			return cmp.Or(cmp.Compare(len(first), len(second)), cmp.Compare(first, second))
		}
		for _, name := range slices.SortedFunc(maps.Keys(instance.Numbers), byNumber) {
			deliveries = append(deliveries, delivery{path: []string{name.Text()}, value: cty.StringVal(instance.Numbers[name].Text())})
		}
		for _, d := range deliveries {
			d.table, d.environment = t, instance.Environment
			if err := w.into(scopes[i], t.ref, d); err != nil {
				w.refuse(t, err.Error())
				return true
			}
		}
	}
	return true
}
