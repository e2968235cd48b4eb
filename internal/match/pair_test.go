package match_test

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/match"
	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/internal/statetree"
)

const variables = `
variable "items" {}
variable "zones" { default = ["z1", "z2", "z3", "z4"] }
variable "env" { default = "dev" }
`

var shorthand = regexp.MustCompile(`(?m)^\s*(\w+): (.*)$`)

// expand turns `name: arguments; …` into a resource over var.items, with ITEM for its item.
func expand(text string) string {
	text = shorthand.ReplaceAllStringFunc(text, func(line string) string {
		parts := shorthand.FindStringSubmatch(line)
		return fmt.Sprintf("resource \"t\" %q {\ncount = length(var.items)\n%s\n}", parts[1], strings.ReplaceAll(parts[2], "; ", "\n"))
	})
	return variables + strings.ReplaceAll(text, "ITEM", "var.items[count.index]")
}

// summary lists for each block the new key of each object: in brackets if no instance claims it, with a question mark if one may.
func summary(result *match.Result) string {
	var groups []string
	for _, group := range result.Groups {
		text := strings.TrimPrefix(group.NewScope.String()+"."+group.Block.Addr.Name, ".") + ":"
		for _, entry := range group.Entries {
			if entry.Paired {
				text += " " + entry.Key.Text()
			} else {
				text += " (" + entry.Key.Text() + ")"
			}
			if entry.Doubtful {
				text += "?"
			}
		}
		groups = append(groups, text)
	}
	return strings.Join(groups, "; ")
}

const (
	abc = `items = ["ann", "bob", "cyd"]`
	bc  = `items = ["bob", "cyd"]`
	cab = `items = ["cyd", "ann", "bob"]`

	sized = `items = [{name = "ann", size = 1, net = "n1"}, {name = "bob", size = 2, net = "n2"}, {name = "cyd", size = 2, net = "n3"}]`

	rule    = `a: from = ITEM.from; to = ITEM.to; protocol = ITEM.protocol; cidr = ITEM.cidr`
	ruleKey = `"${item.protocol}/${item.to}/${item.cidr}"`
	web     = `{from = 80, to = 80, protocol = "tcp", cidr = "n1"}`
	all     = `{from = 0, to = 65535, protocol = "-1", cidr = "n2"}`
	record  = `a: name = ITEM.name; type = ITEM.type; value = ITEM.value`
	apex    = `{name = "", type = "A", value = "v"}`
	www     = `{name = "www.", type = "A", value = "v"}`
	mail    = `{name = "mail", type = "MX", value = "w"}`

	inPlace = "resource \"aws_iam_user\" \"a\" {\ncount = length(var.items)\nname = ITEM\n}\n"
	renamed = "resource \"terraform_data\" \"a\" {\nfor_each = toset(var.items)\ninput = each.key\n}\n"

	teamCall = "module \"m\" {\nsource = \"./m\"\ncount = length(var.items)\nenv = ITEM.name\nitems = ITEM.members\n}\n"
	team     = "resource \"t\" \"team\" { name = \"team-${var.env}\" }\nmember: of = [t.team.id, ITEM]\n"
	teams    = `items = [{name = "web", members = ["kim", "ada"]}, {name = "ops", members = ["bob", "kim"]}]`
)

var withoutLastOfB = []string{`"name":"b","instances":[{"index_key":2`, `"name":"gone","instances":[{"index_key":2`}

// swapIDs exchanges the ids of the first two objects where an argument holds them.
func swapIDs(argument string) []string {
	first, second := argument+`":"i-100000007`, argument+`":"i-200000014`
	return []string{first, second, second, first}
}

type pairing struct {
	about, root, child string
	applied, now, key  string
	drift              []string // Old and new texts of the state.
	fields             []string // Those of the key.
	keyed              string   // The root as it is now, if it has been re-keyed.
	want               string
}

