package key_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/match/matchtest"
	"github.com/tfmod/tfmod/transform"
)

// example is a block that counts over var.items, unless it has a count of its own. In its body, ITEM is the element.
// If the child has a block called "inner", the example is about that.
type example struct {
	about string
	// items is the variable's default. Without one, the module has no caller.
	items, itemType string
	resource, body  string
	more, child     string
	given           string
	// want is the key, "pool", or the code of the reason for which the block is left.
	want string
	// remedy is a part of what the report proposes.
	remedy string
}

func (e example) migrate(t *testing.T) transform.Block {
	t.Helper()
	variable := "type = " + cmp.Or(e.itemType, "any")
	if e.items != "" {
		variable += "\ndefault = " + e.items
	}
	body := strings.ReplaceAll(strings.ReplaceAll(e.body, "; ", "\n"), "ITEM", "var.items[count.index]")
	if !strings.HasPrefix(body, "count =") && !strings.HasPrefix(body, "for_each =") {
		body = "count = length(var.items)\n" + body
	}
	resource := cmp.Or(e.resource, "terraform_data")
	header := fmt.Sprintf("resource %q", resource)
	if resource == "module" {
		header = resource
	}
	files := map[string]string{"main.tf": fmt.Sprintf("%s \"this\" {\n%s\n}\nvariable \"items\" {\n%s\n}\n%s\n", header, body, variable, strings.ReplaceAll(e.more, "; ", "\n"))}
	if e.child != "" {
		files["child/main.tf"] = strings.ReplaceAll(e.child, "; ", "\n")
	}
	options := transform.Options{Inputs: transform.Inputs{Dir: matchtest.Write(t, files), NoState: true, NoEngine: true, Environ: []string{}}}
	if e.items == "" {
		options.Undeployed = []string{options.Dir}
	}
	if e.given != "" {
		options.Keys = map[string]string{resource + ".this": e.given}
	}
	result, err := transform.Migrate(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range result.Blocks {
		if block.Address == resource+".this" || strings.HasSuffix(block.Address, ".inner") {
			return block
		}
	}
	t.Fatalf("the block is not found: %v", result.Errors)
	return transform.Block{}
}

func check(t *testing.T, examples ...example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.about, func(t *testing.T) {
			t.Parallel()
			block := e.migrate(t)
			got, reason := block.Key, cmp.Or(block.Reason, &transform.Reason{})
			if block.Status != transform.Migrated {
				got = reason.Code
			}
			if got != e.want {
				t.Errorf("got %s, want %s (%s)", got, e.want, cmp.Or(reason.Cause, block.KeyReason))
			}
			if !strings.Contains(reason.Remedy, e.remedy) {
				t.Errorf("the remedy %q lacks %q", reason.Remedy, e.remedy)
			}
		})
	}
}

