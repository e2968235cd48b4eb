package key

import (
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// familyReader finds what the members of a family do with their positions, given a source.
type familyReader struct {
	Request
	blockReader
	source *shape.Source
}

// readsOf lists the reads of the members that have objects. Data sources count by what reads them, if there are such members.
func readsOf(r Request, source *shape.Source) reads {
	calls := maxCalls
	f := &familyReader{r, blockReader{tree: r.Instances[0].Scope.Tree, done: map[*config.Block]reads{}, calls: &calls}, source}
	onlyData := !slices.ContainsFunc(r.Family.Members, func(m *shape.Member) bool { return hasObjects(m.Block) })
	var found reads
	for _, m := range r.Family.Members {
		if onlyData || hasObjects(m.Block) {
			found = append(found, f.member(m)...)
		}
	}
	return found
}

// What stands for the item, the key and a sibling while a member is read. No written name is like these.
const itemVariable, keyVariable, siblingFunction = "the item", "the key", "the sibling"

func (f *familyReader) member(m *shape.Member) reads {
	in := shape.Instance{Item: hclgen.Name(itemVariable), Key: hclgen.Name(keyVariable), Sibling: func(block *config.Block, key hclgen.Expr) hclgen.Expr {
		return hclgen.Call(siblingFunction, hclgen.Reference(block.Addr), key)
	}}
	var t *tracer
	t = newTracer(f.Module, func(e syntax.Expr, bound bindings) (flow, bool) {
		if steps := syntax.Traversal(e); m.Loop != nil && syntax.StartsWith(steps, "each") && len(steps) > 1 {
			return f.each(m).into(pathOf(steps)...), true
		}
		if value := m.Read(f.source, e, bound.names, in); value != nil {
			return t.trace(value, bound.with(itemVariable, flow{{}})), true
		}
		if args, ok := syntax.Call(e, siblingFunction, 2); ok {
			sibling := f.Module.Blocks[config.ExactRef(args[0]).Block]
			if slices.ContainsFunc(f.Family.Members, func(other *shape.Member) bool { return other.Block == sibling }) {
				return f.instanceOf(sibling), true
			}
			return t.trace(args[1], bound).as(derived), true
		}
		if syntax.Is(e, keyVariable) {
			return flow{{how: derived}}, true
		}
		if m.IsPosition(e) {
			return flow{{origin: theNumber}}, true
		}
		use, ok := m.UseAt(f.source, e, bound.names)
		item := flow{{}}
		switch {
		case !ok:
			return nil, false
		case use.Aligned:
			if aligned := f.aligned(use.List); len(aligned) > 0 {
				return aligned, true
			} else if use.Field != "" {
				item = item.into(step{field: use.Field})
			}
			return item.as(derived), true
		case f.comesBackInOrder(m, e, use):
			return item.as(derived), true
		}
		return flow{{origin: anotherList, how: derived}}, true
	})
	if !m.IsPart() {
		t.never = (&trial.Oracle{Instances: f.Instances}).Never
	}
	return f.reads(m.Block, t)
}

// comesBackInOrder reports whether a member reads, at its own position, the output of a module that is given the source.
func (f *familyReader) comesBackInOrder(m *shape.Member, e syntax.Expr, use shape.Use) bool {
	ref, _ := config.RefOf(syntax.Traversal(use.List))
	call, written := f.Module.Blocks[ref.Block], f.source.Written
	if _, index, _, _ := shape.Indexing(e); call == nil || call.Addr.Mode != addr.Module || written == nil || !m.IsPosition(index) ||
		!slices.ContainsFunc(syntax.Attributes(call.Body), func(a *hclsyntax.Attribute) bool { return syntax.Same(a.Expr, written) }) {
		return false
	}
	return !slices.ContainsFunc(f.Instances, func(instance trial.ModuleInstance) bool {
		items := instance.Scope.Eval(written).Items()
		for i, output := range instance.Scope.Eval(use.List).Items() {
			if operands := output.Operands(); len(operands) > 0 && operands[0].Instance() != nil && i < len(items) {
				text, _ := items[i].Text()
				if key := operands[0].Instance().Key.Text(); key != text && key != strconv.Itoa(i) {
					return true
				}
			}
		}
		return false
	})
}

// each is the flow of that object in an index-keyed for_each.
func (f *familyReader) each(m *shape.Member) flow {
	loop, number := m.Loop, flow{{origin: theNumber}}
	bound := bindings{}.with(loop.Index, number).with(loop.Item, flow{{}})
	t := newTracer(f.Module, func(e syntax.Expr, _ bindings) (flow, bool) {
		list, index, _, ok := shape.Indexing(e)
		return flow{{}}, ok && syntax.Same(list, loop.List) && syntax.Is(index, loop.Index)
	})
	key, value := number, flow{{}}
	if loop.Key != nil {
		key = t.trace(loop.Key, bound)
	}
	switch {
	case m.Leader != nil:
		value = f.instanceOf(m.Leader)
	case loop.IsSet:
		value = key
	case loop.Value != nil:
		value = t.trace(loop.Value, bound)
	}
	return merged(key.under(step{field: "key"}), value.under(step{field: "value"}))
}

// aligned is the flow of an element of a list that is made from the source, or from the members.
func (f *familyReader) aligned(list syntax.Expr) flow {
	return newTracer(f.Module, func(e syntax.Expr, _ bindings) (flow, bool) {
		if written := f.source.Written; written != nil && syntax.Same(e, written) {
			return flow{{}}.under(anyElement), true
		}
		for _, field := range f.source.Fields {
			if written := field.Written; written != nil && syntax.Same(e, written) {
				return flow{{from: path{{field: field.Name}}}}.under(anyElement), true
			}
		}
		block := f.Module.Blocks[config.ExactRef(e).Block]
		return f.instanceOf(block), block != nil
	}).trace(list, bindings{}).into(anyElement)
}

func (f *familyReader) instanceOf(block *config.Block) flow {
	if at := slices.IndexFunc(f.Family.Members, func(m *shape.Member) bool { return m.Block == block }); at >= 0 {
		return f.member(f.Family.Members[at]).instance()
	}
	return nil
}
