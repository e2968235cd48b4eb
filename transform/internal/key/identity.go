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
	`size|gb|iops|throughput|capacity|count|replicas|cpu|memory|sku|tier|instance_type|machine_type|ami|image|ttl|timeout|interval|delay|period|retention|days|seconds|` +
	`weight|threshold|enabled?|disabled?|active|permission|value|values|records|content|body|policy_document)$`)

// positional matches a field that holds a position in some other list.
var positional = regexp.MustCompile(`(^|[._])(index|idx|position)$`)

// endpoints matches the lists that tell one rule from another. Any other list, such as one of members, is edited in place.
var endpoints = regexp.MustCompile(`cidr|address|prefix|range|port|source|destination|(^|_)ips?$`)

var (
	settings = regexp.MustCompile(`policy$|cert|^action_type$|^default_`)
	locators = regexp.MustCompile(`(^|_)(protocol|rule|peer|self|type|zone|region|location|path|host|name|role|member|principal|group|direction|namespace|project|id|arn)s?$`)
)

// isSetting guesses, for want of a provider's schema, that a field is edited in place.
func isSetting(name string, p part, rs reads) bool {
	if slices.ContainsFunc(rs, func(r read) bool { return r.top == "triggers_replace" || r.top == "triggers" || r.top == "keepers" }) {
		return false
	}
	return settings.MatchString(name) || p.fallback != "" && !endpoints.MatchString(name) && !locators.MatchString(name)
}

// maxParts is where a key stops growing by fields that no item has today.
const maxParts = 6

// identity lists sets of fields that make up the object's identity, the smaller first.
func (all *items) identity(some []*eval.Value) [][]part {
	fields := all.reads.fields()
	if len(fields) == 0 || len(all.reads.of("")) > 0 {
		fields = all.fieldNames(some, "")
	}
	var sure, doubtful, nested []part
	unknown := false
	for _, name := range fields {
		p := all.optional(field(some, "", name), some, name)
		reads := all.reads.of(p.path)
		identifies := len(reads) == 0 || slices.ContainsFunc(reads, read.identifies)
		switch {
		case mutable.MatchString(name) && (name != "value" || !p.all((*eval.Value).IsMapping)) || all.isSecret(p.path):
		case identifies && !p.all(func(v *eval.Value) bool { return !v.Holds(eval.Secret) && !looksSecret(v) }):
			// What identifies the object, such as a URL with a token, cannot be in the key; the rest are settings.
			return nil
		case identifies && len(all.parent(p, reads)) > 0:
			sure = append(sure, all.parent(p, reads)...)
		case identifies && p.all((*eval.Value).IsMapping):
			nested = append(nested, all.within(p)...)
		case !p.usable() || all.presumedComputed(name):
			unknown = true
		case !p.all(plain), !p.all(isSingle) && (!identifies || !endpoints.MatchString(name)):
		case !identifies || isSetting(name, p, reads) || positional.MatchString(name) || slices.ContainsFunc(p.values, isSwitch):
			doubtful = append(doubtful, p)
		default:
			sure = append(sure, p)
		}
	}
	if len(sure) == 0 {
		sure, nested = nested, nil
	}
	doubtful = append(doubtful, nested...)
	unset := func(p part) bool {
		return p.base == "" && strings.Count(p.path, ".") == 1 && field(some, "", strings.TrimPrefix(p.path, ".")).all(func(v *eval.Value) bool { return v.Kind() == eval.Null })
	}
	if len(sure) > maxParts {
		sure = slices.DeleteFunc(sure, unset)
	}
	if len(sure) > 0 && !slices.ContainsFunc(sure, func(p part) bool { return !unset(p) }) {
		if !slices.ContainsFunc(doubtful, func(p part) bool { return !unset(p) }) {
			return nil
		}
		sure, doubtful = slices.Concat(doubtful, sure), nil
	}
	// Lists and optional fields only add to an identity. Beside a field that is unknown, they are settings.
	required := slices.ContainsFunc(sure, func(p part) bool { return p.scalar() && p.fallback == "" })
	switch {
	case unknown && !required, len(sure) > 0 && !slices.ContainsFunc(sure, func(p part) bool { return p.all(isSingle) }):
		return nil
	case len(sure) == 0:
		return lastResort(doubtful, some)
	case len(doubtful) == 0:
		return [][]part{sure}
	}
	return [][]part{sure, slices.Concat(sure, doubtful)}
}

// lastResort keys by the single values that every item has, and by positions in other lists only if need be.
func lastResort(doubtful []part, some []*eval.Value) [][]part {
	doubtful = slices.DeleteFunc(doubtful, func(p part) bool {
		return slices.ContainsFunc(p.values[:min(len(some), len(p.values))], func(v *eval.Value) bool { return v.Kind() != eval.Primitive || isSwitch(v) })
	})
	stable := slices.DeleteFunc(slices.Clone(doubtful), func(p part) bool { return positional.MatchString(p.path) })
	return slices.DeleteFunc([][]part{stable, doubtful}, func(parts []part) bool { return len(parts) == 0 })
}

// within lists what identifies an object that the item holds in a field.
func (all *items) within(outer part) []part {
	if named := all.naming(outer.values, outer.path); len(named) > 0 {
		return named[0]
	}
	var parts []part
	for _, name := range all.fieldNames(outer.values, outer.path) {
		p := field(outer.values, outer.path, name)
		if p.scalar() && p.usable() && p.all(plain) && !mutable.MatchString(name) && !all.isSecret(p.path) && !slices.ContainsFunc(p.values, isSwitch) {
			parts = append(parts, p)
		}
	}
	return parts
}

// parent names the item of another list that a field holds the position of. It is nil for any other field.
func (all *items) parent(position part, rs reads) []part {
	at := slices.IndexFunc(rs, func(r read) bool { return r.indexes != nil })
	if at < 0 || position.fallback != "" {
		return nil
	}
	list := all.batches[0].place.Scope.Eval(rs[at].indexes)
	if list.Len() == 0 || !list.IsSequence() {
		return nil
	}
	const marker = ".parent"
	parts := all.identify(newPart(marker, list.Items()))
	for i, p := range parts {
		if !p.usable() {
			return nil
		}
		parts[i].base, parts[i].path = all.Module.Text(rs[at].indexes)+"["+position.text()+"]", strings.TrimPrefix(p.path, marker)
	}
	return parts
}

func isSwitch(v *eval.Value) bool {
	_, ok := v.Truth()
	text, _ := v.Text()
	return ok && text != "0" && text != "1"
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

// optional gives a field that an item may lack the fallback that the blocks give it.
func (all *items) optional(p part, some []*eval.Value, name string) part {
	element := all.source.ElementType(all.Module)
	for _, r := range all.reads.of(p.path) {
		switch {
		case r.fallback == "" || element.IsObjectType():
		case p.fallback == "" || p.fallback == r.fallback:
			p.fallback = r.fallback
		default:
			p.fallback = noValue
		}
	}
	declared := element.IsObjectType() && element.HasAttribute(name) && element.AttributeOptional(name) && all.guessed()
	if p.fallback == "" && (declared || slices.ContainsFunc(some, func(item *eval.Value) bool { return item.Attr(name).Failed() })) {
		p.fallback = noValue
	}
	if p.fallback == "" {
		return p
	}
	p.values = slices.Clone(p.values)
	snippet, _ := syntax.Parse(p.fallback)
	standIn := all.Places[0].Scope.Eval(snippet.Expr)
	for i, item := range some {
		if item.Attr(name).Failed() {
			p.values[i] = standIn
		}
	}
	p.values = append(p.values, standIn)
	return p
}
