package key

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// read is a strand that ends in an argument of a member, or of a block in a module that a member calls.
type read struct {
	strand
	block    *config.Block
	argument []string // With the nested blocks around it, and the fields within its value.
	effect   provider.Effect
	// doubtful is set in a nested block that the provider table does not cover.
	doubtful bool
	// computed is set if the provider can fill in the argument.
	computed bool
}

type reads []read

func (r read) path() string { return strings.Join(r.argument, ".") }

func (r read) name() string { return r.argument[len(r.argument)-1] }

func (r read) isProse() bool { return provider.Prose(r.path()) }

// identifies reports whether a change may replace the object, prose aside.
func (r read) identifies() bool { return r.effect != provider.InPlace && !r.isProse() }

func (r read) replaces() bool { return r.effect == provider.Replaces && !r.isProse() }

func (rs reads) any(test func(read) bool) bool { return slices.ContainsFunc(rs, test) }

func (rs reads) where(test func(read) bool) reads {
	return slices.DeleteFunc(slices.Clone(rs), func(r read) bool { return !test(r) })
}

func (rs reads) of(o origin) reads { return rs.where(func(r read) bool { return r.origin == o }) }

// instance is the flow of a block's attributes, which change when it is replaced or read again.
func (rs reads) instance() flow {
	var f flow
	for _, r := range rs {
		if r.effect != provider.InPlace && (r.origin == theItem || r.block.Addr.Mode == addr.Data) {
			f = append(f, strand{origin: r.origin, from: r.from, how: derived, dormant: r.dormant, blurred: r.blurred})
		}
	}
	return merged(f)
}

// blockReader finds the reads of the blocks of one module.
type blockReader struct {
	tree *config.Tree
	done map[*config.Block]reads
	// calls counts the modules that may still be entered.
	calls *int
}

const maxCalls = 200

func (b *blockReader) reads(block *config.Block, t *tracer) reads {
	if found, ok := b.done[block]; ok {
		return found
	}
	b.done[block] = nil // Blocks can read each other.
	var found reads
	inputs := map[string]flow{}
	b.body(block, block.Body, nil, bindings{}, t, func(argument []string, f flow) {
		inputs[argument[0]] = f
		for _, s := range f {
			r := read{strand: s, block: block, argument: slices.Concat(argument, s.at.fields())}
			r.effect = b.effect(r)
			r.doubtful = len(argument) > 1 && argument[0] != "metadata" && !block.IsMeta(argument[0]) &&
				b.tree.Module.Providers.EffectOf(block.Addr.Type, r.path()) == provider.Unknown
			r.computed = b.tree.Module.Providers.Attribute(block.Addr.Mode, block.Addr.Type, r.path()).Computed
			found = append(found, r)
		}
	})
	if child := b.tree.Child(block.Addr); child != nil && len(found) > 0 && *b.calls > 0 {
		// The call reads its inputs too, though only the blocks within it say to what effect.
		for i := range found {
			found[i].how, found[i].effect = derived, provider.InPlace
		}
		found = append(b.enter(child, inputs), found...)
	}
	b.done[block] = found
	return found
}

func (b *blockReader) body(block *config.Block, body *hclsyntax.Body, within []string, bound bindings, t *tracer, visit func([]string, flow)) {
	for _, attribute := range syntax.Attributes(body) {
		if len(within) > 0 || !block.IsMeta(attribute.Name) {
			visit(append(slices.Clip(within), attribute.Name), t.trace(attribute.Expr, bound))
		}
	}
	for _, nested := range body.Blocks {
		inside := append(slices.Clip(within), config.NestedType(nested))
		forEach := nested.Body.Attributes["for_each"]
		if syntax.Iterator(nested) == "" || forEach == nil {
			b.body(block, nested.Body, inside, bound, t, visit)
			continue
		}
		over := t.trace(forEach.Expr, bound)
		visit(inside, over.own().as(derived))
		for _, content := range nested.Body.Blocks {
			b.body(block, content.Body, inside, bound.with(syntax.Iterator(nested), over.into(anyElement).under(step{field: "value"})), t, visit)
		}
	}
}

func (b *blockReader) effect(r read) provider.Effect {
	parts, ignored := r.block.Ignores(r.argument[0])
	switch {
	case r.path() == "lifecycle.replace_triggered_by":
		return provider.Replaces
	case r.block.IsMeta(r.argument[0]), ignored && parts == nil && !isNaming(r.block, r.name()):
		return provider.InPlace
	case r.block.Addr.Mode == addr.Data || r.block.Addr.Mode == addr.Ephemeral:
		return provider.Replaces
	}
	if effect := b.tree.Module.Providers.LikelyEffectOf(r.block.Addr.Type, r.path()); effect != provider.Unknown {
		return effect
	}
	return effectByRole(r.block, r.name())
}

// enter follows the inputs of a called module.
func (b *blockReader) enter(tree *config.Tree, inputs map[string]flow) reads {
	*b.calls--
	inner := &blockReader{tree: tree, done: map[*config.Block]reads{}, calls: b.calls}
	var t *tracer
	t = newTracer(tree.Module, func(e syntax.Expr, bound bindings) (flow, bool) {
		// An entry of a list that a block repeats over concerns that instance, not the whole call.
		if _, index, _, ok := shape.Indexing(e); ok && (syntax.Uses(index, "count") || syntax.Uses(index, "each")) {
			return nil, true
		}
		steps := syntax.Traversal(e)
		switch ref, rest := config.RefOf(steps); {
		case ref.Kind == config.ToOther || bound.names.Has(steps.RootName()):
		case ref.Kind == config.ToVariable:
			return inputs[ref.Name].into(pathOf(rest)...), true
		case tree.Module.Blocks[ref.Block] != nil:
			return inner.reads(tree.Module.Blocks[ref.Block], t).instance(), true
		}
		return nil, false
	})
	var found reads
	for _, block := range tree.Module.Ordered {
		if hasObjects(block) {
			found = append(found, inner.reads(block, t)...)
		}
	}
	return found
}

func hasObjects(block *config.Block) bool {
	return block.Addr.Mode == addr.Managed || block.Addr.Mode == addr.Module
}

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