func TestNameIsEnough(t *testing.T) {
	check(t,
		example{about: "a field called name", items: `[{name="a", image="x"}, {name="b", image="y"}]`,
			body: `triggers_replace = [ITEM.name, ITEM.image]`, want: `item.name`},
		example{about: "any field that reaches the name", items: `[{team="a", zone="x"}, {team="b", zone="y"}]`,
			resource: "acme_disk", body: `name = "disk-${ITEM.team}"; zone = ITEM.zone`, want: `item.team`},
		example{about: "a name that changes in place", items: `[{name="a", shell="x"}, {name="b", shell="y"}]`,
			resource: "aws_iam_user", body: `name = ITEM.name; tags = { shell = ITEM.shell }`, want: `item.name`},
		example{about: "a name that no argument reads", items: `[{name="a", size=1}, {name="b", size=2}]`,
			body: `input = { size = ITEM.size }`, want: `item.name`},
		example{about: "a nested name", items: `[{kind="A", metadata={name="a"}}, {kind="B", metadata={name="a"}}]`,
			body: `triggers_replace = [ITEM.kind, ITEM.metadata.name]`, want: `"${item.kind}/${item.metadata.name}"`},
		example{about: "a member of a row", items: `[["a", "7", "x"], ["b", "8", "y"]]`,
			body: `triggers_replace = { name = ITEM[0] }; input = { days = ITEM[1], description = ITEM[2] }`, want: `item[0]`},
		example{about: "with its namespace", items: `[{name="a", namespace="x"}, {name="b", namespace="x"}]`,
			resource: "acme_queue", body: `name = ITEM.name; namespace = ITEM.namespace`, want: `"${item.namespace}/${item.name}"`},
		example{about: "with a record's type", items: `[{name="a", type="A", ttl=1}, {name="b", type="A", ttl=2}]`,
			resource: "acme_dns_record", body: `name = ITEM.name; type = ITEM.type; ttl = ITEM.ttl`, want: `"${item.name}/${item.type}"`},
		example{about: "with a set identifier, which changes in place", items: `[{name="a", set="x"}, {name="b", set="x"}]`,
			resource: "aws_route53_record", body: `name = ITEM.name; set_identifier = ITEM.set`, want: `"${urlencode(item.name)}/${item.set}"`},
		example{about: "with all that the object's name is made of", items: `[{name="a", stage="x"}, {name="b", stage="x"}]`,
			resource: "acme_bucket", body: `name = "${ITEM.stage}-${ITEM.name}"`, want: `"${urlencode(item.stage)}/${item.name}"`},
		example{about: "with the role that a person is given", items: `[{username="a", role="x"}, {username="b", role="y"}]`,
			body: `triggers_replace = [ITEM.username, ITEM.role]`, want: `"${item.username}/${item.role}"`},
		example{about: "in a string that packs several fields", items: `["a:1", "b:2"]`,
			body: `triggers_replace = split(":", ITEM)[0]; input = element(split(":", ITEM), 1)`, want: `split(":", item)[0]`},
		example{about: "in a document that the block decodes", items: `["name: a\nsize: 1", "name: b\nsize: 1"]`,
			body: `triggers_replace = yamldecode(ITEM).name; input = ITEM`, want: `yamldecode(item).name`},
		example{about: "with the old key for an item that has none", items: `[{name="a"}, {name="b"}]`,
			body: `for_each = { for i, x in var.items : i => x }; triggers_replace = try(each.value.name, each.key)`, want: `try(item.name, key)`},
		example{about: "not a caption", items: `[{name="A. Lee", email="a"}, {name="B. Roy", email="b"}]`,
			body: `triggers_replace = ITEM.email; input = { display_name = ITEM.name }`, want: `item.email`},
		example{about: "not the id of a target", items: `[{cidr="a", id="x"}, {cidr="b", id="y"}]`,
			body: `triggers_replace = ITEM.cidr; input = { gateway_id = ITEM.id }`, want: `item.cidr`},
		example{about: "not the name of something within it", items: `[{port=1, image={name="a"}}, {port=2, image={name="b"}}]`,
			body: `triggers_replace = ITEM.port; input = ITEM.image`, want: `item.port`},
		example{about: "not key material", items: `[{name="a", key="a8f5f167f44f4964e6c998dee827110c"}]`,
			body: `triggers_replace = [ITEM.name, ITEM.key]`, want: `item.name`},
		example{about: "inside a called module", items: `[{app="a", size=1}, {app="b", size=2}]`,
			resource: "module", body: `source = "./child"; first = ITEM.app; second = ITEM.size`,
			child: `variable "first" {}; variable "second" {}; resource "acme_disk" "this" {; name = var.first; size = var.second; }`, want: `item.app`},
	)
}

