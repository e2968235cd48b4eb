package stability

import (
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
)

// difference is how an argument changes.
type difference struct {
	changed bool
	// effect is InPlace or Replaces.
	effect provider.Effect
	// listing is set if collections only gain, lose or reorder members.
	listing bool
}

// comparison walks two values of one argument of an instance.
type comparison struct {
	*eval.Instance
	planner *planner
	table   *provider.Table
	difference
}

func (p *planner) differenceOf(instance *eval.Instance, name string, before, after *eval.Value) difference {
	parts, ignored := instance.Block.Ignores(name)
	if ignored && len(parts) == 0 {
		return difference{}
	}
	c := comparison{Instance: instance, planner: p, table: instance.Scope.Tree.Module.Providers, difference: difference{listing: true}}
	c.walk(name, omitting(before, parts), omitting(after, parts))
	return c.difference
}

// omitting drops the fields of a mapping that ignore_changes names.
func omitting(v *eval.Value, ignored []string) *eval.Value {
	if len(ignored) == 0 || !v.IsMapping() {
		return v
	}
	return eval.Mapping(eval.Object, alter.Fields(v, ignored...))
}

func (c *comparison) walk(path string, before, after *eval.Value) {
	switch {
	case before.Hash() == after.Hash():
	case c.isResultOfListing(after):
		c.note(path, true)
	case before.Op() == "can" && after.Op() == "can":
		// Both are true, unless the engine cannot tell yet.
		if operand := after.Operands()[0]; operand.Kind() != eval.Whole || c.planner.spreading(operand.Instance()) >= replace {
			c.note(path, false)
		}
	case before.IsMapping() && after.IsMapping() && slices.Equal(before.Keys(), after.Keys()):
		for i, key := range before.Keys() {
			c.walk(path+"."+key, before.Parts()[i], after.Parts()[i])
		}
	case keepsMembers(before, after):
		isSet := c.table.Attribute(c.Block.Addr.Mode, c.Block.Addr.Type, path).Set
		if !isSet || before.Len() != after.Len() {
			c.note(path, true)
		}
	case before.IsSequence() && after.IsSequence() && before.Len() == after.Len() && before.Len() > 0:
		for i := range before.Len() {
			c.walk(path, before.Parts()[i], after.Parts()[i])
		}
	case before.Op() != "" && before.Op() == after.Op() && len(before.Operands()) == len(after.Operands()):
		for i, operand := range before.Operands() {
			c.walk(path, operand, after.Operands()[i])
		}
	default:
		c.note(path, gainsUnknownMember(before, after))
	}
}

// isResultOfListing reports whether a value is unknown only because it comes from an object that lists the items, such as a policy document.
func (c *comparison) isResultOfListing(v *eval.Value) bool {
	if v.Op() != eval.OpGet || v.Operands()[0].Kind() != eval.Whole {
		return false
	}
	source := v.Operands()[0].Instance()
	return source.Block.Repeat() == nil && c.planner.spreading(source) == replace && c.planner.actionOf(source).listing
}

func (c *comparison) note(path string, listing bool) {
	effect := c.table.LikelyEffectOf(c.Block.Addr.Type, path)
	// Most lists of members are edited in place. Of anything else, nothing shows that it is harmless.
	if effect == provider.Unknown && !listing {
		effect = provider.Replaces
	}
	c.changed, c.listing, c.effect = true, c.listing && listing, max(c.effect, effect, provider.InPlace)
}

// keepsMembers reports whether the members of one value are all among those of the other.
func keepsMembers(a, b *eval.Value) bool {
	if a.Kind() == eval.Symbol || b.Kind() == eval.Symbol {
		return false
	}
	fewer, more := members(a), members(b)
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	if len(fewer) == 0 || len(more) < 2 || a.IsString() != b.IsString() {
		return false
	}
	// A lone word that happens to stand in another text is no list, unless commas join that.
	if text, _ := a.Text(); a.IsString() && len(fewer) == 1 {
		if other, _ := b.Text(); !strings.ContainsAny(text+other, ",; \n") {
			return false
		}
	}
	left := make(map[uint64]int, len(more))
	for _, member := range more {
		left[member]++
	}
	for _, member := range fewer {
		if left[member]--; left[member] < 0 {
			return false
		}
	}
	return true
}

// members hashes the elements of a collection, or the words of a text such as a policy or a list with commas.
func members(v *eval.Value) []uint64 {
	var hashes []uint64
	if text, _ := v.Text(); v.IsString() && strings.ContainsFunc(text, isSeparator) {
		for word := range strings.FieldsFuncSeq(text, isSeparator) {
			hashes = append(hashes, eval.String(word).Hash())
		}
	} else if v.IsString() {
		return []uint64{v.Hash()}
	}
	for _, item := range v.Parts() {
		hashes = append(hashes, item.Hash())
	}
	return hashes
}

func isSeparator(r rune) bool {
	switch r {
	case ' ', '\t', '\r', '\n', ',', ';', '"', '[', ']', '{', '}':
		return true
	}
	return false
}

// gainsUnknownMember reports whether a text or a set has become unknown because it is made of a list with a new object in it.
func gainsUnknownMember(before, after *eval.Value) bool {
	if after.Kind() != eval.Symbol || len(members(before)) < 2 {
		return false
	}
	var holdsList func(v *eval.Value, depth int) bool
	holdsList = func(v *eval.Value, depth int) bool {
		if v.IsSequence() && v.Len() > 2 && v.Why().UntilApply && slices.ContainsFunc(v.Parts(), (*eval.Value).Known) {
			return true
		}
		return depth < maxNesting && slices.ContainsFunc(slices.Concat(v.Operands(), v.Parts()), func(part *eval.Value) bool { return holdsList(part, depth+1) })
	}
	return holdsList(after, 0)
}
