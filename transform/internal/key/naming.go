package key

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// A provider says what replaces an object, but not what is unique among objects. For that there are only words.
var (
	// names say that something names its object, whatever that is. The better ones come first.
	names = []string{"_key", "key", "name", "id", "slug", "login", "username", "user_name", "hostname", "fqdn", "alias", "identifier", "device_name"}
	// scopes are that within which a name is unique, and outside which it can recur.
	scopes = regexp.MustCompile(`^((namespace|kind|set_identifier|direction|egress|database|schema|domain|bucket|repository|project|region|network|vpc|cluster|resource_group|parent|host|env|environment|stage)(_name|_id)?|zone_(name|id))$`)
	// links join two things, so that the name of neither is enough.
	links      = regexp.MustCompile(`association|attachment|binding|member|grant|assignment|permission|access|link|peering`)
	placements = regexp.MustCompile(`(^|_)(zone|az|region|location)$`)
	zones      = regexp.MustCompile(`(^|_)(zone|az)$`)
	// parties are given something, and grants are what they are given.
	parties = regexp.MustCompile(`^(member|principal|user|username|user_name|login)$`)
	grants  = regexp.MustCompile(`(^|_)(role|group|team|permission)$`)
	// kinds are the things whose type is a part of what they are.
	kinds        = regexp.MustCompile(`rule|record|acl|policy|permission|binding|member`)
	captions     = regexp.MustCompile(`^(display_name|full_name|title|description|comment)$`)
	destinations = regexp.MustCompile(`dest|cidr|address_prefix|table|router|network|name`)
	ranges       = regexp.MustCompile(`cidr|address_prefix|range`)
	addresses    = regexp.MustCompile(`(^|_)(ip|address|mac)$`)
	documents    = regexp.MustCompile(`(^|_)(json|yaml|document|content|body|script|manifest|pem|public_key)s?$`)
	references   = regexp.MustCompile(`(^|_)(name|id|key|arn|path)$`)
	computed     = regexp.MustCompile(`(^|_)(id|arn|self_link)s?$`)

	// documentText is JSON, or has more than a stray line break: several, or one and the marks of some syntax.
	documentText = regexp.MustCompile(`(?s)\n.*[\n:=<{#;]|[:=<{#;].*\n|^(ssh|ecdsa)-\S+ AAAA|^\s*(\{\s*"|\[\s*[{"])`)
	opaqueText   = regexp.MustCompile(`[A-Za-z0-9+=]{24,}`)
	recordTypes  = []string{"A", "AAAA", "CAA", "CNAME", "MX", "NS", "PTR", "SRV", "TXT"}
)

// subject says what a block's objects are: its type, or its name where the type says nothing.
func subject(block *config.Block) string {
	if t := block.Addr.Type; t != "" && t != "terraform_data" && t != "null_resource" {
		return t
	}
	return block.Addr.Name
}

func lastWord(name string) string { return name[strings.LastIndexAny(name, "_-")+1:] }

// isNameOf reports whether a word is the name of a thing, as bucket, bucket_name and rule_number are.
func isNameOf(word, thing string) bool {
	rest, ok := strings.CutPrefix(strings.ToLower(word), lastWord(thing))
	return ok && thing != "" && !settingNamed(word) && !links.MatchString(thing) && slices.Contains([]string{"", "_name", "name", "_key", "_id", "_number", "_no"}, rest)
}

func isNaming(block *config.Block, argument string) bool {
	argument = strings.ToLower(argument)
	return slices.Contains(names, argument) && (!links.MatchString(subject(block)) || argument == "device_name") || isNameOf(argument, subject(block))
}

// namesObject reports whether the read gives its object a name, or a subnet its range, which no other in its network can have.
func (r read) namesObject() bool {
	nested := len(r.argument) > 1 && !slices.Contains([]string{"metadata", "tags", "triggers", "triggers_replace", "input", "keepers"}, r.argument[len(r.argument)-2])
	if r.how == derived || nested || r.block.IsMeta(r.argument[0]) {
		return false
	}
	return isNaming(r.block, r.name()) || r.how == exact && strings.HasSuffix(subject(r.block), "subnet") && ranges.MatchString(r.name())
}

func (p part) holdsDirectly(inner part) bool {
	return inner.path.depth() <= p.path.depth()+1 || inner.path[len(inner.path)-2].field == "metadata"
}

// holdsDoubtfulName reports whether a name that changes in place may be a caption, or the name of something else.
func (p part) holdsDoubtfulName(name part) bool {
	return !name.identifies() && (!p.holdsDirectly(name) ||
		len(name.reads) > 0 && !name.reads.any(func(r read) bool { return !captions.MatchString(r.name()) }))
}

// pointsElsewhere reports whether a part only serves to refer to another object, in an argument that changes in place.
func (p part) pointsElsewhere() bool {
	return len(p.reads) > 0 && !p.reads.any(func(r read) bool {
		return r.identifies() || r.namesObject() || r.isProse() || !computed.MatchString(r.name())
	})
}

// effectByRole guesses for an argument that neither the table nor its name alone explains.
func effectByRole(block *config.Block, argument string) provider.Effect {
	switch thing := subject(block); {
	case lastWord(thing) == "route" && !destinations.MatchString(argument):
		return provider.InPlace // A table has one route for a destination, whatever its target is.
	case argument == "type" && kinds.MatchString(thing), lastWord(argument) == "protocol":
		return provider.Unknown
	case isCommon(argument):
		return provider.InPlace
	}
	return provider.Unknown
}