func TestIdentifyingFields(t *testing.T) {
	check(t,
		example{about: "all that replace, though one is unique today", items: `[{email="a", role="x"}, {email="b", role="y"}]`,
			body: `triggers_replace = [ITEM.email, ITEM.role]`, want: `"${item.email}/${item.role}"`},
		example{about: "a name is only one end of a membership", items: `[{username="a", team="x"}, {username="b", team="y"}]`,
			resource: "acme_team_membership", body: `username = ITEM.username; team = ITEM.team`, want: `"${item.username}/${item.team}"`},
		example{about: "prose stays out, although it replaces", items: `[{port=1, description="x"}, {port=2, description="y"}]`,
			body: `triggers_replace = { port = ITEM.port, description = ITEM.description }`, want: `item.port`},
		example{about: "what is ignored stays out", items: `[{port=1, seed="x"}, {port=2, seed="y"}]`,
			resource: "acme_rule", body: `port = ITEM.port; seed = ITEM.seed; lifecycle { ignore_changes = [seed] }`, want: `item.port`},
		example{about: "switches and nested blocks of an unknown type stay out", items: `[{port=1, log=true, path="/a"}, {port=2, log=false, path="/b"}]`,
			resource: "acme_listener", body: `port = ITEM.port; log = ITEM.log; health_check { path = ITEM.path }`, want: `item.port`},
		example{about: "an optional field keeps its fallback", items: `[{port=1}, {port=2}]`,
			body: `triggers_replace = [ITEM.port, lookup(ITEM, "protocol", "tcp")]`, want: `"${item.port}/${try(item.protocol, "tcp")}"`},
		example{about: "an optional attribute may be null", items: `[{port=1}, {port=2}]`, itemType: `list(object({port=number, protocol=optional(string)}))`,
			body: `triggers_replace = [ITEM.port, ITEM.protocol]`, want: `"${item.port}/${try(coalesce(item.protocol), "")}"`},
		example{about: "a list is taken whole, however long it is today", items: `[["a", "b"], ["c", "d"]]`,
			body: `triggers_replace = ITEM`, want: `join(",", item)`},
		example{about: "a string whose pieces all identify is taken whole", items: `["a=>1", "b=>2"]`,
			body: `triggers_replace = [split("=>", ITEM)[0], split("=>", ITEM)[1]]`, want: `item`},
		example{about: "a field that is split stays optional", items: `[{port=1, hosts="a,b"}]`,
			body: `triggers_replace = [ITEM.port, split(",", lookup(ITEM, "hosts", ""))[0]]`, want: `"${item.port}/${try(item.hosts, "")}"`},
		example{about: "a route's target stays out", items: `[{destination="a", gateway="x"}, {destination="b", gateway="y"}]`,
			resource: "acme_route", body: `destination = ITEM.destination; gateway = ITEM.gateway`, want: `item.destination`},
		example{about: "a disk's type stays out", items: `[{mount="/a", type="ssd", iops=1}, {mount="/b", type="hdd", iops=2}]`,
			resource: "acme_volume", body: `mount = ITEM.mount; type = ITEM.type; iops = ITEM.iops`, want: `item.mount`},
		example{about: "a list of settings beside the one that counts", items: `["a", "b"]`, more: `variable "images" { default = ["x", "y"] }`,
			body: `triggers_replace = [ITEM, var.images[count.index]]`, want: `item`},
		example{about: "a list of roles beside the one that counts", items: `["a", "b"]`, more: `variable "roles" { default = ["x", "y"] }`,
			body: `triggers_replace = [ITEM, var.roles[count.index]]`, want: `"${urlencode(item.item)}/${item.role}"`},
		example{about: "a list beside the one that counts", items: `["Web tier", "App tier"]`, more: `variable "cidrs" { default = ["10.1.0.0/24", "10.2.0.0/24"] }`,
			body: `triggers_replace = var.cidrs[count.index]; input = { description = ITEM }`, want: `item.cidr`},
	)
}

func TestRequiredFieldThatIsReadAsOptionalMayBeNull(t *testing.T) {
	check(t, example{
		about: "a null fails no key", itemType: "list(object({ port = number, protocol = string }))", items: `[{ port = 1, protocol = "udp" }]`,
		body: `triggers_replace = [ITEM.port, lookup(ITEM, "protocol", "tcp")]`, want: `"${item.port}/${try(coalesce(item.protocol), "")}"`,
	})
}

