package key

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/internal/syntax"
)

var (
	pointers = regexp.MustCompile(`_(name|id|arn|identifier)$`)
	// amenities are what an object stands in, is made from or works with. None keeps its name apart from another's.
	amenities = regexp.MustCompile(`(^|_)(subnet|subnetwork|placement|availability|snapshot|source|template|image|kms|certificate)(_|$)|(^|_)key(_name|_id|_arn)?$|role_arn$`)
	// facets are the things of which a parent has only one.
	facets       = regexp.MustCompile(`(^|_)(policy|configuration|config|settings?|options|versioning|acl|logging|notification|controls|encryption|protection)(_v\d)?$`)
	recordValues = regexp.MustCompile(`^(content|value|r?data|target|answer|(ip_)?address)$`)
)

// refers reports whether the read's argument points to another object.
func (r read) refers() bool {
	name := strings.ToLower(r.name())
	return !r.doubtful && !r.block.IsMeta(r.argument[0]) && !r.namesObject() && !isCommon(name) && (pointers.MatchString(name) || r.refersToKin())
}

// surelyRefers leaves out a name that may be the object's own, as a certificate's domain_name is.
func (r read) surelyRefers() bool {
	return r.refers() && (computed.MatchString(r.name()) || r.refersToKin() || amenities.MatchString(r.name()))
}

func (r read) refersToKin() bool {
	return provider.Kin(r.block.Addr.Type, pointers.ReplaceAllString(r.name(), ""))
}

// isParent reports whether the read says what its object lives in. What a provider can fill in is no parent.
func (r read) isParent() bool {
	return r.replaces() && (provider.Locates(r.block.Addr.Type, r.path()) ||
		r.refers() && !r.computed && !amenities.MatchString(r.name()) && !placements.MatchString(r.name()))
}

// isParentOf reports whether a part gives the parent of an object to which another gives the name.
func (p part) isParentOf(name part) bool {
	return (!p.missing && !p.null || p.fallback != nil) && p.reads.any(func(r read) bool {
		return r.isParent() && name.reads.any(func(n read) bool { return n.block == r.block && n.namesObject() && !n.isProse() })
	})
}

// onlyPlace reports whether some parts say no more than where an object is and what it is like, so that the next
// item may well have the same. Two parents are a join, and an item that has nothing else stands for its parent.
func (all *items) onlyPlace(parts, leaves []part) bool {
	thing := subject(all.first())
	if links.MatchString(thing) || links.MatchString(all.source.Noun) || facets.MatchString(thing) {
		return false
	}
	for _, p := range parts {
		own := p.reads.where(func(r read) bool { return r.identifies() && r.block == all.first() })
		if tellsApart(p) && (p.base != all.root || len(own) == 0 || own.any(func(r read) bool { return !r.surelyRefers() })) {
			return false
		}
	}
	hasMore := len(parts) > 1 || slices.ContainsFunc(leaves, func(p part) bool {
		return !p.identifies() && p.reads.any(func(r read) bool { return r.block == all.first() && !r.isProse() })
	})
	return hasMore && slices.ContainsFunc(parts, tellsApart) && !all.joinsParents(parts)
}

// joinsParents counts the parents that the items give, and those that the block gives to all.
// A name that all have counts too, since it is in each parent only once.
func (all *items) joinsParents(parts []part) bool {
	block, parents := all.first(), map[string]bool{}
	for _, p := range parts {
		for _, r := range p.reads.where(read.isParent) {
			parents[r.name()] = true
		}
	}
	for name := range block.Body.Attributes {
		known := all.Module.Providers.Attribute(block.Addr.Mode, block.Addr.Type, name)
		r := read{block: block, argument: []string{name}, effect: known.Effect, computed: known.Computed}
		fixed := !all.reads.any(func(other read) bool { return other.block == block && other.argument[0] == name })
		if fixed && (r.isParent() && r.refersToKin() || r.replaces() && r.namesObject()) {
			parents[name] = true
		}
	}
	return len(parents) > 1
}

// isRecordValue reports whether the read gives a DNS record its one value. Such records, unlike sets, share name and type.
func (r read) isRecordValue() bool {
	if lastWord(r.block.Addr.Type) != "record" || len(r.argument) > 1 || len(r.at) > 0 || !recordValues.MatchString(r.name()) {
		return false
	}
	kind := r.block.Addr.Type
	if attribute := r.block.Body.Attributes["type"]; attribute != nil {
		kind, _ = syntax.String(attribute.Expr)
	}
	return !strings.Contains(strings.ToLower(kind), "cname")
}

// sharesRecordName reports whether only a value that may change in place tells the records of one name apart.
func sharesRecordName(leaves []part) bool {
	return slices.ContainsFunc(leaves, func(p part) bool {
		return p.reads.any(func(r read) bool { return r.isRecordValue() && !r.replaces() })
	})
}
