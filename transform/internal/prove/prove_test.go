package prove_test

import "testing"

const (
	otherValue     = "would have another value"
	otherInstances = "for_each would give other instances"
	today          = " with today's inputs"
	// later begins the name of every input that the proof makes up.
	later = " when "
)

func TestReferences(t *testing.T) {
	const ids = "[for name in var.names : t.user[name].id]"
	const sorted = `{ names = ["ada", "bob", "kim"] }`
	migration{key: "item", variables: `{ names = ["kim", "ada", "bob"] }`, main: `
variable "names" { type = list(string) }
resource "t" "user" {
  «count = length(var.names)¦for_each = toset(var.names)»
  name = «var.names[count.index]¦each.key»
}
resource "t" "team" {
  owner  = try(«t.user[0]¦t.user[var.names[0]]».name, "nobody")
  deputy = try(«t.user[3]¦t.user[var.names[3]]».name, "nobody")
  dynamic "seat" {
    for_each = var.names
    content { user = «t.user[seat.key]¦t.user[seat.value]».id }
  }
}
output "ids" { value = «t.user[*].id¦` + ids + `» }
output "fifth" { value = «element(t.user[*].arn, 4)¦t.user[element(var.names, 4)].arn» }
`}.check(t,
		fault{about: "sorted splat", right: ids, wrong: "values(t.user)[*].id", cause: otherValue + today},
		fault{about: "sorted splat of a list that is sorted today", right: ids, wrong: "values(t.user)[*].id", variables: sorted, cause: otherValue + later},
		fault{about: "sorted splat of one item", right: ids, wrong: "values(t.user)[*].id", variables: `{ names = ["kim"] }`, cause: otherValue + later},
		fault{about: "sorted splat of no items", right: ids, wrong: "values(t.user)[*].id", variables: `{ names = [] }`, cause: otherValue + later},
		fault{about: "stale splat", right: ids, wrong: "t.user[*].id", cause: otherValue},
		fault{about: "list for a tuple", right: ids, wrong: "tolist(" + ids + ")", cause: otherValue},
		fault{about: "other attribute", right: ids, wrong: "[for name in var.names : t.user[name].arn]", cause: otherValue},
		fault{about: "today's keys in a splat", right: ids, wrong: `[for name in ["kim", "ada", "bob"] : t.user[name].id]`, cause: otherValue + later},
		fault{about: "stale index in try", right: "t.user[var.names[0]]", wrong: "t.user[0]", cause: "owner " + otherValue + today},
		fault{about: "stale index in try that falls back today", right: "t.user[var.names[3]]", wrong: "t.user[3]", cause: "deputy " + otherValue + later},
		fault{about: "today's key for an index", right: "t.user[var.names[0]]", wrong: `t.user["kim"]`, cause: otherValue + later},
		fault{about: "stale index in a dynamic block", right: "t.user[seat.value]", wrong: "t.user[seat.key]", cause: "user " + otherValue},
		fault{about: "lost wrapping", right: "element(var.names, 4)", wrong: "var.names[4]", cause: otherValue},
		fault{about: "today's items in for_each", right: "toset(var.names)", wrong: `toset(["kim", "ada", "bob"])`, cause: otherInstances + later},
		fault{about: "other keys than claimed", right: "toset(var.names)", wrong: "toset([for name in var.names : upper(name)])", cause: otherInstances},
		fault{about: "list in for_each", right: "toset(var.names)", wrong: "var.names", cause: otherInstances},
		fault{about: "count kept", right: "for_each = toset(var.names)", wrong: "count = length(var.names)", cause: "no for_each"},
		fault{about: "stale count.index", right: "each.key", wrong: "var.names[count.index]", cause: "name " + otherValue},
		fault{about: "lost argument", right: "name = each.key", wrong: "", cause: "not the same"},
		fault{about: "lost block", right: `output "ids" { value = ` + ids + " }", wrong: "", cause: "not the same"},
		fault{about: "renamed argument", right: "name = each.key", wrong: "title = each.key", cause: "not the same"},
	)
}

