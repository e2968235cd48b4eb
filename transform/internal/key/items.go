package key

import (
	"maps"
	"slices"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// batch is the items of one member in one module instance. Keys must be unique within it.
type batch struct {
	instance trial.ModuleInstance
	rows     []shape.Row
	// masked is set if the list as a whole is sensitive.
	masked bool
}

// items is all that is known about the items of one source.
type items struct {
	Request
	source  *shape.Source
	batches []batch
	// traced goes into every string that is taken apart, and reads only where a key should.
	traced, reads reads
	// root is the item in a key.
	root hclgen.Expr
	// unknowns is what in an item can be unknown until apply. It is nil until it is needed.
	unknowns flow
}

func (r Request) itemsOf(source *shape.Source) *items {
	all := &items{Request: r, source: source, traced: readsOf(r, source), root: hclgen.Name(Item)}
	all.reads = all.wholeStrings()
	return all
}

// gather computes the items in every module instance, or makes some up if there are none.
func (all *items) gather() *finding.Reason {
	r, source := all.Request, all.source
	for _, instance := range r.Instances {
		whole := false
		for _, m := range r.Members {
			// Members that are counted have the same items, or none.
			if whole && m.Loop == nil {
				continue
			}
			rows, problem := m.Rows(instance.Scope, source)
			if reason := unknownRows(m, instance, problem); reason != nil {
				return reason
			}
			if len(rows) > 0 {
				all.batches, whole = append(all.batches, newBatch(instance, rows)), whole || m.Loop == nil
			}
		}
	}
	for _, m := range r.Members {
		if len(all.batches) > 0 {
			break
		}
		conditions := trial.Needed(r.Instances, m.Block)
		maps.Copy(conditions, m.Atoms())
		instance := trial.ModuleInstance{Scope: trial.Filled(r.Instances[0].Scope, conditions), Guessed: true}
		rows, problem := m.Rows(instance.Scope, source)
		if reason := unknownRows(m, instance, problem); reason != nil {
			return reason
		}
		if len(rows) > 0 {
			all.batches = append(all.batches, newBatch(instance, rows))
		}
	}
	all.reads = all.wholeStrings() // The items show what a piece leaves out.
	return nil
}

// maxLooked bounds the items whose shape is looked at in each batch. Keys are checked on all.
const maxLooked = 200

// some lists items to learn the shape from.
func (all *items) some() []*eval.Value {
	var some []*eval.Value
	for _, b := range all.batches {
		for _, row := range b.rows[:min(len(b.rows), maxLooked)] {
			some = append(some, row.Item)
		}
	}
	return some
}

func newBatch(instance trial.ModuleInstance, rows []shape.Row) batch {
	return batch{instance, rows, !slices.ContainsFunc(rows, func(row shape.Row) bool { return !row.Item.Has(eval.Secret) })}
}