func TestPiecesOfAString(t *testing.T) {
	const pairs = `["a:10", "b:20"]`
	check(t,
		example{about: "cut by a pattern", items: pairs, body: `triggers_replace = regex("^[a-z]+", ITEM); input = regex("[0-9]+$", ITEM)`, want: `regex("^[a-z]+", item)`},
		example{about: "cut by replacing", items: pairs, body: `triggers_replace = replace(ITEM, "/:.*/", ""); input = ITEM`, want: `replace(item, "/:.*/", "")`},
		example{about: "cut by length", items: pairs, body: `triggers_replace = substr(ITEM, 0, 1); input = ITEM`, want: `substr(item, 0, 1)`},
		example{about: "a group of a pattern", items: pairs, body: `triggers_replace = regex("(.*):(.*)", ITEM)[0]; input = regex("(.*):(.*)", ITEM)[1]`, want: `regex("(.*):(.*)", item)[0]`},
		example{about: "the whole changes in place", items: pairs, body: `triggers_replace = split(":", ITEM)[0]; input = { image = ITEM }`, want: `split(":", item)[0]`},
		example{about: "tidied first", items: pairs, body: `triggers_replace = upper(split(":", trimspace(ITEM))[0]); input = ITEM`, want: `split(":", trimspace(item))[0]`},
		example{about: "a piece of a piece", items: `["x/a:1", "x/b:2"]`, body: `triggers_replace = split(":", basename(ITEM))[0]; input = ITEM`, want: `split(":", basename(item))[0]`},
		example{about: "a name that is only tidied", items: `["a.b", "c.d"]`, body: `triggers_replace = replace(ITEM, "/[^a-z]/", "-"); input = ITEM`, want: `item`},
		example{about: "pieces that are all of it", items: pairs, body: `triggers_replace = [split(":", ITEM)[0], split(":", ITEM)[1]]; input = ITEM`, want: `item`},
		example{about: "a piece that no key can repeat", items: pairs, body: `triggers_replace = reverse(split(":", ITEM))[0]; input = ITEM`, want: "no-key"},
		example{about: "a separator that varies", items: pairs, more: `variable "by" { default = ":" }`, body: `triggers_replace = split(var.by, ITEM)[0]; input = ITEM`, want: "no-key"},
		example{about: "no piece is a name", items: pairs, body: `input = { host = split(":", ITEM)[0], size = split(":", ITEM)[1] }`, want: "no-key"},
		example{about: "a password that is assigned", items: `["SMTP_PASSWORD=hunter2"]`, body: `triggers_replace = ITEM`, want: "sensitive-key"},
		example{about: "a piece that is that password", items: `["SMTP_PASSWORD=hunter2"]`, body: `triggers_replace = split("=", ITEM)[1]; input = split("=", ITEM)[0]`, want: "sensitive-key"},
	)
}

func TestSettingThatATagMentions(t *testing.T) {
	check(t,
		example{about: "a bare item", items: `[10, 20]`, resource: "aws_ebs_volume", body: `size = ITEM; tags = { Name = "v-${ITEM}" }`, want: "no-key"},
		example{about: "a field", items: `[{gb=10}, {gb=20}]`, resource: "aws_ebs_volume", body: `size = ITEM.gb; tags = { Name = "v-${ITEM.gb}" }`, want: "no-key"},
		example{about: "beside a name", items: `[{gb=10, use="a"}, {gb=20, use="b"}]`, resource: "aws_ebs_volume",
			body: `size = ITEM.gb; tags = { Name = "${ITEM.gb}-${ITEM.use}" }`, want: `item.use`},
	)
}

func TestNameInItsParent(t *testing.T) {
	const items, scoped = `[{name="a", in="x"}, {name="b", in="y"}]`, `"${urlencode(item.in)}/${item.name}"`
	var examples []example
	for argument, want := range map[string]string{
		"aws_cloudwatch_log_stream.log_group_name":    scoped,
		"azurerm_mssql_database.server_id":            scoped,
		"aws_iam_group_policy.group":                  scoped,
		"google_spanner_database.instance":            scoped,
		"acme_team_channel.workspace_id":              scoped,
		"google_compute_instance_group.zone":          `"${item.in}/${item.name}"`,
		"google_compute_disk.snapshot":                `item.name`,
		"azurerm_linux_virtual_machine.zone":          `item.name`,
		"azurerm_linux_virtual_machine.computer_name": `item.name`,
		"azurerm_private_endpoint.subnet_id":          `item.name`,
		"azurerm_linux_web_app.service_plan_id":       `item.name`,
	} {
		resource, name, _ := strings.Cut(argument, ".")
		examples = append(examples, example{about: argument, items: items, resource: resource, body: "name = ITEM.name; " + name + " = ITEM.in", want: want})
	}
	check(t, examples...)
}

