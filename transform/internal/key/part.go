package key

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// part is the item or a piece of it, with what it holds and what it reaches.
type part struct {
	path path
	// name is that of its field, or the noun of its list.
	name string
	// base is what the path starts from: the item, or the entry of another list that the item points to.
	base   hclgen.Expr
	values []*eval.Value // In the items that have it.
	typed  cty.Type
	reads  reads
	optional
	// isRow is set for a sequence whose length is fixed, even if no member is read by its index.
	isRow bool
	// unset marks a field that its type requires and that is read as if it were optional: callers leave it out with a null.
	unset bool
	// plain is set if other blocks show that it holds no separator.
	plain bool
}

// oldKey is the fallback of a name for which a for_each takes the position: an item without one keeps the key that it had.
var oldKey = hclgen.Name(shape.OldKey)

func (all *items) item() part {
	return part{name: all.source.Noun, base: all.root, values: all.some(), typed: all.source.ElementType(all.Module), reads: all.reads.of(theItem), isRow: all.isProduct()}
}

func (all *items) child(outer part, next step) part {
	p := part{path: slices.Concat(outer.path, path{next}), name: next.field, base: outer.base, typed: cty.DynamicPseudoType}
	if at := all.fieldIndex(next); at >= 0 && len(outer.path) == 0 {
		p.plain = all.source.Fields[at].Plain
	}
	for _, v := range outer.values {
		if v = (path{next}).in(all.Instances[0].Scope, v); v.Failed() {
			p.missing = true
		} else if v.Kind() == eval.Null {
			p.null = true
		} else {
			p.values = append(p.values, v)
		}
	}
	if next.parser != "" || len(outer.path) > 0 && outer.path[len(outer.path)-1].yield() == thePieces && secret.Named(outer.name) {
		p.name = outer.name // A piece of a secret is one too.
	}
	var fallbacks []syntax.Expr
	for _, r := range outer.reads {
		switch {
		case r.from.startsWith(p.path):
			p.reads = append(p.reads, r)
			if len(r.from) == len(p.path) && (r.missing || r.null || r.numbered) {
				p.missing, p.null, p.numbered = p.missing || r.missing, p.null || r.null, p.numbered || r.numbered
				fallbacks = append(fallbacks, r.fallback)
			}
		case p.path.startsWith(r.from) && r.how != derived:
			r.argument = slices.Concat(r.argument, path{next}.fields())
			if next.parser != "" && next.yield() != aDocument {
				r.how = spelled // The argument has more than the piece.
			}
			p.reads = append(p.reads, r)
		}
	}
	if len(fallbacks) > 0 && !slices.ContainsFunc(fallbacks, func(e syntax.Expr) bool { return e == nil || !syntax.Same(e, fallbacks[0]) }) {
		p.fallback = fallbacks[0]
	}
	if t := outer.typed; t.IsObjectType() && t.HasAttribute(next.field) {
		p.typed, p.missing, p.unset = t.AttributeType(next.field), false, p.missing && !t.AttributeOptional(next.field)
		p.null = p.null || t.AttributeOptional(next.field) && !all.hasDefault(next.field)
	} else if t.IsCollectionType() {
		p.typed = t.ElementType()
	}
	p.missing = p.missing || outer.missing || outer.null
	if p.numbered && (p.missing || p.null) && all.Family.Members[0].Loop != nil && (slices.Contains(names, p.name) || p.reads.any(read.namesObject)) {
		p.numbered, p.fallback = false, oldKey
	}
	return p
}

