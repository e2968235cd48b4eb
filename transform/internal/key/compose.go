package key

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/hclgen"
)

const (
	separator = "/"
	// maxSpelled is how many parts a template can have and still be read; more are joined.
	maxSpelled = 4
)

// compose joins parts so that different items cannot get one key. That takes two parts that can hold the separator, so all such but one are escaped.
func compose(parts []part) hclgen.Expr {
	var free []int
	for i, p := range parts {
		if p.mayHoldSeparator() {
			free = append(free, i)
		}
	}
	// Address ranges at the end are read from the right, where no other separator stands between an address and its length.
	for len(free) > 0 && cidrs.MatchString(parts[free[len(free)-1]].name) && parts[free[len(free)-1]].all(isRanges) {
		free = free[:len(free)-1]
	}
	// The one that stays is the one that would be hardest to read when escaped.
	unescaped := slices.IndexFunc(free, func(i int) bool { return !parts[i].all(isUnreserved) })
	if unescaped < 0 {
		unescaped = len(free) - 1
	}
	var texts, template []hclgen.Expr
	plain := len(parts) <= maxSpelled
	for i, p := range parts {
		if p.unset && !p.null && len(parts) > 1 && !p.namesObject() {
			p.null, p.fallback = true, nil
		}
		text := p.spell()
		if at := slices.Index(free, i); at >= 0 && at != unescaped {
			text = hclgen.Call("urlencode", text)
		}
		plain = plain && (len(parts) == 2 || !p.missing && !p.null)
		texts, template = append(texts, text), append(template, hclgen.String(separator), text)
	}
	switch {
	case len(parts) == 1:
		return texts[0]
	case plain:
		return hclgen.Template(template[1:]...)
	}
	return hclgen.Call("join", hclgen.String(separator), hclgen.Tuple(texts...))
}

// spell reads a part as a single value. One that an item lacks has its fallback, or is empty.
func (p part) spell() hclgen.Expr {
	e, fallback := p.path.from(p.base), hclgen.String("")
	if v, ok := syntax.Literal(p.fallback); ok {
		fallback = hclgen.Value(v)
	} else if p.fallback == oldKey {
		fallback = oldKey
	}
	switch {
	case p.isList():
		e = hclgen.Call("join", hclgen.String(","), e)
	case p.mayBeList():
		e = hclgen.Call("join", hclgen.String(","), hclgen.Call("flatten", hclgen.Tuple(e)))
	case p.null && !p.missing && !syntax.Same(fallback, hclgen.String("")):
		return hclgen.Call("coalesce", e, fallback)
	case p.null:
		e = hclgen.Call("coalesce", e)
	}
	if p.missing || p.null {
		return hclgen.Call("try", e, fallback)
	}
	return e
}

func (p part) isList() bool {
	return p.typed.IsListType() || p.typed.IsSetType() || len(p.values) > 0 && p.all((*eval.Value).IsSequence)
}

// mayBeList goes by how a field is read where neither a type nor real items show what it holds.
func (p part) mayBeList() bool {
	unseen := len(p.path) > 0 && p.typed == cty.DynamicPseudoType && p.all(func(v *eval.Value) bool { return v.Has(eval.Sampled) })
	return !p.isSingle() || unseen && p.reads.any(func(r read) bool {
		return len(r.from) > len(p.path) || r.how == exact && len(r.at) == 0 && plural.MatchString(r.name())
	})
}

var (
	plural     = regexp.MustCompile(`[^su]s$`)
	unreserved = regexp.MustCompile(`^[A-Za-z0-9._~-]*$`)
	cidrs      = regexp.MustCompile(`(^|_)(cidr(_block|_range|_ipv?\d?)?s?|(ip|address)_prefix(es)?)$`)
	bounds     = regexp.MustCompile(`_(min|max|start|end)$`)
	rangeText  = regexp.MustCompile(`^([0-9a-fA-F]*[.:][0-9a-fA-F.:]*(/\d+)?,?)*$`)
	// tokens are the things whose syntax has no room for the separator.
	tokens = regexp.MustCompile(`(^|_)(port|protocol|priority|number|direction|kind|type|namespace|zone|az|region|location|email|domain|fqdn|host|hostname|ip|login|username|account|project)(_id)?$`)
)

func (p part) mayHoldSeparator() bool {
	if p.plain {
		return false
	}
	if !p.all(func(v *eval.Value) bool { text, _ := v.Text(); return !strings.Contains(text, separator) }) || p.isList() {
		return true
	}
	isToken := bounds.MatchString(p.name) || !ranges.MatchString(p.name) && (tokens.MatchString(p.name) || p.reads.any(func(r read) bool {
		return r.how != derived && !r.blurred && !r.isProse() && tokens.MatchString(r.name())
	}))
	return !isToken && p.typed != cty.Number && p.typed != cty.Bool && (len(p.values) == 0 || slices.ContainsFunc(p.values, (*eval.Value).IsString))
}

func isRanges(v *eval.Value) bool {
	text, _ := v.Text()
	return (v.Has(eval.Sampled) || rangeText.MatchString(text)) && !slices.ContainsFunc(v.Items(), func(item *eval.Value) bool { return !isRanges(item) })
}

func isUnreserved(v *eval.Value) bool {
	text, _ := v.Text()
	return unreserved.MatchString(text) && !slices.ContainsFunc(v.Items(), func(item *eval.Value) bool { return !isUnreserved(item) })
}
