package key

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

var (
	// names are the fields that name an item, whatever it is.
	names = []string{"_key", "key", "name", "id", "slug", "login", "username", "user_name", "email", "hostname", "fqdn", "alias", "identifier"}
	// A field such as rule_number or bucket_name names the item if it starts with what the item is.
	nameSuffixes = []string{"_name", "name", "_key", "_id", "_number", "_no", ""}
	// links join two things, so that neither one names them.
	links       = regexp.MustCompile(`association|attachment|binding|member|grant|assignment|permission|access|link|peering`)
	recordTypes = []string{"A", "AAAA", "CAA", "CNAME", "MX", "NS", "PTR", "SRV", "TXT"}
)

// fieldNames lists the fields of the values. A made-up item has those that the blocks read.
func (all *items) fieldNames(values []*eval.Value, path string) []string {
	var found []string
	if path == "" {
		found = all.reads.fields()
	}
	for _, v := range values {
		if v.Has(eval.Sampled) {
			continue
		}
		for _, name := range v.Keys() {
			if !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	if values[0].Kind() == eval.Whole && len(found) == 0 {
		return []string{"name"}
	}
	return found
}

// naming lists the ways in which a field names the values, best first.
func (all *items) naming(values []*eval.Value, path string) [][]part {
	present := all.fieldNames(values, path)
	var found [][]part
	for _, wanted := range all.wantedNames(path) {
		at := slices.IndexFunc(present, func(name string) bool { return strings.EqualFold(name, wanted) })
		if at < 0 || path == "" && (all.isInherited(present[at]) || all.presumedComputed(present[at])) {
			continue
		}
		p := field(values, path, present[at])
		if !p.scalar() || !p.usable() || slices.ContainsFunc(p.values, isSwitch) || all.isSecret(p.path) {
			continue
		}
		if defaulted := all.optional(p, values, present[at]); path == "" && defaulted.fallback != "" {
			// What an item may lack names it only if it is plainly a name.
			if !slices.Contains(names, wanted) && !strings.HasSuffix(wanted, "name") {
				continue
			}
			if defaulted.scalar() {
				p = defaulted
			}
		}
		// One DNS name can have a record of each type.
		if kind := field(values, path, "type"); slices.Contains(present, "type") && all.areRecords(kind) {
			found = append(found, []part{p, kind})
			continue
		}
		found = append(found, append(all.scopesOf(p, values, path), p))
	}
	return found
}

// scopes are the fields within which a name is unique, and outside which it can recur.
var scopes = []string{"namespace", "database", "schema", "zone_name", "domain", "bucket", "repository"}

func (all *items) scopesOf(name part, values []*eval.Value, path string) []part {
	var parts []part
	for _, scope := range all.reads.fields() {
		p := field(values, path, scope)
		qualifies := slices.Contains(scopes, scope) || p.path != name.path && !mutable.MatchString(scope) && !all.isSecret(p.path) && all.reads.spelledTogether(name.path, p.path)
		if path == "" && qualifies && strings.HasSuffix(name.path, "name") && slices.ContainsFunc(all.reads.of(p.path), read.identifies) && p.scalar() && p.usable() {
			parts = append(parts, all.optional(p, values, scope))
		}
	}
	return parts
}

func (all *items) areRecords(kind part) bool {
	blockType := all.Members[0].Block.Addr.Type
	return kind.scalar() && (strings.Contains(blockType, "record") || kind.all(func(v *eval.Value) bool {
		text, _ := v.Text()
		return slices.Contains(recordTypes, text)
	}))
}

func (all *items) wantedNames(path string) []string {
	stems := []string{all.source.Noun[strings.LastIndex(all.source.Noun, "_")+1:], all.source.Variable, all.source.Noun}
	if path != "" {
		stems = []string{path[strings.LastIndex(path, ".")+1:]}
	}
	block := all.Family.Members[0].Block.Addr
	words := strings.Split(block.Type, "_")
	if path == "" && len(words) > 1 && block.Type != "terraform_data" && block.Type != "null_resource" {
		stems = append(stems, words[len(words)-1])
	}
	wanted := slices.Clone(names)
	for _, suffix := range nameSuffixes {
		for _, stem := range stems {
			if path != "" || !links.MatchString(block.Type) && !links.MatchString(stem) {
				wanted = append(wanted, stem+suffix)
			}
		}
	}
	// A name that feeds the object's identity comes before one that it only displays.
	rank := func(name string) int {
		switch identifies := slices.ContainsFunc(all.reads.of(syntax.Field(name)), read.identifies); {
		case name == "_key" || identifies && name == "name":
			return 0
		case identifies && slices.Contains(names, name) && path == "":
			return 1
		case name == "name":
			return 2
		}
		return 3
	}
	slices.SortStableFunc(wanted, func(a, b string) int { return rank(a) - rank(b) })
	return wanted
}
