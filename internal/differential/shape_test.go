package differential

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// shape is a collection that drives a family. In its texts, ITEM is an element and INDEX a position.
type shape struct {
	// list is the collection. Without one, count and identity stand alone.
	list, count string
	// identity is what tells two objects apart, and mutable what changes in place; it may be "".
	identity, mutable string
	// nullable is the input, if only the family's own blocks read it, so that a guard can protect it.
	nullable string
	// extra is set if the list holds more than the items. unfiltered is the list before a filter on size.
	extra      bool
	unfiltered string
	// secret and unknown are set if an item holds such a value.
	secret, unknown bool
	// order is set if the collection sorts its items.
	order func(a, b item) int
	// instances lists what each instance stands for. If nil, there is one for each item.
	instances func(data) []string
}

var shapes = map[string]func(*scenario) shape{
	"strings": func(s *scenario) shape {
		ref := s.names("list(string)")
		return shape{list: ref, identity: "ITEM", nullable: ref}
	},
	"tidied strings": func(s *scenario) shape {
		ref := s.names("list(string)")
		return shape{list: fmt.Sprintf(s.pick("compact(%s)", "distinct(%s)", "sort(%s)", "reverse(%s)", `split(",", join(",", concat(%s, ["last"])))`), ref), identity: "ITEM", extra: true}
	},
	"numbers": func(s *scenario) shape {
		ref := s.items("list(number)", func(it item) cty.Value { return number(8000 + it.serial) })
		return shape{list: ref, identity: "ITEM", nullable: ref}
	},
	"set": func(s *scenario) shape {
		return shape{list: fmt.Sprintf(s.pick("tolist(toset(%s))", "sort(%s)"), s.names("set(string)")), identity: "ITEM", order: s.byName}
	},
	"named objects": func(s *scenario) shape {
		ref := s.items(namedObjects, s.named)
		return shape{list: ref, identity: s.pick("ITEM.name", `ITEM["name"]`), mutable: s.pick("ITEM.size", `lookup(ITEM, "size", 1)`), nullable: ref}
	},
	"maps of strings": func(s *scenario) shape {
		ref := s.items("list(map(string))", s.named)
		return shape{list: ref, identity: s.pick(`lookup(ITEM, "name")`, `lookup(ITEM, "name", "")`), mutable: `lookup(ITEM, "size", null)`, nullable: ref}
	},
	"uneven objects": func(s *scenario) shape {
		ref := s.items("any", func(it item) cty.Value {
			if it.serial%2 == 0 && it.size < 99 {
				return cty.ObjectVal(fields{"name": s.nameValue(it)})
			}
			return s.named(it)
		})
		return shape{list: ref, identity: "ITEM.name", mutable: "try(ITEM.size, null)", nullable: ref}
	},
	"nameless objects": func(s *scenario) shape {
		ref := s.items("list(object({ cidr = string, port = number, description = string }))", func(it item) cty.Value {
			return cty.ObjectVal(fields{
				"cidr": cty.StringVal(fmt.Sprintf("10.%d.0.0/16", it.serial%4)), "port": number(440 + it.serial/4),
				"description": cty.StringVal(fmt.Sprintf("rule %d of %d", it.serial, it.size)),
			})
		})
		return shape{list: ref, identity: `"${ITEM.cidr}:${ITEM.port}"`, mutable: "ITEM.description", nullable: ref}
	},
	"filtered": func(s *scenario) shape {
		ref := s.input("items", namedObjects, func(d data) cty.Value {
			return tuple(slices.Insert(slices.Clone(d.items), min(1, len(d.items)), item{serial: len(plainNames) - 1}), s.named)
		})
		return shape{list: s.local("wanted", "[for one in "+ref+" : one if one.size > 0]"), unfiltered: ref, identity: "ITEM.name", mutable: "ITEM.size"}
	},
	"objects with an unknown field": func(s *scenario) shape {
		s.write(`resource "terraform_data" "@network" {}`)
		list := s.local("attached", "[for name in "+s.names("list(string)")+" : { name = name, network = terraform_data.@network.id }]")
		return shape{list: list, identity: "ITEM.name", mutable: "ITEM.network", unknown: true}
	},
	"objects with a secret field": func(s *scenario) shape {
		password := s.variable("password", "string", true, func(data) cty.Value { return cty.StringVal(secretValue) })
		list := s.local("logins", "[for user in "+s.names("list(string)")+" : { login = user, password = "+password+" }]")
		return shape{list: list, identity: "ITEM.login", mutable: "ITEM.password", secret: true}
	},
	"keys of a map": func(s *scenario) shape {
		ref := s.input("items", "map(number)", s.mapping(func(it item) cty.Value { return number(it.size) }))
		if s.chance(2) {
			return shape{list: "keys(" + ref + ")", identity: "ITEM", mutable: ref + "[ITEM]", order: s.byName, nullable: ref}
		}
		return shape{
			count: "length(" + ref + ")", identity: s.element("keys("+ref+")", "INDEX"), mutable: s.element("values("+ref+")", "INDEX"),
			order: s.byName, nullable: ref,
		}
	},
	"values of a map": func(s *scenario) shape {
		ref := s.input("items", "map(object({ name = string, size = number }))", s.mapping(s.named))
		return shape{list: "values(" + ref + ")", identity: "ITEM.name", mutable: "ITEM.size", order: s.byName, nullable: ref}
	},
	"nested": nested,
	"concat": func(s *scenario) shape {
		list := "concat(" + s.names("list(string)") + ", " + s.more() + ")"
		if s.chance(2) {
			list = s.local("all", list)
		}
		return shape{list: list, identity: "ITEM", instances: func(d data) []string { return serials(slices.Concat(d.items, d.more)) }}
	},
	"setproduct": func(s *scenario) shape {
		pairs := "setproduct(" + s.names("list(string)") + ", " + s.more() + ")"
		if s.chance(2) {
			return shape{list: s.local("pairs", pairs), identity: `"${ITEM[0]} is ${ITEM[1]}"`, instances: product}
		}
		list := s.local("pairs", "[for pair in "+pairs+" : { user = pair[0], role = pair[1] }]")
		return shape{list: list, identity: `"${ITEM.user} is ${ITEM.role}"`, instances: product}
	},
	"arithmetic product": func(s *scenario) shape {
		a, b := s.names("list(string)"), s.more()
		identity := fmt.Sprintf(`"${%s} is ${%s}"`, s.element(a, "floor(INDEX / length("+b+"))"), s.element(b, "INDEX % length("+b+")"))
		return shape{count: fmt.Sprintf("length(%s) * length(%s)", a, b), identity: identity, instances: product}
	},
	"number times list": func(s *scenario) shape {
		list, hosts := s.names("list(string)"), s.input("hosts", "number", func(data) cty.Value { return number(2) })
		host, name := "floor(INDEX / length("+list+"))", "INDEX % length("+list+")"
		if s.chance(2) {
			host, name = "INDEX % "+hosts, "floor(INDEX / "+hosts+")"
		}
		identity := fmt.Sprintf(`"${%s} on ${%s}"`, s.element(list, name), s.element(`["north", "south", "west"]`, host))
		return shape{count: fmt.Sprintf("%s * length(%s)", hosts, list), identity: identity, instances: func(d data) []string {
			return product(data{items: d.items, more: []item{{serial: 0}, {serial: 1}}})
		}}
	},
	"longest list": func(s *scenario) shape {
		a := s.names("list(string)")
		b := s.input("spare", "list(string)", func(data) cty.Value { return cty.EmptyTupleVal })
		return shape{count: fmt.Sprintf("max(length(%s), length(%s))", a, b), identity: a + "[INDEX]", mutable: fmt.Sprintf("length(%[1]s) > 0 ? %[1]s[INDEX] : null", b)}
	},
	"prefix": func(s *scenario) shape {
		all := func(d data) []item { return slices.Concat(d.items, d.more) }
		ref := s.input("items", "list(string)", func(d data) cty.Value { return tuple(all(d), s.nameValue) })
		limit := s.input("limit", "number", func(d data) cty.Value { return number(d.limit) })
		prefix := shape{count: limit, identity: ref + "[INDEX]", instances: func(d data) []string { return serials(all(d)[:d.limit]) }}
		if s.chance(2) {
			prefix.count = fmt.Sprintf("min(%s, length(%s))", limit, ref)
		}
		return prefix
	},
}