func TestUniqueOnlyToday(t *testing.T) {
	const items, records = `[{a="p", b="1"}, {a="q", b="2"}]`, `[{name="a", type="A", to="x"}, {name="b", type="A", to="y"}]`
	check(t,
		example{about: "a parent", items: items, resource: "aws_lb_listener", body: `load_balancer_arn = ITEM.a; port = ITEM.b`,
			want: "no-key", remedy: `--key 'aws_lb_listener.this=item.a'`},
		example{about: "a place and an image", items: items, resource: "aws_instance", body: `subnet_id = ITEM.a; ami = ITEM.b`, want: "no-key"},
		example{about: "a parent has one policy", items: items, resource: "aws_s3_bucket_policy", body: `bucket = ITEM.a; policy = ITEM.b`, want: `item.a`},
		example{about: "a branch has one protection", items: items, resource: "github_branch_protection_v3", body: `branch = ITEM.a; enforce_admins = ITEM.b`, want: `item.a`},
		example{about: "a join with a fixed end", items: items, resource: "github_team_repository", body: `repository = "r"; team_id = ITEM.a; permission = ITEM.b`, want: `item.a`},
		example{about: "a subnet has one association", items: items, resource: "aws_route_table_association", body: `subnet_id = ITEM.a; route_table_id = ITEM.b`, want: `item.a`},
		example{about: "records of one value", items: records, resource: "acme_record", body: `name = ITEM.name; type = ITEM.type; value = ITEM.to`, want: "no-key"},
		example{about: "an alias is alone", items: records, resource: "acme_record", body: `name = ITEM.name; type = "CNAME"; value = ITEM.to`, want: `item.name`},
	)
}

func TestPartsAreEscapedOnlyIfTheyCouldCollide(t *testing.T) {
	check(t,
		example{about: "beside a number", items: `[{path="a/b", n=1}, {path="c", n=2}]`,
			body: `triggers_replace = [ITEM.path, ITEM.n]`, want: `"${item.path}/${item.n}"`},
		example{about: "a range stays readable", items: `[{cidr="10.0.0.0/8", label="x"}, {cidr="10.0.0.0/9", label="y"}]`,
			body: `triggers_replace = [ITEM.cidr, ITEM.label]`, want: `"${item.cidr}/${urlencode(item.label)}"`},
		example{about: "a range at the end", items: `[{cidr="10.0.0.0/8", label="x/y"}, {cidr="10.0.0.0/9", label="y"}]`,
			body: `triggers_replace = [ITEM.label, ITEM.cidr]`, want: `"${item.label}/${item.cidr}"`},
		example{about: "no range, though called one", items: `[{cidr="y/z", label="x"}, {cidr="z", label="x/y"}]`,
			body: `triggers_replace = [ITEM.label, ITEM.cidr]`, want: `"${item.label}/${urlencode(item.cidr)}"`},
		example{about: "a part of a host's name", items: `[{site="a", path="x"}, {site="b", path="y"}]`, resource: "acme_link",
			body: `hostname = "${ITEM.site}.example"; target = ITEM.path`, want: `"${item.site}/${item.path}"`},
		example{about: "the bounds of a range", resource: "acme_rule", itemType: "list(map(string))",
			body: `port_range_min = ITEM.port_range_min; source = ITEM.source`, want: `"${item.port_range_min}/${item.source}"`},
		example{about: "both hold the separator", items: `[{a="x/y", b="z"}, {a="x", b="y/z"}]`,
			body: `triggers_replace = [ITEM.a, ITEM.b]`, want: `"${item.a}/${urlencode(item.b)}"`},
	)
}

func TestOfTwoListsTheOneThatNamesTheObjects(t *testing.T) {
	const lists = `variable "zones" { default = ["a", "b"] }; variable "cidrs" { default = ["10.0.1.0/24", "10.0.2.0/24"] }`
	for count, want := range map[string]string{
		"length(var.zones)":                         "var.zones",
		"min(length(var.zones), length(var.cidrs))": "slice(var.cidrs, ",
		"max(length(var.zones), length(var.cidrs))": "var.cidrs, and past",
	} {
		body := "count = " + count + "; availability_zone = var.zones[count.index]; cidr_block = var.cidrs[count.index]"
		if got := (example{items: "[]", resource: "aws_subnet", body: body, more: lists}).migrate(t); !strings.HasPrefix(got.Source, want) {
			t.Errorf("with %s the items are those of %s, want %s", count, got.Source, want)
		}
	}
}

