package flow

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// keyText is a value as a key of a table. Only the number of a replica may be a position.
func keyText(env eval.Env, key syntax.Expr) (string, bool) {
	v := env.Eval(key)
	text, ok := v.Text()
	return text, ok && !v.Has(eval.Secret) && !secret.Shaped(text) && (!v.Has(eval.Positional) || syntax.Uses(key, "count"))
}

// chooseKey finds what tells the choices apart, and leaves one for each key.
func (u *Use) chooseKey() {
	found := levels(u.Term, u.around)
	u.InLoop = slices.ContainsFunc(found, func(level int) bool { return level != instanceLevel })
	if len(found) > 0 && found[0] == instanceLevel && IsSwitch(u.Block) {
		found = found[1:]
	}
	if !u.IsPinned() && u.Route != Parallel && len(found) > 0 {
		if u.Key = u.narrowKey(); u.Key == nil {
			u.Key = u.keyOf(found)
			_, _, remainder := syntax.Binary(u.Term, hclsyntax.OpModulo)
			u.Repeats = u.Route == Number && remainder && u.Range == nil
		}
		if u.Key == nil && u.Obstacle == "" {
			u.Obstacle = "its items have no names to pin them by"
		}
	}
	// Another setting is another choice, so it must not find this one's pin.
	if !u.IsPinned() && u.Route == Constant && isSetting(u.Module, u.Index) {
		if _, ok := keyText(u.Choices[0].Env, u.Index); !ok {
			u.Obstacle = "its position is not known"
		}
		u.Key = u.Index
	}
	if u.Key == nil {
		return
	}
	var kept []Choice
	for choices := range u.ByScope() {
		seen := map[string]bool{}
		for _, c := range choices {
			var ok bool
			if c.Key, ok = keyText(c.Env, u.Key); ok && !seen[c.Key] {
				seen[c.Key], kept = true, append(kept, c)
			}
		}
	}
	u.Choices = kept
}

// IsSwitch reports whether a block's count only turns it on or off.
func IsSwitch(block *config.Block) bool {
	var atMostOne func(e syntax.Expr) bool
	atMostOne = func(e syntax.Expr) bool {
		if conditional, ok := syntax.Bare(e).(*hclsyntax.ConditionalExpr); ok {
			return atMostOne(conditional.TrueResult) && atMostOne(conditional.FalseResult)
		}
		return syntax.IsInt(e, 0) || syntax.IsInt(e, 1)
	}
	if block.Count == nil {
		return false
	}
	_, conditional := syntax.Bare(block.Count.Expr).(*hclsyntax.ConditionalExpr)
	return conditional && atMostOne(block.Count.Expr)
}

func (u *Use) keyOf(found []int) syntax.Expr {
	// The key of a map often names the items of the loops around it too.
	if last := found[len(found)-1]; last != instanceLevel && u.around[last].loop != nil {
		if key := u.around[last].loop.KeyExpr; key != nil && u.identifies(key, nil, found) {
			return key
		}
	}
	var parts []syntax.Expr
	for i, level := range found {
		candidates := u.candidates(level)
		at := slices.IndexFunc(candidates, func(key syntax.Expr) bool { return u.identifies(key, found[:i], found[:i+1]) })
		if at < 0 {
			return nil
		}
		parts = append(parts, hclgen.String("/"), candidates[at])
	}
	if len(found) == 1 {
		return parts[1]
	}
	if key := hclgen.Template(parts[1:]...); u.identifies(key, nil, found) {
		return key
	}
	return nil
}

func (u *Use) candidates(level int) []syntax.Expr {
	if level == instanceLevel && u.Block.Count != nil {
		return []syntax.Expr{hclgen.Name("count", "index")}
	}
	if level == instanceLevel {
		return []syntax.Expr{hclgen.Name("each", "key")}
	}
	var keys []syntax.Expr
	var item syntax.Expr
	if loop := u.around[level].loop; loop != nil {
		if item = hclgen.Name(loop.ValVar); loop.KeyVar != "" {
			keys = append(keys, hclgen.Name(loop.KeyVar))
		}
		if size, ok := syntax.Unary(loop.CollExpr, "range"); ok {
			if list, ok := syntax.Unary(size, "length"); ok {
				item = hclgen.Index(list, item)
			}
		}
	} else {
		iterator := syntax.Iterator(u.around[level].dynamic)
		item, keys = hclgen.Name(iterator, "value"), append(keys, hclgen.Name(iterator, "key"))
	}
	keys = append(keys, item)
	fields := NameFields(u.Choices[0].Env.Eval(item))
	// One field that is unique today need not be so tomorrow, where the module's own keys take several.
	if parts := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return !isInKeys(u.Module, field) }); len(parts) > 1 && !isName(fields[0]) {
		var template []syntax.Expr
		for _, field := range parts {
			template = append(template, hclgen.String("/"), hclgen.Attr(item, field))
		}
		keys = append(keys, hclgen.Template(template[1:]...))
	}
	for _, field := range fields {
		keys = append(keys, hclgen.Attr(item, field))
	}
	return keys
}

// isInKeys reports whether the keys of some for_each in a module are made from a field of that name.
func isInKeys(m *config.Module, field string) bool {
	return slices.ContainsFunc(m.Ordered, func(block *config.Block) bool {
		if block.ForEach == nil {
			return false
		}
		return syntax.Contains(cmp.Or(Local(m, block.ForEach.Expr), block.ForEach.Expr), func(e syntax.Expr) bool {
			loop, ok := e.(*hclsyntax.ForExpr)
			return ok && loop.KeyExpr != nil && syntax.Contains(loop.KeyExpr, func(part syntax.Expr) bool {
				steps := syntax.Traversal(part)
				return len(steps) > 1 && addr.StepName(steps, len(steps)-1) == field
			})
		})
	})
}

func isName(field string) bool { return field == "name" || field == "key" || field == "id" }

// NameFields lists the fields that may name an object, the likeliest first.
func NameFields(item *eval.Value) []string {
	var first, rest []string
	for i, field := range item.Keys() {
		switch {
		case item.At(i).Kind() != eval.Primitive || item.At(i).IsBool() || secret.Named(field):
		case isName(field):
			first = slices.Insert(first, 0, field)
		case item.At(i).IsString():
			first = append(first, field)
		default:
			rest = append(rest, field)
		}
	}
	return append(first, rest...)
}

// identifies reports whether, among the choices that agree in the outer levels, those with one key agree in all the levels.
func (u *Use) identifies(key syntax.Expr, outer, all []int) bool {
	round := func(c Choice, levels []int) (hash uint64) {
		for _, level := range levels {
			hash = eval.Mix(hash, uint64(c.rounds[level+1]))
		}
		return hash
	}
	type name struct {
		outer uint64
		text  string
	}
	for choices := range u.ByScope() {
		named := map[name]uint64{}
		for _, c := range choices {
			text, ok := keyText(c.Env, key)
			if earlier, seen := named[name{round(c, outer), text}]; !ok || seen && earlier != round(c, all) {
				return false
			}
			named[name{round(c, outer), text}] = round(c, all)
		}
	}
	return true
}