func TestDroppedLocals(t *testing.T) {
	migration{key: "item", variables: `{ names = ["kim", "ada"] }`, main: `
variable "names" { type = list(string) }
locals {
  «size = length(var.names)¦»
  team = "ops"
}
resource "t" "user" {
  «count = local.size¦for_each = toset(var.names)»
  name = «var.names[count.index]¦each.key»
}
output "team" { value = local.team }
`}.check(t, fault{about: "one that is read", right: `team = "ops"`, wrong: "", cause: "local.team is still read"})
}

// The instances of t.key are twins, so no plan would show a wrong pairing.
func TestSiblings(t *testing.T) {
	const own = "t.key[each.key].id"
	migration{key: "item", variables: `{ names = ["kim", "ada", "bob"], admins = ["kim", "ada", "bob"], zones = ["c", "a", "b"] }`, main: `
variable "names" { type = list(string) }
variable "admins" { type = list(string) }
variable "zones" { type = list(string) }
resource "t" "key" {
  «count = length(var.names)¦for_each = toset(var.names)»
  bits = 4096
}
resource "t" "user" {
  «count = length(var.names)¦for_each = { for i, name in var.names : name => i }»
  name   = «var.names[count.index]¦each.key»
  key    = «t.key[count.index].id¦` + own + `»
  zone   = element(var.zones, «count.index¦each.value»)
  leader = «count.index¦each.value» == 0
}
`}.check(t,
		fault{about: "key of the next item", right: own, wrong: "t.key[element(var.names, each.value + 1)].id", cause: "key " + otherValue + today},
		fault{about: "sibling by sorted position", right: own, wrong: "values(t.key)[each.value].id", cause: "key " + otherValue + today},
		fault{about: "sibling by position", right: own, wrong: "t.key[each.value].id", cause: "key " + otherValue + today},
		fault{about: "key from a list that is equal today", right: own, wrong: "t.key[var.admins[each.value]].id", cause: "key " + otherValue + later},
		fault{about: "for_each over a list that is equal today", right: "toset(var.names)", wrong: "toset(var.admins)", cause: otherInstances + later},
		fault{about: "index into a list that is as long today", right: "element(var.zones, each.value)", wrong: "var.zones[each.value]", cause: "zone " + otherValue + later},
		fault{about: "position as text", right: "name => i", wrong: "name => tostring(i)", cause: "leader " + otherValue},
		fault{about: "sorted positions", right: "name in var.names", wrong: "name in sort(var.names)", cause: otherValue},
	)
}

func TestGuards(t *testing.T) {
	const (
		loop = "{ for vault in var.vaults : vault.name => vault }"
		good = "var.create && var.stage == \"live\" ? " + loop + " : {}"
		list = `vaults = [{ name = "ledger", days = 90 }, { name = "assets", days = 7 }] }`
		off  = `{ create = false, stage = "test", ` + list
		none = `{ create = false, stage = "test", vaults = null }`
		ids  = "[for vault in(var.create && var.stage == \"live\" ? var.vaults : []) : t.vault[vault.name].id]"
	)
	migration{key: "item.name", variables: `{ create = true, stage = "live", ` + list, main: `
variable "create" { type = bool }
variable "stage" { type = string }
variable "vaults" {
  type    = list(object({ name = string, days = number }))
  default = null
}
resource "t" "vault" {
  «count = var.create && var.stage == "live" ? length(var.vaults) : 0¦for_each = ` + good + `»
  name = «var.vaults[count.index]¦each.value».name
  days = «var.vaults[count.index]¦each.value».days
}
output "ids" { value = «t.vault[*].id¦` + ids + `» }
`}.check(t,
		fault{about: "dropped guard", right: good, wrong: loop, cause: otherInstances + later},
		fault{about: "dropped switch", right: good, wrong: `var.stage == "live" ? ` + loop + " : {}", cause: otherInstances + later},
		fault{about: "dropped comparison", right: good, wrong: "var.create ? " + loop + " : {}", cause: otherInstances + later},
		fault{about: "dropped switch while off", right: good, wrong: `var.stage == "live" ? ` + loop + " : {}", variables: off, cause: otherInstances + later},
		fault{about: "or for and", right: good, wrong: `var.create || var.stage == "live" ? ` + loop + " : {}", cause: otherInstances + later},
		fault{about: "guard dropped from a reference", right: ids, wrong: "[for vault in var.vaults : t.vault[vault.name].id]", cause: otherValue + later},
		fault{
			about: "filter that does not protect a null list", right: good, cause: otherInstances + later,
			wrong: `{ for vault in var.vaults : vault.name => vault if var.create && var.stage == "live" }`,
		},
		fault{about: "no instances, as while off", right: good, wrong: "{}", variables: off, cause: otherInstances + later},
		fault{about: "wrong field while off", right: "each.value.days", wrong: "each.value.name", variables: off, cause: "days " + otherValue + later},
		fault{about: "wrong field while off and null", right: "each.value.days", wrong: "each.value.name", variables: none, cause: "days " + otherValue + later},
		fault{about: "sorted splat while off", right: ids, wrong: "values(t.vault)[*].id", variables: off, cause: otherValue + later},
		fault{about: "sorted splat while off and null", right: ids, wrong: "values(t.vault)[*].id", variables: none, cause: otherValue + later},
	)
}