func TestNoKey(t *testing.T) {
	check(t,
		example{about: "sizes", items: `[50, 200]`, body: `triggers_replace = "disk-${count.index}"; input = { size = ITEM }`,
			want: "no-key", remedy: `--key 'terraform_data.this=item'`},
		example{about: "only settings", items: `[{size=1, ttl=5}, {size=1, ttl=6}]`, body: `input = ITEM`, want: "no-key", remedy: "name field"},
		example{about: "documents", items: `["a: 1\nb: 2", "a: 2\nb: 3"]`, body: `triggers_replace = ITEM`, want: "no-key"},
		example{about: "a name that falls back on the position", items: `[{name="a"}, {name="b"}]`,
			body: `triggers_replace = { name = try(ITEM.name, "n-${count.index}") }`, want: "no-key"},
		example{about: "an empty item that falls back on the position", items: `["a", "b"]`,
			body: `triggers_replace = ITEM != "" ? ITEM : "n-${count.index}"`, want: "no-key"},
		example{about: "settings that replace numbered objects", items: `["small", "large"]`,
			body: `triggers_replace = { name = "vm-${count.index}", flavor = ITEM }`, want: "no-key"},
		example{about: "a zone alone", items: `[{zone="a", size=1}, {zone="b", size=2}]`, body: `triggers_replace = ITEM.zone; input = ITEM.size`,
			want: "no-key", remedy: `--key 'terraform_data.this=item.zone'`},
		example{about: "a map that replaces", items: `[{port=1, options={a=1}}, {port=2, options={b=1}}]`,
			body: `triggers_replace = [ITEM.port, ITEM.options]`, want: "no-key"},
		example{about: "too many fields", items: `[{a=1, b=1, c=1, d=1, e=1, f=1, g=1, h=1, i=1}]`, body: `triggers_replace = ITEM`, want: "no-key"},
		example{about: "a list that only counts", items: `["a", "b"]`, more: `variable "others" { default = ["x", "y", "z"] }`,
			body: `triggers_replace = reverse(var.others)[count.index + 1]`, want: "no-key"},
		example{about: "duplicates", items: `["a", "a"]`, body: `triggers_replace = ITEM`, want: "duplicate-keys"},
		example{about: "secrets by their name", items: `[{password="a"}, {password="b"}]`, body: `triggers_replace = ITEM.password`, want: "sensitive-key"},
		example{about: "secrets by their form", items: `["pg://me:hunter2@db/a"]`, body: `triggers_replace = ITEM`, want: "sensitive-key"},
		example{about: "a field that is unknown until apply is not dropped", items: `[]`,
			more: `resource "terraform_data" "a" {}; locals { all = [{ port = 1, cert = terraform_data.a.id }] }`,
			body: `count = length(local.all); triggers_replace = [local.all[count.index].port, local.all[count.index].cert]`, want: "unknown-key"},
	)
}

func TestCountedByANumber(t *testing.T) {
	const number = `locals { n = 2 }; `
	check(t,
		example{about: "the item replaces", items: `["a", "b"]`, more: number, body: `count = local.n; triggers_replace = ITEM`, want: `item`},
		example{about: "the item changes in place", items: `["a", "b"]`, more: number,
			body: `count = local.n; triggers_replace = "host-${count.index}"; input = { code = ITEM }`, want: "pool"},
		example{about: "the list is made from a pool", items: `[]`, more: number + `resource "acme_host" "pool" { count = local.n }`,
			body: `count = local.n; triggers_replace = "alarm-${count.index}"; input = sort(acme_host.pool[*].id)[count.index]`, want: "pool"},
		example{about: "a pool is a factor", items: `["a", "b"]`, more: number + `resource "acme_host" "pool" { count = local.n }`,
			body: `count = length(acme_host.pool) * length(var.items); ` +
				`triggers_replace = [acme_host.pool[floor(count.index / length(var.items))].id, element(var.items, count.index)]`,
			want: `"${item.pool_index}/${item.item}"`},
		example{about: "an address would also replace a numbered disk", items: `["10.0.0.1", "10.0.0.2"]`,
			more: number + `resource "acme_disk" "data" {; count = local.n; name = "data-${count.index}"; host = terraform_data.this[count.index].input; }; ` +
				`resource "acme_backup" "data" {; count = local.n; name = "backup-${count.index}"; description = acme_disk.data[count.index].id; }`,
			body: `count = local.n; triggers_replace = { address = ITEM }`, want: "pool"},
	)
}

