package key

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/internal/syntax"
)

// mutable matches what is edited in place: a key made of it would turn each such edit into a replacement.
var mutable = regexp.MustCompile(`(?i)(^|_)(desc|description|comment|note|notes|title|display_name|tags?|labels|annotations|metadata|version|revision|` +
	`size|gb|iops|throughput|capacity|count|replicas|cpu|memory|sku|tier|instance_type|machine_type|ami|image|ttl|timeout|interval|retention|days|` +
	`weight|threshold|enabled?|disabled?|active|permission|value|values|records|content|body|policy_document)$`)

// identity lists sets of fields that make up the object's identity, the smaller first.
func (all *items) identity(some []*eval.Value) [][]part {
	fields := all.reads.fields()
	if len(fields) == 0 || len(all.reads.of("")) > 0 {
		fields = all.fieldNames(some, "")
	}
	var sure, doubtful []part
	required := false
	for _, name := range fields {
		p := all.optional(field(some, "", name), some, name)
		reads := all.reads.of(p.path)
		switch {
		case mutable.MatchString(name) || len(reads) > 0 && !slices.ContainsFunc(reads, read.identifies):
			if !mutable.MatchString(name) && p.usable() && !all.isSecret(p.path) {
				doubtful = append(doubtful, p)
			}
		case all.isSecret(p.path):
		case !p.all(func(v *eval.Value) bool { return !v.Holds(eval.Secret) && !looksSecret(v) }):
			// The field that identifies the object, such as a URL with a token, cannot be in the key; the rest are settings.
			return nil
		case !p.usable() || !p.all(plain):
		case p.all(func(v *eval.Value) bool { return v.IsBool() || v.Kind() == eval.Null }):
			doubtful = append(doubtful, p)
		default:
			sure, required = append(sure, p), required || p.scalar() && p.text == Item+p.path
		}
	}
	// Lists and optional fields only add to an identity: alone they are settings.
	unknown := slices.ContainsFunc(fields, func(name string) bool { return !field(some, "", name).usable() })
	if len(sure) > 0 && !required && (unknown || !slices.ContainsFunc(sure, func(p part) bool { return p.all(isSingle) })) {
		return nil
	}
	if len(sure) == 0 {
		doubtful = slices.DeleteFunc(doubtful, func(p part) bool { return !p.scalar() || p.values[0].IsBool() })
		if len(doubtful) == 0 || unknown {
			return nil
		}
		return [][]part{doubtful}
	}
	if len(doubtful) == 0 {
		return [][]part{sure}
	}
	return [][]part{sure, slices.Concat(sure, doubtful)}
}

func isSingle(v *eval.Value) bool { return v.Kind() == eval.Primitive || v.Kind() == eval.Null }

func looksSecret(v *eval.Value) bool {
	text, _ := v.Text()
	return secret.Shaped(text) || slices.ContainsFunc(v.Items(), looksSecret)
}

// plain reports whether a value is short enough for a key.
func plain(v *eval.Value) bool {
	text, _ := v.Text()
	return !v.IsMapping() && len(text) <= 256 && !slices.ContainsFunc(v.Items(), func(item *eval.Value) bool { return !plain(item) })
}

// identifies reports whether the argument that is fed belongs to the object's identity.
func (r read) identifies() bool {
	inPlace := r.block.Addr.Mode == addr.Managed && r.block.Addr.Type == "terraform_data" && r.top == "input"
	return !inPlace && r.top != "lifecycle" && r.top != "provisioner" && !mutable.MatchString(r.top)
}

// optional gives a field that an item may lack the fallback that the block gives it.
func (all *items) optional(p part, some []*eval.Value, name string) part {
	fallback := ""
	reads := all.reads.of(p.path)
	if len(reads) > 0 && !slices.ContainsFunc(reads, func(r read) bool { return r.fallback == "" }) {
		fallback = reads[0].fallback
	} else if slices.ContainsFunc(some, func(item *eval.Value) bool { return item.Attr(name).Failed() }) {
		fallback = "null"
	}
	if fallback == "" {
		return p
	}
	p.text = "try(" + p.text + ", " + fallback + ")"
	p.values = slices.Clone(p.values)
	snippet, _ := syntax.Parse(fallback)
	standIn := all.Places[0].Scope.Eval(snippet.Expr)
	for i, item := range some {
		if item.Attr(name).Failed() {
			p.values[i] = standIn
		}
	}
	p.values = append(p.values, standIn)
	return p
}

var unreserved = regexp.MustCompile(`^[A-Za-z0-9._~-]*$`)

// maxSpelled is the most parts that are written out in a template.
const maxSpelled = 3

// compose joins parts so that different items cannot get one key: "/" appears unescaped only between them, or in the last.
func (all *items) compose(parts []part, reason string) candidate {
	c := candidate{reason: reason}
	texts := make([]string, len(parts))
	scalar := true
	for i, p := range parts {
		c.parts, texts[i], scalar = append(c.parts, p.path), p.text, scalar && !all.mayBeNull(p) && p.all(func(v *eval.Value) bool {
			return v.Kind() == eval.Primitive || v.Kind() == eval.Symbol
		})
	}
	switch {
	case !scalar:
		c.text = "jsonencode([" + strings.Join(texts, ", ") + "])"
	case len(parts) == 1:
		c.text = texts[0]
	case len(parts) > maxSpelled:
		c.text = `join("/", [for part in [` + strings.Join(texts, ", ") + "] : urlencode(part)])"
	default:
		// The part that would be hardest to read when escaped goes last, where it need not be.
		if odd := slices.IndexFunc(parts, func(p part) bool { return !p.all(readable) }); odd >= 0 && parts[len(parts)-1].all(readable) {
			texts = append(slices.Delete(texts, odd, odd+1), parts[odd].text)
		}
		for i := range texts[:len(texts)-1] {
			texts[i] = "urlencode(" + texts[i] + ")"
		}
		c.text = `"${` + strings.Join(texts, "}/${") + `}"`
	}
	return c
}

func readable(v *eval.Value) bool {
	text, _ := v.Text()
	return unreserved.MatchString(text)
}

// mayBeNull reports whether the declared type lets an item leave the field out.
func (all *items) mayBeNull(p part) bool {
	element := all.source.ElementType(all.Module)
	name := strings.TrimPrefix(p.path, ".")
	return len(all.reads.of(p.path)) > 0 && element.IsObjectType() && element.HasAttribute(name) && element.AttributeOptional(name) && all.guessed()
}
