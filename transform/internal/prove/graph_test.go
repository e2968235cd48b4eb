package prove_test

import "testing"

func TestNewCycle(t *testing.T) {
	// Each instance has the same value either way: only the dependencies differ.
	migration{key: "item", variables: `{ names = ["kim", "ada"] }`, main: `
variable "names" { type = list(string) }
resource "t" "user" {
  «count = length(var.names)¦for_each = toset(var.names)»
  name = «var.names[count.index]¦each.key»
}
resource "t" "key" {
  «count = length(var.names)¦for_each = { for name in var.names : name => name }»
  name = «var.names[count.index]¦each.key»
  user = «t.user[count.index]¦t.user[each.key]».id
}
`}.check(t, fault{about: "for_each over a dependant", right: "toset(var.names)", wrong: "toset(keys(t.key))", cause: "dependency cycle"})
}

// A literal key depends on one output of a module; a computed key depends on the whole module.
func TestNewCycleThroughModule(t *testing.T) {
	m := migration{key: "item", variables: `{ names = ["kim", "ada"] }`, child: `
variable "name" {}
variable "peer" {}
resource "t" "node" { name = var.name }
resource "t" "link" { peer = var.peer }
output "id" { value = t.node.id }
`, main: `
variable "names" { type = list(string) }
module "node" {
  source = "./child"
  «count = length(var.names)¦for_each = toset(var.names)»
  name = «var.names[count.index]¦each.key»
  peer = t.hub.id
}
resource "t" "hub" {
  first = «module.node[0]¦module.node[var.names[0]]».id
}
`}
	refuted := m.refute(t, m.version(1))
	for block, reason := range refuted {
		if block.Addr.String() != "module.node" || reason.Code != "cycle" {
			t.Errorf("%s is refused: %v", block.Addr, reason)
		}
	}
	if len(refuted) == 0 {
		t.Error("the cycle is accepted")
	}
}

func TestLostDependency(t *testing.T) {
	migration{key: "item", variables: `{ names = ["kim", "ada"] }`, main: `
variable "names" { type = list(string) }
resource "t" "user" {
  «count = length(var.names)¦for_each = toset(var.names)»
  name = «var.names[count.index]¦each.key»
}
resource "t" "key" {
  «count = length(t.user)¦for_each = toset(keys(t.user))»
  name = «var.names[count.index]¦each.key»
}
`}.check(t, fault{about: "same keys from the list", right: "keys(t.user)", wrong: "var.names", cause: "no longer wait for t.user"})
}