const secretValue = "correct-horse"

const namedObjects = "list(object({ name = string, size = number }))"

// nested has teams whose members' names repeat from one team to the next.
func nested(s *scenario) shape {
	const teams = 3
	byName := s.chance(2)
	teamType, loop := "list(object({ name = string, members = "+namedObjects+" }))", "for team in %s : [for member in team.members : { team = team.name"
	if byName {
		teamType, loop = "map("+namedObjects+")", "for team, members in %s : [for member in members : { team = team"
	}
	ref := s.input("items", teamType, func(d data) cty.Value {
		var list []cty.Value
		named := fields{}
		for team, name := range [teams]string{"blue", "green", "red"} {
			own := slices.DeleteFunc(slices.Clone(d.items), func(it item) bool { return it.serial%teams != team })
			if len(own) > 0 {
				named[name] = tuple(own, func(it item) cty.Value { return s.named(item{it.serial / teams, it.size}) })
				list = append(list, cty.ObjectVal(fields{"name": cty.StringVal(name), "members": named[name]}))
			}
		}
		if byName {
			return cty.ObjectVal(named)
		}
		return cty.TupleVal(list)
	})
	list := s.local("seats", "flatten(["+fmt.Sprintf(loop, ref)+", user = member.name, size = member.size }]])")
	return shape{
		list: list, identity: `"${ITEM.user} in ${ITEM.team}"`, mutable: "ITEM.size",
		order: func(a, b item) int { return cmp.Compare(a.serial%teams, b.serial%teams) },
	}
}