func TestBranchWithoutNames(t *testing.T) {
	const child = `variable "zones" {}; variable "spread" {}; resource "terraform_data" "inner" {; ` +
		`count = var.spread ? length(var.zones) : length(var.zones) + 1; triggers_replace = element(var.zones, count.index); }`
	const numbered = `count = 1; source = "./child"; zones = var.items; spread = false`
	check(t,
		example{about: "keeps its numbers if another caller has names", items: `["a", "b"]`, resource: "module", body: numbered, child: child,
			more: `module "other" {; source = "./child"; zones = var.items; spread = true; }`, want: `item`},
		example{about: "is no gain alone", items: `["a", "b"]`, resource: "module", body: numbered, child: child, want: "positional-key"},
	)
}

func TestInputIsMadeUpAtTheRoot(t *testing.T) {
	const child = `variable "hosts" {}; variable "on" {}; resource "terraform_data" "inner" {; ` +
		`count = var.on ? length(var.hosts) : 0; triggers_replace = var.hosts[count.index]; }`
	const call, more = `count = 1; source = "./child"; on = var.on; hosts = `, `variable "on" {}; resource "acme_host" "all" { for_each = toset(var.items) }`
	check(t,
		example{about: "names are handed on", resource: "module", child: child, more: more, body: call + `var.items`, want: `item`},
		example{about: "ids that a caller looks up by them are unknown, so it passes names", resource: "module", child: child, more: more,
			body: call + `[for name in var.items : acme_host.all[name].id]`, want: `try(var.host_keys[key], key)`},
	)
}

func TestNamesThatTheProviderMakesUp(t *testing.T) {
	check(t, example{
		about: "two items may be alike", resource: "aws_lb_target_group", items: `[{name="a", port=80}, {prefix="b", port=81}, {prefix="c", port=82}]`,
		body: `name = try(ITEM.name, null); name_prefix = try(ITEM.prefix, null); port = ITEM.port`, want: "no-key",
	})
}

func TestGivenKey(t *testing.T) {
	const items, body = `[{size=1, token="a"}, {size=2, token="b"}]`, `input = ITEM`
	check(t,
		example{about: "may be a setting", items: items, body: body, given: `item.size`, want: `item.size`},
		example{about: "must be there", items: items, body: body, given: `item.name`, want: "invalid-key"},
		example{about: "must be unique", items: items, body: body, given: `item.size > 0`, want: "duplicate-keys"},
		example{about: "may not be a secret", items: items, body: body, given: `upper(item.token)`, want: "sensitive-key"},
	)
}

func TestModuleWithoutACaller(t *testing.T) {
	check(t,
		example{about: "untyped items are objects if fields are read", body: `triggers_replace = ITEM.name`, want: `item.name`},
		example{about: "a decoded string", itemType: "string", more: `locals { all = jsondecode(var.items) }`,
			body: `count = length(local.all); triggers_replace = local.all[count.index].name`, want: `item.name`},
		example{about: "a decoded file", itemType: "string", more: `locals { all = yamldecode(file(var.items)).queues }`,
			body: `count = length(local.all); triggers_replace = local.all[count.index].name`, want: `item.name`},
		example{about: "a switch that is declared a string", itemType: "list(string)", more: `variable "on" { type = string }`,
			body: `count = var.on ? length(var.items) : 0; triggers_replace = ITEM`, want: `item`},
		example{about: "an item that is only there if it is set", itemType: "list(string)",
			more: `variable "on" { default = false }; variable "extra" {; type = string; default = null; }; ` +
				`locals { all = concat(var.items, var.extra != null ? [var.extra] : []) }`,
			body: `count = var.on ? length(local.all) : 0; triggers_replace = local.all[count.index]`, want: `item`},
		example{about: "ids may be unknown", itemType: "list(object({ subnet_id = string }))", body: `triggers_replace = ITEM.subnet_id`,
			want: `try(var.item_keys[key], key)`},
		example{about: "a number beside its list means that the items may be unknown", itemType: "list(string)", more: `variable "n" { type = string }`,
			body: `count = var.n; triggers_replace = ITEM`, want: `try(var.item_keys[key], key)`},
		example{about: "documents are known by the argument that takes them", itemType: "list(list(string))",
			resource: "acme_policy", body: `source_documents = ITEM`, want: "no-key"},
	)
}
