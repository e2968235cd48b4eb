package key

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
)

const (
	maxSpelled = 3 // Parts in a template; more are joined.
	longKey    = 90
)

// compose joins parts so that different items cannot get one key: "/" stands unescaped only between them, and in the last.
func (all *items) compose(parts []part, reason string) candidate {
	c := candidate{reason: reason}
	for _, p := range parts {
		c.parts = append(c.parts, p.path)
	}
	call := func(open string, texts []string) {
		if c.text = open + strings.Join(texts, ", ") + "])"; len(c.text) > longKey {
			c.lines = open + "\n" + strings.Join(texts, ",\n") + ",\n])"
		}
	}
	texts := make([]string, len(parts))
	if slices.ContainsFunc(parts, func(p part) bool {
		return !p.all(func(v *eval.Value) bool { return isSingle(v) || v.Kind() == eval.Symbol })
	}) {
		for i, p := range parts {
			texts[i] = p.text()
		}
		call("jsonencode([", texts)
		return c
	}
	// The part that would be hardest to read when escaped goes last, where it need not be.
	if odd := slices.IndexFunc(parts, func(p part) bool { return !p.all(readable) }); odd >= 0 && parts[len(parts)-1].all(readable) {
		parts = append(slices.Delete(slices.Clone(parts), odd, odd+1), parts[odd])
	}
	for i, p := range parts {
		texts[i] = all.spell(p, i < len(parts)-1)
	}
	if len(parts) == 1 && parts[0].fallback == noValue {
		texts[0] = parts[0].bare() // An item without it has no key, and an empty one would hide that.
	}
	switch template := `"${` + strings.Join(texts, "}/${") + `}"`; {
	case len(parts) == 1:
		c.text = texts[0]
	case len(parts) <= maxSpelled && len(template) <= longKey:
		c.text = template
	default:
		call(`join("/", [`, texts)
	}
	return c
}

// spell reads a part as text; one that is missing or null is empty.
func (all *items) spell(p part, escaped bool) string {
	nullable := slices.ContainsFunc(p.values, func(v *eval.Value) bool { return v.Kind() == eval.Null })
	switch {
	case nullable && escaped:
		return "try(urlencode(" + p.bare() + `), "")`
	case nullable:
		return "try(coalesce(" + p.bare() + `), "")`
	case escaped && !all.isNumber(p):
		return "urlencode(" + p.text() + ")"
	}
	return p.text()
}

func (all *items) isNumber(p part) bool {
	snippet, err := syntax.Parse(p.text())
	return err == nil && detect.TypeOf(all.Module, snippet.Expr, map[string]cty.Type{Item: all.source.ElementType(all.Module)}) == cty.Number
}

var unreserved = regexp.MustCompile(`^[A-Za-z0-9._~-]*$`)

func readable(v *eval.Value) bool {
	text, _ := v.Text()
	return unreserved.MatchString(text)
}
