package key

import (
	"cmp"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/provider"
	"github.com/tfmod/tfmod/transform/internal/shape"
)

// candidate is a key that has not been checked yet.
type candidate struct {
	parts  []part
	reason string
}

// candidates lists the keys worth trying, best first, or says why there is none.
func (all *items) candidates() ([]candidate, *finding.Reason) {
	item := all.item()
	switch {
	case len(item.values) == 0:
		return nil, all.reason(finding.CodeNoKey, "run tfmod with variables that give it instances",
			"it has no instances with any input that tfmod could make up, so nothing shows what its items are")
	case all.repeatsItems() && len(item.steps()) == 0:
		return nil, all.reason(finding.CodeDuplicateKeys, "build objects in the inner loop that hold its variable too",
			"the loops that build its list repeat each item, so some inputs give duplicate keys")
	case all.source.Combined || all.isProduct():
		return all.combination(item)
	}
	found, objection := all.identify(item)
	if parts := all.byConstruction(item); len(parts) > 0 {
		found = slices.Insert(found, 0, candidate{parts, "unique by construction, from the loops that build the list"})
	}
	return found, objection
}

// combination needs what identifies each factor.
func (all *items) combination(item part) ([]candidate, *finding.Reason) {
	factors := item.steps()
	slices.SortFunc(factors, func(a, b step) int { return cmp.Or(a.index-b.index, all.fieldIndex(a)-all.fieldIndex(b)) })
	var parts []part
	for _, factor := range factors {
		found, objection := all.identify(all.child(item, factor))
		if len(found) == 0 {
			return nil, objection
		}
		parts = append(parts, found[0].parts...)
	}
	return []candidate{{parts, "the members of each combination identify it"}}, nil
}

func (all *items) fieldIndex(s step) int {
	return slices.IndexFunc(all.source.Fields, func(field shape.Field) bool { return field.Name == s.field })
}

// identify lists what can stand for a part in a key.
func (all *items) identify(p part) ([]candidate, *finding.Reason) {
	if len(p.steps()) == 0 {
		if objection := cmp.Or(all.objection(p), all.namesItself(p)); objection != nil {
			return nil, objection
		}
		return []candidate{{[]part{p}, "each item is a single value, which names it"}}, nil
	}
	if p.steps()[0].parser != "" && all.isSecret(p) {
		return nil, all.sensitive(all.text(p))
	}
	leaves := all.leaves(p)
	identifying, others := all.names(p, leaves)
	identity, objection := all.identity(leaves)
	if sharesRecordName(leaves) {
		isRecordName := func(name []part) bool { return slices.ContainsFunc(name, part.namesObject) }
		identifying, others = slices.DeleteFunc(identifying, isRecordName), slices.DeleteFunc(others, isRecordName)
		identity, objection = nil, all.noKey("records may share a name and a type, and their value may change in place: as a key, it would turn that update into a destroy")
	} else if len(identity) > 0 && len(p.path) == 0 && p.base == all.root && all.onlyPlace(identity[0].parts, leaves) {
		identity, objection = nil, all.noKey("its items have no name, and say only where an object is and what it is like: the next item may say the same")
	}
	var first, last []candidate
	for i, name := range slices.Concat(identifying, others) {
		c := candidate{name, "it names the item"}
		weak := i >= len(identifying)
		if weak && len(p.reads) > 0 && !slices.ContainsFunc(name, func(p part) bool { return len(p.reads) > 0 }) {
			c.reason += "; no argument reads it, so state cannot confirm it"
		}
		switch nested := len(p.path) > 0; {
		case !nested && all.joins(name) && slices.ContainsFunc(leaves, part.identifies):
			if weak {
				last = append(last, c)
			}
		case weak && len(identity) > 0 && len(identity[0].parts) == 1 && slices.ContainsFunc(name, p.holdsDoubtfulName):
			last = append(last, c)
		case weak && !nested && len(all.source.Fields) > 0:
			last = append(last, c)
		default:
			first = append(first, c)
		}
	}
	return slices.Concat(first, identity, last), objection
}

// maxParts is enough for a firewall rule.
const maxParts = 8