var pairings = []pairing{
	{about: "nothing edited", root: `a: name = ITEM`, applied: abc, now: abc, want: "a: ann bob cyd"},
	{about: "reordered", root: `a: name = ITEM`, applied: abc, now: cab, want: "a: ann bob cyd"},
	{about: "one removed, one new at its position", root: `a: name = "x-${ITEM}"`, applied: abc, now: `items = ["dee", "bob", "cyd"]`, want: "a: (ann) bob cyd"},
	{about: "no items given", root: `a: name = format("%s.example.com", ITEM)`, applied: abc, now: `items = []`, want: "a: (ann) (bob) (cyd)"},
	{about: "a key within another", root: `a: name = ITEM`, applied: `items = ["web-old", "db-old"]`, now: `items = ["web", "db"]`, want: "a: (web-old)? (db-old)?"},
	{about: "keys that differ in case", root: `a: name = ITEM`, applied: `items = ["Ann", "ann"]`, now: `items = ["ann", "Ann"]`, want: "a: Ann ann"},
	{about: "a key inside JSON", root: `a: policy = jsonencode({user = ITEM, v = 1})`, applied: abc, now: bc, drift: []string{`{\"user\"`, `{ \"user\"`}, want: "a: (ann) bob cyd"},
	{about: "a key that names a tag", root: `a: labels = {(ITEM) = "on"}`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a key only in tags", root: `a: tags = merge({Team = "x"}, {Name = ITEM})`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a tag changed by hand", root: `a: tags = {Name = ITEM}`, applied: abc, now: abc, drift: []string{`"bob"`, `"renamed"`}, want: "a: ann bob cyd"},
	{about: "a hash hides the key", root: `a: name = md5(ITEM)`, applied: abc, now: bc, want: "a: () bob cyd"},
	{about: "a removed item at the position", root: `a: name = md5(ITEM)`, applied: abc, now: `items = ["dee", "bob", "cyd"]`, want: "a: () bob cyd"},
	{about: "a secret argument", root: `a: password = ITEM`, applied: abc, now: bc, want: "a: () bob cyd"},
	{about: "a secret's shape", root: `a: url = ITEM`, applied: `items = ["https://u:hunter2@h/x", "bob"]`, now: `items = ["bob"]`, want: "a: () bob"},
	{about: "marked sensitive in state", root: `a: name = ITEM`, applied: abc, now: bc, drift: []string{`"attributes":`, `"sensitive_attributes":[[{"type":"get_attr","value":"name"}]],"attributes":`}, want: "a: () bob cyd"},
	{about: "a provider lowers the case", root: `a: name = ITEM`, applied: `items = ["ann", "bob", "cyd"]`, now: `items = ["Bob", "Cyd"]`, want: "a: () Bob Cyd"},
	{about: "a provider qualifies names", root: `a: name = ITEM`, applied: abc, now: cab, drift: []string{`"name":"ann"`, `"name":"p/x/ann"`, `"name":"bob"`, `"name":"p/x/bob"`, `"name":"cyd"`, `"name":"p/x/cyd"`}, want: "a: ann bob cyd"},
	{about: "a removed item among qualified names", root: `a: name = ITEM`, applied: abc, now: bc, drift: []string{`"name":"ann"`, `"name":"ann.x.io."`, `"name":"bob"`, `"name":"bob.x.io."`, `"name":"cyd"`, `"name":"cyd.x.io."`}, want: "a: () bob cyd"},
	{about: "other text around the key", root: `a: name = "${var.env}-${ITEM}"`, applied: abc + `, env = "prod"`, now: cab, want: "a: ann bob cyd"},
	{about: "a name with its position", root: `a: name = "${ITEM}-${count.index + 1}"`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a hash with its position", root: `a: name = "${md5(ITEM)}-${count.index}"`, applied: abc, now: cab, want: "a: () () ()"},
	{about: "positions do not outvote the item", root: `a: name = ITEM; x = count.index; y = "n-${count.index}"; z = var.zones[count.index]`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a parallel list in one argument", root: `a: all = [ITEM, var.zones[count.index]]`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a parallel list in the name", root: `a: name = "${ITEM}-${var.zones[count.index]}"`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "ignored arguments", root: `a: name = ITEM; lifecycle { ignore_changes = [name] }`, applied: abc, now: cab, want: "a: ann bob cyd"},
	{about: "two objects with one key", root: `a: name = ITEM`, applied: `items = ["bob", "cyd", "cyd"]`, now: bc, want: "a: bob cyd ()"},

	{about: "a dependant by id", root: "b: of = t.a[count.index].id\na: name = ITEM", applied: abc, now: bc, want: "b: (ann) bob cyd; a: (ann) bob cyd"},
	{about: "a parent that never reads its item", root: "a: size = 1\nb: name = ITEM; of = t.a[count.index].id", applied: abc, now: cab, want: "a: ann bob cyd; b: ann bob cyd"},
	{about: "a sibling that reads only positions", root: "a: n = count.index; z = var.zones[count.index]\nb: name = ITEM", applied: abc, now: bc, want: "a: (ann) bob cyd; b: (ann) bob cyd"},
	{about: "a family without evidence", root: "a: size = 1\nb: of = t.a[count.index].id", applied: abc, now: abc, want: "a: ann bob cyd; b: ann bob cyd"},
	{about: "a family without evidence, shortened", root: "a: size = 1", applied: abc, now: bc, want: "a: bob cyd ()"},
	{about: "a provider's own form, and a sibling", root: "a: name = ITEM\nb: id2 = ITEM", applied: abc, now: bc,
		drift: []string{`"name":"ann"`, `"name":"x_ann"`, `"name":"bob"`, `"name":"y_bob"`, `"name":"cyd"`, `"name":"z_cyd"`}, want: "a: (ann) bob cyd; b: (ann) bob cyd"},
	{about: "one argument is stored as a hash", root: `a: name = lower(ITEM); script = "hi ${lower(ITEM)}"`, applied: abc, now: cab, drift: []string{"hi ann", "1f", "hi bob", "2e", "hi cyd", "3d"}, want: "a: ann bob cyd"},
	{about: "a sibling named only in its tags", root: "a: size = 1\nb: tags = {Name = ITEM}", applied: abc, now: bc, want: "a: (ann) bob cyd; b: (ann) bob cyd"},
	{about: "a list made from the items", root: `a: name = [for x in var.items : "x-${x}"][count.index]`, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a parent that is switched off", root: "resource \"t\" \"net\" { count = length(var.items) > 0 ? 1 : 0 }\na: of = [t.net[0].id, ITEM]", applied: abc, now: `items = []`, want: "a: (ann) (bob) (cyd)"},
	{about: "a parent with real keys", root: "resource \"t\" \"p\" { for_each = toset(var.items) }\na: of = t.p[ITEM].id", applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "a removed item's dependant", root: "a: size = 1\nb: name = md5(ITEM)", applied: abc, now: `items = ["dee", "bob", "cyd"]`, want: "a: () bob cyd; b: () bob cyd"},
	{about: "the parent keeps its count", root: "a: name = ITEM # tfmod:ignore\nb: of = t.a[count.index].id", applied: abc, now: cab, want: "b: ann bob cyd"},
	{about: "lists edited side by side", root: `a: zone = var.zones[count.index]`, applied: abc, now: cab + `, zones = ["z3", "z1", "z2"]`, want: "a: ann bob cyd"},

	{about: "other fields edited", root: `a: name = ITEM.name; size = ITEM.size; net = ITEM.net`, key: "item.name", applied: sized,
		now: `items = [{name = "bob", size = 1, net = "n1"}, {name = "ann", size = 2, net = "n2"}]`, want: "a: ann bob (cyd)"},
	{about: "a removed item with the same fields", root: `a: name = ITEM.name; size = ITEM.size; net = ITEM.net`, key: "item.name", applied: sized,
		now: `items = [{name = "dee", size = 1, net = "n1"}]`, want: "a: (ann)? (bob) (cyd)"},
	{about: "another field repeats the keys", root: `a: name = ITEM.name; text = ITEM.text`, key: "item.name",
		applied: `items = [{name = "ann", text = "for ann"}, {name = "bob", text = "bob or dee"}, {name = "cyd", text = "for cyd"}]`,
		now:     `items = [{name = "ann", text = "for ann"}, {name = "dee", text = "bob or dee"}, {name = "cyd", text = "for cyd"}]`, want: "a: ann (bob) cyd"},
	{about: "the key is not an argument", root: `a: size = ITEM.size; net = ITEM.net`, key: "item.name", applied: sized,
		now: `items = [{name = "cyd", size = 2, net = "n3"}, {name = "bob", size = 2, net = "n2"}]`, want: "a: () bob cyd"},
	{about: "a shared value does not outvote the family", root: "a: size = ITEM.size\nb: name = ITEM.name", key: "item.name", applied: sized,
		now: `items = [{name = "bob", size = 1}]`, want: "a: (ann) bob (cyd); b: (ann) bob (cyd)"},
	{about: "a composite key", root: `a: x = ITEM.x; y = ITEM.y`, key: `"${item.x}:${item.y}"`, applied: `items = [{x = "p", y = "q"}, {x = "q", y = "p"}, {x = "p", y = "r"}]`,
		now: `items = [{x = "p", y = "s"}, {x = "q", y = "p"}, {x = "p", y = "q"}]`, want: "a: p:q q:p (p:r)"},
	{about: "a composite key turned round", root: `a: ends = [ITEM.x, ITEM.y]`, key: `"${item.x}:${item.y}"`, applied: `items = [{x = "p", y = "q"}]`, now: `items = [{x = "q", y = "p"}]`, want: "a: (p:q)?"},
	{about: "a set in the provider's order", root: `a: users = [ITEM, "admin"]`, applied: abc, now: cab, drift: []string{`["bob","admin"]`, `["admin","bob"]`}, want: "a: ann bob cyd"},
	{about: "half of a composite key", root: `a: x = ITEM.x; y = md5(ITEM.y)`, key: `"${item.x}:${item.y}"`, applied: `items = [{x = "p", y = "q"}]`, now: `items = [{x = "p", y = "s"}]`, want: "a: ()?"},
	{about: "a name that splits two ways", root: `a: name = "${ITEM.x}-${ITEM.y}"`, key: `"${item.x}:${item.y}"`, applied: `items = [{x = "p-q", y = "r"}, {x = "s", y = "t"}]`, now: `items = []`, want: "a: () (s:t)"},

	{about: "a value that is dropped", root: rule, key: ruleKey, applied: "items = [" + web + "," + all + "]", now: "items = [" + web + "," + all + "]", drift: []string{"65535", "0"}, want: "a: tcp/80/n1 -1/65535/n2"},
	{about: "a value that is dropped, shifted", root: rule + "\nb: size = 1", key: ruleKey, applied: "items = [" + web + "," + all + "]", now: "items = [" + all + "]", drift: []string{"65535", "0"},
		want: "a: (tcp/80/n1) -1/65535/n2; b: (tcp/80/n1) -1/65535/n2"},
	{about: "a scheme that is dropped", root: `a: url = ITEM`, applied: `items = ["https://a.io", "https://b.io"]`, now: `items = ["https://b.io", "https://a.io"]`, drift: []string{"https://", ""}, want: "a: https://a.io https://b.io"},
	{about: "an address in its short form", root: `a: cidr = ITEM`, applied: `items = ["10.0.0.0/8", "2001:db8::/64"]`, now: `items = ["10.0.0.0/8", "2001:db8:0:0::/64"]`, want: "a: 10.0.0.0/8 2001:db8:0:0::/64"},
	{about: "a form that nothing explains", root: `a: name = ITEM`, applied: `items = ["k-1f", "k-2e"]`, now: `items = ["ann", "bob"]`, want: "a: (k-1f)? (k-2e)?"},
	{about: "one name that is escaped", root: `a: name = ITEM`, applied: `items = ["www", "052.apps"]`, now: `items = ["www", "*.apps"]`, want: "a: www (052.apps)?"},
	{about: "one name in Punycode", root: `a: name = ITEM`, applied: `items = ["www", "xn--bcher-kva"]`, now: `items = ["www", "bücher"]`, want: "a: www (xn--bcher-kva)?"},
	{about: "one alias that is resolved", root: `a: key = ITEM`, applied: `items = ["k1", "arn:k:7"]`, now: `items = ["k1", "alias/logs"]`, want: "a: k1 (arn:k:7)?"},
	{about: "a field of the key drifted", root: rule, key: ruleKey, applied: "items = [" + web + "," + all + "]", now: "items = [" + web + "," + all + "]", drift: []string{`"n1"`, `"n7"`}, want: "a: tcp/80/n1 -1/65535/n2"},
	{about: "an item that differs only in place", root: inPlace, applied: abc, now: `items = ["ann", "dee", "cyd"]`, want: "a: ann (bob)? cyd"},
	{about: "an item that differs only in place, among shifted ones", root: inPlace, applied: abc, now: `items = ["dee", "cyd"]`, want: "a: (ann)? (bob) cyd"},
	{about: "an item that is only removed, in place", root: inPlace, applied: abc, now: bc, want: "a: (ann) bob cyd"},
	{about: "an empty part of a key", root: record, key: `"${item.name}/${item.type}"`, applied: "items = [" + apex + "," + www + "]", now: "items = [" + mail + "," + apex + "," + www + "]", drift: []string{"www.", "www"}, want: "a: /A www./A"},
	{about: "an empty part of a new key", root: record, key: `"${item.name}/${item.type}"`, applied: "items = [" + www + "," + mail + "]", now: "items = [" + apex + "," + www + "," + mail + "]", drift: []string{"www.", "www"}, want: "a: www./A mail/MX"},
	{about: "a key in a rendered template", root: `a: policy = templatestring("{\"on\": \"s/$${x}/*\"}", {x = ITEM})`, applied: abc, now: `items = []`, drift: []string{`: \"s/`, `:\"s/`}, want: "a: (ann) (bob) (cyd)"},
	{about: "a key in a compacted list", root: `a: name = join("-", compact(["x", "", ITEM.name]))`, key: "item.name", applied: sized, now: `items = [{name = "cyd"}]`, want: "a: (ann) (bob) cyd"},
	{about: "a key that may have lost its case", root: `a: name = lower("X-${ITEM}")`, applied: abc, now: bc, want: "a: () bob cyd"},
	{about: "a key that may have been cut", root: `a: name = substr("x-${ITEM}", 0, 63)`, applied: abc, now: bc, want: "a: () bob cyd"},

	{about: "an unedited list, and a sibling in the provider's form", root: "a: net = ITEM.net\nb: name = ITEM.name", key: "item.name", applied: sized, now: sized,
		drift: []string{`"ann"`, `"k1"`, `"bob"`, `"k2"`, `"cyd"`, `"k3"`}, want: "a: ann bob cyd; b: ann bob cyd"},
	{about: "tags outweigh a setting", root: `a: tags = {Name = ITEM.name}; size = ITEM.size`, key: "item.name", applied: `items = [{name = "ann", size = 1}, {name = "bob", size = 2}]`,
		now: `items = [{name = "ann", size = 2}, {name = "dee", size = 1}]`, want: "a: ann (bob)"},
	{about: "a name with its position outweighs the family", root: "a: x = ITEM.x; y = ITEM.y\nb: name = \"${ITEM.x}.${ITEM.y}.${count.index}\"", key: `"${item.x}:${item.y}"`,
		applied: `items = [{x = "p", y = "q"}, {x = "r", y = "s"}]`, now: `items = [{x = "p", y = "q"}, {x = "r", y = "s"}]`, drift: []string{"p.q.0", "r.s.0", "r.s.1", "p.q.1"}, want: "a: p:q r:s; b: r:s p:q"},
	{about: "ids outweigh the position in the family", root: "a: name = ITEM\nb: of = t.a[count.index].id", applied: abc, now: abc, drift: swapIDs("of"), want: "a: ann bob cyd; b: bob ann cyd"},
	{about: "ids that were exchanged in place", root: "a: name = ITEM\nresource \"terraform_data\" \"b\" {\ncount = length(var.items)\ninput = t.a[count.index].id\n}", applied: abc, now: abc,
		drift: swapIDs("input"), want: "a: ann bob cyd; b: ann bob cyd"},
	{about: "a name with its position outweighs a setting", root: "a: size = ITEM.size\nb: name = \"${ITEM.name}-${count.index}\"", key: "item.name", applied: sized,
		now: `items = [{name = "bob", size = 1}]`, want: "a: (ann) bob (cyd); b: (ann) bob (cyd)"},
	{about: "other names with the same setting", root: "a: size = ITEM.size\nb: name = ITEM.name", key: "item.name", applied: sized,
		now: `items = [{name = "dee", size = 1}]`, want: "a: (ann) (bob) (cyd); b: (ann) (bob) (cyd)"},
	{about: "fields that tell only together", root: "a: x = ITEM.x; y = ITEM.y\nb: size = 1", key: "item.name", applied: `items = [{name = "ann", x = 1, y = 1}, {name = "bob", x = 1, y = 2}, {name = "cyd", x = 2, y = 1}, {name = "dee", x = 2, y = 2}]`,
		now: `items = [{name = "dee", x = 2, y = 2}, {name = "ann", x = 1, y = 1}, {name = "bob", x = 1, y = 2}, {name = "cyd", x = 2, y = 1}]`, want: "a: ann bob cyd dee; b: ann bob cyd dee"},
	{about: "a sibling that lacks its last object", root: "a: name = ITEM\nb: size = 1", applied: abc, now: cab, drift: withoutLastOfB, want: "a: ann bob cyd; b: ann bob"},
	{about: "a dependant that lacks its last object", root: "a: size = 1\nb: name = ITEM; of = t.a[count.index].id", applied: abc, now: cab, drift: withoutLastOfB, want: "a: ann bob (); b: ann bob"},
	{about: "a hash of the key, and all else edited", root: `a: name = md5(ITEM.name); size = ITEM.size; net = ITEM.net`, key: "item.name", fields: []string{"name"}, applied: sized,
		now: `items = [{name = "bob", size = 7, net = "n7"}, {name = "ann", size = 8, net = "n8"}]`, want: "a: ann bob ()"},
	{about: "one of three fields edited", root: `a: x = ITEM.x; y = ITEM.y; z = ITEM.z`, key: "item.name", applied: `items = [{name = "ann", x = 1, y = 1, z = 1}, {name = "bob", x = 2, y = 2, z = 2}]`,
		now: `items = [{name = "bob", x = 2, y = 2, z = 7}, {name = "ann", x = 1, y = 1, z = 1}]`, want: "a: ann bob"},
	{about: "two objects with one key, both shifted", root: `a: name = ITEM`, applied: `items = ["cyd", "cyd", "bob"]`, now: abc, want: "a: cyd () bob"},
	{about: "a new name with the same setting", root: "resource \"t\" \"a\" {\nfor_each = var.items\nsize = each.value\n}", keyed: "resource \"t\" \"a\" {\nfor_each = var.items\nsize = each.value\n}",
		applied: `items = {ann = 1}`, now: `items = {bob = 1}`, want: "a: (ann)"},
	{about: "a rename by a moved block", root: renamed, keyed: renamed + "moved {\nfrom = terraform_data.a[\"ann\"]\nto = terraform_data.a[\"bob\"]\n}", applied: `items = ["ann"]`, now: `items = ["bob"]`, want: "a: bob"},
	{about: "the only object of a re-keyed block", root: `a: size = 1`, keyed: "resource \"t\" \"a\" {\nfor_each = toset(var.items)\nsize = 1\n}", applied: `items = ["ann"]`, now: `items = ["ann"]`, want: "a: ann"},

	{about: "modules reordered", root: teamCall, child: team, key: "try(item.name, item)", applied: teams,
		now:  `items = [{name = "ops", members = ["kim", "bob"]}, {name = "web", members = ["ada"]}]`,
		want: `m: web ops; module.m["ops"].member: bob kim; module.m["web"].member: (kim) ada`},
	{about: "a module without an item", root: teamCall, child: team, key: "try(item.name, item)", applied: teams,
		now:  `items = [{name = "ops", members = ["bob", "kim"]}]`,
		want: `m: (web) ops; module.m["ops"].member: bob kim; module.m["web"].member: (kim) (ada)`},
	{about: "a dependant of a module", root: teamCall + "a: of = module.m[count.index].id", child: team + `output "id" { value = t.team.id }`, key: "try(item.name, item)", applied: teams,
		now:  `items = [{name = "ops", members = []}, {name = "web", members = []}]`,
		want: `m: web ops; module.m["ops"].member: (bob) (kim); module.m["web"].member: (kim) (ada); a: web ops`},
	{about: "a module that is switched off", root: "module \"m\" {\nsource = \"./m\"\ncount = var.env == \"dev\" ? 0 : 1\nitems = var.items\n}\n", child: team,
		applied: abc + `, env = "prod"`, now: abc, want: "module.m[0].member: (ann) (bob) (cyd)"},
}

func (c pairing) input(t *testing.T) match.Input {
	tree := matchtest.Load(t, map[string]string{"main.tf": expand(c.root), "m/main.tf": expand(c.child)})
	stored := strings.NewReplacer(c.drift...).Replace(string(matchtest.Apply(t, tree, matchtest.Variables(t, "{"+c.applied+"}"))))
	in := match.Input{Tree: tree, Variables: matchtest.Variables(t, "{"+c.now+"}"), State: statetree.Of(matchtest.Parse(t, []byte(stored)))}
	if in.Keyed = c.keyed != ""; in.Keyed {
		in.Tree = matchtest.Load(t, map[string]string{"main.tf": expand(c.keyed)})
		layout.NewSet(layout.Statements(in.Tree)).Apply(in.State)
		return in
	}
	in.Rekeys = matchtest.Rekeys(t, tree, in.Variables, cmp.Or(c.key, "item"))
	for _, rekey := range in.Rekeys {
		rekey.Fields = c.fields
	}
	return in
}

func TestPair(t *testing.T) {
	for _, c := range pairings {
		t.Run(c.about, func(t *testing.T) {
			result, err := match.Pair(c.input(t))
			if err != nil {
				t.Fatal(err)
			}
			if got := summary(result); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestEachStepIsNeeded(t *testing.T) {
	inputs := make([]match.Input, len(pairings))
	for i, c := range pairings {
		inputs[i] = c.input(t)
	}
steps:
	for _, step := range match.StepNames() {
		for i, c := range pairings {
			if result, err := match.PairWithout(inputs[i], step); err == nil && summary(result) != c.want {
				t.Logf("without %q, %q fails", step, c.about)
				continue steps
			}
		}
		t.Errorf("no case fails without the step %q", step)
	}
}

func TestModuleThatIsNotInstalled(t *testing.T) {
	const call = "module \"m\" {\nsource = %q\ncount = length(var.items)\nenv = ITEM\nitems = [md5(ITEM)]\n}\n"
	child := expand(`resource "t" "net" { name = "corp-${var.env}-net" }`)
	installed := matchtest.Load(t, map[string]string{"main.tf": expand(fmt.Sprintf(call, "./m")), "m/main.tf": child})
	stored := matchtest.Parse(t, matchtest.Apply(t, installed, matchtest.Variables(t, "{"+abc+"}")))
	tree := matchtest.Load(t, map[string]string{"main.tf": expand(fmt.Sprintf(call, "corp/net/cloud"))})
	for items, want := range map[string]string{cab: "m: ann bob cyd", `items = ["dee", "cyd"]`: "m: () () cyd"} {
		now := matchtest.Variables(t, "{"+items+"}")
		result, err := match.Pair(match.Input{Tree: tree, Variables: now, State: statetree.Of(stored), Rekeys: matchtest.Rekeys(t, tree, now, "item")})
		if err != nil {
			t.Fatal(err)
		}
		if got := summary(result); got != want {
			t.Errorf("%s: got %s, want %s", items, got, want)
		}
	}
}
