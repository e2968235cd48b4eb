package shape

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

// nameOf is what a collection is called: by the last name in its first reference, unless another says more.
func nameOf(list syntax.Expr) (name string) {
	if parts, ok := syntax.Call(list, "concat", -1); ok && len(parts) > 1 {
		field := splatField(parts[0])
		if field != "" && !slices.ContainsFunc(parts, func(part syntax.Expr) bool { return splatField(part) != field }) {
			return field
		}
	}
	syntax.Free(list, nil, func(t *hclsyntax.ScopeTraversalExpr) {
		ref, rest := config.RefOf(t.Traversal)
		switch parts := strings.Split(syntax.Canonical(t), "."); {
		case name != "" || len(parts) < 2 || parts[0] == "path":
		case ref.Kind == config.ToBlock && ref.Block.Mode == addr.Data && ownAttribute(rest) == "names":
			_, name, _ = strings.Cut(ref.Block.Type, "_")
		default:
			name, _, _ = strings.Cut(parts[len(parts)-1], "[")
		}
	})
	return name
}

// splatField is x in L[*].x, or "".
func splatField(e syntax.Expr) string {
	if splat, ok := syntax.Bare(e).(*hclsyntax.SplatExpr); ok {
		if steps := syntax.Traversal(hclgen.Apply(splat, hclgen.Name(Item))); len(steps) == 2 {
			return addr.StepName(steps, 1)
		}
	}
	return ""
}

// nouns names an element of a collection: in full, as in "public_subnet", and by the one word that was plural, as in "subnet".
func nouns(list syntax.Expr) (full, short string) {
	words := strings.FieldsFunc(strings.ToLower(nameOf(list)), func(c rune) bool { return c == '_' || c == '-' })
	if at := slices.IndexFunc(words, func(word string) bool { return word == "with" || word == "by" || word == "per" || word == "for" }); at > 0 {
		words = words[:at]
	}
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"all", "list", "map", "set", "flat", "flattened", "this", "count", "num"}, word)
	})
	if len(words) > 0 && slices.Contains([]string{"ingress", "egress", "inbound", "outbound"}, words[len(words)-1]) && !strings.Contains(strings.Join(words, "_"), "rule") {
		words = append(words, "rules")
	}
	main := len(words) - 1
	for i, word := range words {
		if hclgen.Singular(word) != word {
			main = i
		}
	}
	if main < 0 {
		return "item", "item"
	}
	words[main] = hclgen.Singular(words[main])
	full, short = strings.Join(words, "_"), words[main]
	if len(full) <= shortNoun && !slices.ContainsFunc(words, func(word string) bool { return hclgen.Singular(word) != word }) {
		short = full
	}
	if !hclsyntax.ValidIdentifier(full) || !hclsyntax.ValidIdentifier(short) {
		return "item", "item"
	}
	return usable(full), usable(short)
}

const shortNoun = 10

func usable(name string) string {
	if syntax.FreshName(name, func(string) bool { return false }) != name {
		return "item"
	}
	return name
}

// Plural names all the items, such as "subnets_public".
func (s *Source) Plural() string { return hclgen.PluralAt(s.Noun, s.Variable) }

// named gives a source the nouns of a collection.
func named(list syntax.Expr, s *Source) *Source {
	s.Noun, s.Variable = nouns(list)
	return s
}