// A conditional converts objects of different shapes to maps, which turns the port into a string.
func TestConversion(t *testing.T) {
	const good = "{ for rule in var.rules : rule.name => rule if var.create }"
	const uneven = `rules = [{ name = "web", port = 443 }, { name = "ping" }] }`
	const converting = "var.create ? { for rule in var.rules : rule.name => rule } : {}"
	migration{key: "item.name", variables: "{ create = true, " + uneven, main: `
variable "create" { type = bool }
variable "rules" { nullable = false }
resource "t" "rule" {
  «count = var.create ? length(var.rules) : 0¦for_each = ` + good + `»
  name = «var.rules[count.index]¦each.value».name
  port = try(«var.rules[count.index]¦each.value».port, null)
}
`}.check(t,
		fault{about: "conditional map", right: good, wrong: converting, cause: "port " + otherValue + today},
		fault{about: "conditional list", right: good, wrong: "{ for rule in(var.create ? var.rules : []) : rule.name => rule }", cause: "port " + otherValue + today},
		fault{about: "conditional map while off", right: good, wrong: converting, variables: "{ create = false, " + uneven, cause: "port " + otherValue + later},
		fault{about: "tolist", right: "in var.rules", wrong: "in tolist(var.rules)", cause: "port " + otherValue + today},
	)
}

func TestIndexKeyedForEach(t *testing.T) {
	const byIndex = "{ for i, name in var.names : i => t.disk[name].id }"
	const inOrder = "values({ for i, name in var.names : i => t.disk[name].size })"
	migration{key: "item", variables: `{ names = ["logs", "data", "swap"] }`, main: `
variable "names" { type = list(string) }
resource "t" "disk" {
  for_each = { for i, name in var.names : «i => name¦name => tostring(i)» }
  name     = «each.value¦each.key»
  slot     = «each.key¦each.value»
}
output "ids" { value = «{ for i, disk in t.disk : i => disk.id }¦` + byIndex + `» }
output "sizes" { value = «values(t.disk)[*].size¦` + inOrder + `» }
`}.check(t,
		fault{about: "number for a numeral", right: "tostring(i)", wrong: "i", cause: "slot " + otherValue},
		fault{about: "new keys in an output", right: byIndex, wrong: "{ for i, disk in t.disk : i => disk.id }", cause: otherValue + today},
		fault{about: "list order, which differs past ten items", right: inOrder, wrong: "[for name in var.names : t.disk[name].size]", cause: otherValue + later},
	)
}

func TestSensitiveGuard(t *testing.T) {
	migration{key: "item", variables: `{ token = "letmein", names = ["kim", "ada"] }`, main: `
variable "token" { sensitive = true }
variable "names" { type = list(string) }
resource "t" "user" {
  «count = var.token != "" ? length(var.names) : 0¦for_each = toset(nonsensitive(var.token != "") ? var.names : [])»
  name = «var.names[count.index]¦each.key»
}
`}.check(t, fault{about: "for_each refuses what count takes", right: "nonsensitive(", wrong: "(", cause: otherInstances})
}