// hasDefault reports whether the type of a variable behind the list fills in an optional attribute.
func (all *items) hasDefault(attribute string) bool {
	var pending []*typeexpr.Defaults
	for _, ref := range all.Module.Reach(all.source.Expressions()...) {
		if variable := all.Module.Variables[ref.Name]; ref.Kind == config.ToVariable && variable != nil {
			_, defaults := variable.Type()
			pending = append(pending, defaults)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		if defaults := pending[0]; defaults != nil {
			if v, ok := defaults.DefaultValues[attribute]; ok && !v.IsNull() {
				return true
			}
			for _, inner := range defaults.Children {
				pending = append(pending, inner)
			}
		}
	}
	return false
}

// steps lists the fields or members of a part, in the order in which they are read. A single value or a list has none.
func (p part) steps() []step {
	var steps []step
	add := func(s step) {
		if s != anyElement && !slices.Contains(steps, s) {
			steps = append(steps, s)
		}
	}
	for _, r := range p.reads {
		if len(r.from) > len(p.path) {
			add(r.from[len(p.path)])
		}
	}
	isRow := p.all(func(v *eval.Value) bool { return v.IsSequence() && v.Len() == p.values[0].Len() }) && (p.isRow || len(steps) > 0)
	// The entries of a map within an item are data: those of today do not list those of tomorrow.
	isMap := p.path.depth() > 0 && len(steps) == 0 && p.name != "metadata" && !p.typed.IsObjectType() &&
		(p.typed.IsMapType() || !p.all(func(v *eval.Value) bool { return slices.Equal(v.Keys(), p.values[0].Keys()) }))
	for _, v := range p.values {
		switch {
		case v.Kind() == eval.Whole:
			add(step{field: "name"})
		case isRow:
			for i := range v.Len() {
				add(step{index: i})
			}
		case !v.Has(eval.Sampled) && !isMap:
			for _, field := range v.Keys() {
				add(step{field: field})
			}
		}
	}
	return steps
}

// maxDepth bounds how far into an item a key looks.
const maxDepth = 4

// leaves lists the single values and lists within a part.
func (all *items) leaves(p part) []part {
	steps := p.steps()
	if len(steps) == 0 || p.path.depth() == maxDepth {
		return []part{p}
	}
	var leaves []part
	for _, next := range steps {
		leaves = append(leaves, all.leaves(all.child(p, next))...)
	}
	return leaves
}

func (p part) all(test func(*eval.Value) bool) bool {
	return !slices.ContainsFunc(p.values, func(v *eval.Value) bool { return !test(v) })
}

func (p part) identifies() bool {
	if len(p.path) == 0 {
		return p.reads.any(read.identifies)
	}
	// Where nothing tells its effect, a switch or a field of a nested block is far more often a setting.
	isSwitch := p.typed == cty.Bool || len(p.values) > 0 && p.all((*eval.Value).IsBool) || isBool(p.fallback)
	return !provider.Prose(strings.Join(p.path.fields(), ".")) && p.reads.any(func(r read) bool {
		return !r.doubtful && (r.replaces() || r.identifies() && !isSwitch && !settingNamed(p.name))
	})
}

func isBool(e syntax.Expr) bool {
	v, ok := syntax.Literal(e)
	return ok && v.Type() == cty.Bool
}

func (p part) isSingle() bool {
	return p.all(func(v *eval.Value) bool {
		return v.Kind() == eval.Primitive || v.Kind() == eval.Symbol || v.Kind() == eval.Null
	})
}

func (p part) isPositional() bool {
	return !p.all(func(v *eval.Value) bool { return !v.Holds(eval.Positional) })
}

// maxLength is where a text is no longer a name.
const maxLength = 256

// isDocument reports whether the part has more in it than a key can show.
func (p part) isDocument() bool {
	named := documents.MatchString(p.name) || p.reads.any(func(r read) bool { return r.how == exact && documents.MatchString(r.name()) })
	var short func(v *eval.Value) bool
	short = func(v *eval.Value) bool {
		text, _ := v.Text()
		if v.Has(eval.Sampled) && named {
			return false
		}
		return !v.IsMapping() && len(text) <= maxLength && !documentText.MatchString(text) &&
			!slices.ContainsFunc(v.Items(), func(item *eval.Value) bool { return item.IsSequence() || !short(item) })
	}
	return !p.all(short) || p.reads.any(func(r read) bool {
		return r.how != derived && len(r.from) > len(p.path)+1
	})
}

func holdsSecret(v *eval.Value) bool {
	text, _ := v.Text()
	return v.Holds(eval.Secret) || secret.Shaped(text) || slices.ContainsFunc(v.Items(), holdsSecret)
}

// isOpaque reports whether a value looks like key material, and not like words.
func isOpaque(v *eval.Value) bool {
	text, _ := v.Text()
	return strings.ContainsAny(opaqueText.FindString(text), "0123456789")
}

// isSecret goes by names, schemas and state, since many secrets are not marked in the configuration.
func (all *items) isSecret(p part) bool {
	if p.reads.any(func(r read) bool {
		if r.how != exact || len(r.from) > len(p.path) {
			return false
		}
		return secret.Named(r.name()) || all.Module.Providers.Attribute(r.block.Addr.Mode, r.block.Addr.Type, r.path()).Sensitive ||
			all.Sensitive != nil && all.Module.Blocks[r.block.Addr] == r.block && len(r.argument) == 1 && len(r.at) == 0 && all.Sensitive(r.block, r.name())
	}) {
		return true
	}
	if len(p.path) > 0 && lastWord(p.name) == "key" && !p.all(func(v *eval.Value) bool { return !isOpaque(v) }) {
		return true
	}
	// A list of secrets may hold only their names.
	return secret.Named(p.name) && (len(p.path) > 0 || !p.reads.any(func(r read) bool { return references.MatchString(r.name()) }))
}

// isSetting reports whether an object changes the part in place, and it is by its name no more than a size or the like.
func (p part) isSetting() bool {
	return p.reads.any(func(r read) bool {
		return r.effect == provider.InPlace && r.how == exact && !r.isProse() && !r.block.IsMeta(r.argument[0]) && (isCommon(r.name()) || isCommon(p.name))
	})
}

// namesObject reports whether the part gives an object its name. A size does not, though a Name tag mentions it.
func (p part) namesObject() bool {
	return p.reads.any(func(r read) bool {
		return r.namesObject() && (r.identifies() || r.how == exact && !r.isProse() || !p.isSetting())
	})
}

// isCommon reports whether a name suggests a value that any number of objects may have, such as a type or an image.
// A zone or another scope is not, since many lists have one item for each.
func isCommon(name string) bool {
	return settingNamed(name) || provider.Setting(name) && !provider.Scope(name) && !scopes.MatchString(name)
}

// onlyDescribes reports whether a part says what objects are like, though it may replace them, and not which they are.
func (p part) onlyDescribes() bool {
	common := func(name string) bool { return isCommon(name) || len(p.path) > 0 && zones.MatchString(name) }
	return len(p.reads) > 0 && !p.reads.any(read.namesObject) && (common(p.name) || !p.reads.any(func(r read) bool {
		return r.identifies() && !common(r.name())
	}) && p.reads.any(read.identifies))
}

func settingNamed(name string) bool {
	return (*provider.Table)(nil).LikelyEffectOf("", name) == provider.InPlace
}

// parent is the entry of another list that the part is the position of.
func (all *items) parent(position part) (part, bool) {
	for _, r := range position.reads {
		if r.indexes == nil || position.missing || all.Module.Blocks[r.block.Addr] != r.block || config.ExactRef(r.indexes).Kind == config.ToBlock {
			continue
		}
		if list := all.batches[0].instance.Scope.Eval(r.indexes); list.IsSequence() && list.Len() > 0 {
			return part{base: hclgen.Index(r.indexes, position.path.from(position.base)), values: list.Items(), typed: cty.DynamicPseudoType}, true
		}
	}
	return part{}, false
}