func (s *scenario) items(typ string, spell func(item) cty.Value) string {
	return s.input("items", typ, func(d data) cty.Value { return tuple(d.items, spell) })
}

func (s *scenario) names(typ string) string { return s.items(typ, s.nameValue) }

func (s *scenario) more() string {
	return s.input("more", "list(string)", func(d data) cty.Value { return tuple(d.more, s.nameValue) })
}

func (s *scenario) mapping(spell func(item) cty.Value) func(data) cty.Value {
	return func(d data) cty.Value {
		values := fields{}
		for _, it := range d.items {
			values[s.name(it)] = spell(it)
		}
		return cty.ObjectVal(values)
	}
}

func (s *scenario) nameValue(it item) cty.Value { return cty.StringVal(s.name(it)) }

func (s *scenario) named(it item) cty.Value {
	return cty.ObjectVal(fields{"name": s.nameValue(it), "size": number(it.size)})
}

func (s *scenario) byName(a, b item) int { return strings.Compare(s.name(a), s.name(b)) }

func (s *scenario) element(list, index string) string {
	return fmt.Sprintf(s.pick("%s[%s]", "element(%s, %s)"), list, index)
}

func serials(items []item) []string {
	names := make([]string, len(items))
	for i, it := range items {
		names[i] = fmt.Sprint(it.serial)
	}
	return names
}

func product(d data) (pairs []string) {
	for _, a := range d.items {
		for _, b := range d.more {
			pairs = append(pairs, fmt.Sprint(a.serial, b.serial))
		}
	}
	return pairs
}

// instancesFor lists what the instances of one member stand for.
func (s *scenario) instancesFor(d data) []string {
	switch {
	case !d.on:
		return nil
	case s.instances != nil:
		return s.instances(d)
	}
	return serials(d.items)
}