// identity is every leaf that reaches a replacing argument: without one of them, two legal items could have one key.
func (all *items) identity(leaves []part) ([]candidate, *finding.Reason) {
	var parts, shared []part
	for _, p := range leaves {
		if !p.identifies() || p.isSetting() || all.isSecret(p) {
			continue
		}
		if all.isShared(p) || all.furnishes(p) {
			if all.objection(p) == nil {
				shared = append(shared, p)
			}
			continue
		}
		stands := []part{p}
		if parent, ok := all.parent(p); ok {
			found, objection := all.identify(parent)
			if len(found) == 0 {
				return nil, objection
			}
			stands = found[0].parts
		} else if p.isPositional() && !p.reads.any(func(r read) bool { return r.indexes != nil }) {
			continue // A number, which pins can hold.
		} else if objection := all.objection(p); objection != nil {
			return nil, objection
		}
		if p.numbered && all.nameRank(all.item(), p) >= 0 {
			return nil, all.noKey("an item without %s is named by its position", all.text(p))
		}
		parts = append(parts, stands...)
	}
	// Several such settings together are often all that there is to an object, unless it has a number for a name.
	if !slices.ContainsFunc(parts, tellsApart) && (len(parts) < 2 || all.areNumbered()) {
		if slices.ContainsFunc(leaves, func(p part) bool { return p.identifies() && all.isSecret(p) }) {
			return nil, all.sensitive("")
		}
		return nil, all.noKey("its items have no name, and no field that identifies an object: with a setting in the key, changing it would destroy the object")
	}
	if slices.ContainsFunc(parts, func(p part) bool {
		return (p.missing || p.null) && p.reads.any(func(r read) bool { return r.name() == "name_prefix" })
	}) {
		return nil, all.noKey("its items may leave their name to the provider, so two of them may be alike in every field")
	}
	if len(parts) > maxParts {
		return nil, all.noKey("its items have no name, and it takes %d fields to tell them apart, which no one could read as a key", len(parts))
	}
	const reason = "no one field names the item; these are the fields that identify the object"
	return []candidate{{parts, reason}, {slices.Concat(parts, shared), reason}}, nil
}

// tellsApart reports whether a part is more than a setting that happens to replace its object, such as an image.
func tellsApart(p part) bool { return !p.onlyDescribes() && !p.all((*eval.Value).IsBool) }

// furnishes reports whether a part comes from a list of settings beside the one that counts, such as one of images.
func (all *items) furnishes(p part) bool {
	return len(p.path) == 1 && all.fieldIndex(p.path[0]) > 0 && p.onlyDescribes() && lastWord(p.name) != "protocol" && !all.isRecordType(p)
}

// areNumbered reports whether the objects have their number for a name.
func (all *items) areNumbered() bool {
	return all.reads.of(theNumber).any(func(r read) bool {
		return r.identifies() && (r.namesObject() || r.how == spelled && r.template != nil)
	})
}

// isShared reports whether a part comes from a list that the items only pick from, such as one of zones.
func (all *items) isShared(p part) bool {
	if len(p.path) == 0 || all.source.Combined {
		return false
	}
	at := all.fieldIndex(p.path[0])
	return at > 0 && (all.source.Fields[at].Shared || placements.MatchString(p.name))
}

// namesItself says why a single value is not its own name, or returns nil.
func (all *items) namesItself(p part) *finding.Reason {
	switch {
	case len(p.reads) == 0 && len(p.path) > 0 && len(all.source.Fields) == 0, p.base != all.root, all.isCounter(p):
		return nil
	case p.reads.any(func(r read) bool { return r.numbered && r.identifies() }):
		return all.noKey("an empty item is named by its position, and there may be several")
	case p.onlyDescribes() && p.identifies() && all.areNumbered():
		return all.noKey("its objects are named by their number, and its items are settings that several of them may share")
	case p.identifies() && all.numberedApart(p) == nil:
		return nil
	case p.identifies():
		return all.noKey("its items are no names, and %s is named by its number: another %s would destroy it too", all.numberedApart(p).Addr, p.name)
	case all.reads.of(theNumber).any(func(r read) bool { return r.how != derived && (r.identifies() || r.namesObject()) }) && !p.reads.any(read.namesObject),
		all.reads.of(theNumber).any(func(r read) bool { return r.how != derived && r.identifies() && r.namesObject() }):
		return all.noKey("its objects are named by their number, and the item changes in place: as a key, it would turn that update into a destroy")
	case p.namesObject() || slices.Contains(names, lastWord(p.name)) && !p.reads.any(read.isProse):
		return nil
	case all.reads.of(anotherList).any(read.identifies):
		return all.noKey("another list says what each object is, and the item changes in place: as a key, it would turn that update into a destroy")
	case p.isSetting() || len(p.reads) > 0 && !p.reads.any(func(r read) bool { return !r.isProse() }) && settingNamed(p.name):
		return all.noKey("its items are settings that change in place: as keys, they would turn that update into a destroy")
	}
	return nil
}

// isCounter reports whether a part is a factor that is a plain number.
func (all *items) isCounter(p part) bool {
	if len(p.path) != 1 || all.fieldIndex(p.path[0]) < 0 {
		return false
	}
	field := all.source.Fields[all.fieldIndex(p.path[0])]
	return field.Limit != nil && field.Written == nil
}

// numberedApart is a block whose objects a number names, and that a change of the part does not replace today; or nil.
// An address that replaces a host is no key for that host's numbered disk.
func (all *items) numberedApart(p part) *config.Block {
	if all.nameRank(all.item(), p) >= 0 || slices.Contains(names, lastWord(p.name)) || all.source.Limit == nil && !addresses.MatchString(p.name) && !p.isSetting() {
		return nil
	}
	for _, number := range all.reads.of(theNumber) {
		if number.how != derived && (number.identifies() || number.namesObject()) &&
			!p.reads.any(func(r read) bool { return r.block == number.block && r.effect != provider.InPlace }) {
			return number.block
		}
	}
	return nil
}
