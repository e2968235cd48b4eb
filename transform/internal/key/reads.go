package key

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/shape"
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
