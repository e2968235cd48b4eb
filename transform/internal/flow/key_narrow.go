package flow

import (
	"slices"

	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// narrowKey finds what a position belongs to, where that is not the whole instance:
// the value that index() looks for, or one factor of a product.
func (u *Use) narrowKey() syntax.Expr {
	var candidates []syntax.Expr
	syntax.Inspect(u.Term, func(e syntax.Expr) bool {
		if args, ok := syntax.Call(e, "index", 2); ok && !syntax.Is(args[1], "each", "value") {
			candidates = append(candidates, args[1])
		}
		return true
	})
	if first := u.Choices[0].Env; u.Route == Number && first.Each != nil && u.repeats() {
		for _, field := range NameFields(first.Each) {
			if item, _ := first.Each.Field(field); item.IsString() {
				candidates = append(candidates, hclgen.Name("each", "value", field))
			}
		}
		candidates = append(candidates, u.factorNames()...)
	}
	at := slices.IndexFunc(candidates, u.decides)
	if at < 0 {
		return nil
	}
	return candidates[at]
}

// factorNames lists the other picks of the block and the fields of its item's parts, one of which may name a factor.
func (u *Use) factorNames() []syntax.Expr {
	var found []syntax.Expr
	each := u.Choices[0].Env.Each
	for i, part := range each.Keys() {
		for _, field := range NameFields(each.At(i)) {
			found = append(found, hclgen.Name("each", "value", part, field))
		}
	}
	for _, attribute := range syntax.Arguments(u.Block.Body) {
		syntax.Inspect(attribute.Expr, func(e syntax.Expr) bool {
			if p, ok := pickIn(e); ok && syntax.Same(p.index, u.Term) {
				found = append(found, p.term)
			}
			return true
		})
	}
	return found
}

func (u *Use) repeats() bool {
	for choices := range u.ByScope() {
		if !AreDistinct(Values(choices, u.Term)) {
			return true
		}
	}
	return false
}

// decides reports whether each key has one value, and for a number each value one key.
func (u *Use) decides(key syntax.Expr) bool {
	for choices := range u.ByScope() {
		values, keys := map[string]uint64{}, map[uint64]string{}
		for _, c := range choices {
			text, ok := keyText(c.Env, key)
			hash := c.Env.Eval(u.Term).Hash()
			value, seenKey := values[text]
			owner, seenValue := keys[hash]
			if !ok || seenKey && value != hash || u.Route == Number && seenValue && owner != text {
				return false
			}
			values[text], keys[hash] = hash, text
		}
	}
	return true
}