// nameRank is lower for a better name of the object that holds the part, and negative if the part is no name.
func (all *items) nameRank(outer, p part) int {
	rank, direct := slices.Index(names, strings.ToLower(p.name)), outer.holdsDirectly(p)
	switch {
	case p.reads.any(func(r read) bool { return r.namesObject() && r.identifies() }) && rank < 0:
		return len(names)
	case direct && rank >= 0, p.namesObject() && rank >= 0:
		return rank
	case p.namesObject():
		return len(names) + 1
	case direct && !p.missing && p.reads.any(func(r read) bool { return r.how != derived }) &&
		(isNameOf(p.name, outer.name) && len(p.path) > 0 && all.fieldIndex(p.path[len(p.path)-1]) < 0 || isNameOf(p.name, subject(all.first()))):
		return len(names) + 1
	}
	return -1
}

// names lists the leaves that are enough to name the object that holds them, each with its scope. Those that identify it come first.
func (all *items) names(outer part, leaves []part) (identifying, others [][]part) {
	found := slices.DeleteFunc(slices.Clone(leaves), func(p part) bool {
		// Where nothing stands in for a name, any number of items may lack it.
		unnamed := (p.missing || p.null) && p.fallback == nil || p.numbered
		return all.nameRank(outer, p) < 0 || unnamed || len(p.values) == 0 || !p.isSingle() || !p.all(func(v *eval.Value) bool { return !v.IsBool() }) ||
			all.objection(p) != nil || all.isInherited(p) || p.pointsElsewhere()
	})
	slices.SortStableFunc(found, func(a, b part) int { return all.nameRank(outer, a) - all.nameRank(outer, b) })
	for _, p := range found {
		if scoped := all.scoped(p, leaves); p.identifies() || p.name == "_key" {
			identifying = append(identifying, scoped)
		} else {
			others = append(others, scoped)
		}
	}
	return identifying, others
}

// scoped is a name with the leaves that it is unique within.
func (all *items) scoped(name part, leaves []part) []part {
	own := name.reads.where(read.identifies)
	isParty := own.any(func(r read) bool {
		return (parties.MatchString(name.name) || parties.MatchString(r.name())) && !strings.Contains(subject(r.block), "user")
	})
	var parts, after []part
	for _, p := range leaves {
		// Records share a name on purpose, so these count even where a provider changes them in place.
		ofRecord := len(p.reads) > 0 && (p.name == "set_identifier" || all.isRecordType(p)) || p.reads.any(func(r read) bool { return r.name() == "set_identifier" })
		if slices.Equal(p.path, name.path) || len(p.path) > len(name.path) || !p.isSingle() || !p.identifies() && !ofRecord || all.objection(p) != nil {
			continue
		}
		beside := p.reads.where(func(r read) bool {
			return r.identifies() && (len(own) == 0 || own.any(func(o read) bool { return o.block == r.block }))
		})
		together := len(own) > 0 && !own.any(func(o read) bool {
			return o.template == nil || !beside.any(func(r read) bool { return r.template == o.template })
		})
		switch {
		case ofRecord, beside.any(read.isRecordValue) && len(own) > 0 && beside.any(read.replaces),
			isParty && len(beside) > 0 && (grants.MatchString(p.name) || beside.any(func(r read) bool { return grants.MatchString(r.name()) })):
			after = append(after, p)
		case together, len(beside) > 0 && p.name == "zone" && slices.ContainsFunc(leaves, all.isRecordType),
			len(beside) > 0 && all.isInherited(p), p.isParentOf(name),
			beside.any(func(r read) bool { return scopes.MatchString(r.name()) || r.how == exact && scopes.MatchString(p.name) }):
			parts = append(parts, p)
		}
	}
	return slices.Concat(parts, []part{name}, after)
}

func (all *items) isRecordType(p part) bool {
	isType := func(name string) bool { return lastWord(name) == "type" }
	return p.reads.any(func(r read) bool {
		return strings.Contains(subject(r.block), "record") && (isType(r.name()) || isType(p.name))
	}) ||
		isType(p.name) && len(p.values) > 0 && p.all(func(v *eval.Value) bool { text, _ := v.Text(); return slices.Contains(recordTypes, text) })
}

// joins reports whether a name is only one end of what the objects join, as a user's is in a membership.
func (all *items) joins(name []part) bool {
	named := slices.ContainsFunc(name, func(p part) bool {
		return p.name == "key" || p.name == "_key" || p.reads.any(func(r read) bool {
			return r.namesObject() || r.identifies() && r.how != derived && !links.MatchString(subject(r.block)) && !links.MatchString(all.source.Noun)
		})
	})
	return !named && (links.MatchString(all.source.Noun) || links.MatchString(subject(all.first())))
}

// first is the block that makes what the items stand for. Those after it are its companions.
func (all *items) first() *config.Block {
	at := slices.IndexFunc(all.Family.Members, func(m *shape.Member) bool { return hasObjects(m.Block) })
	return all.Family.Members[max(at, 0)].Block
}
