//go:build linux

package main

import (
	"fmt"
	"strings"
)

const stringItems = `variable "items" {
  type = list(string)
}
`

const objectItems = `variable "items" {
  type = list(object({ name = string, size = string, zone = string, tags = optional(map(string), {}) }))
}
`

const oneBlock = `
resource "terraform_data" "user" {
  count            = length(var.items)
  triggers_replace = var.items[count.index]
}
`

const twoDependants = `
resource "terraform_data" "key" {
  count            = length(var.items)
  triggers_replace = element(terraform_data.user[*].id, count.index)
}

resource "terraform_data" "grant" {
  count            = length(var.items)
  triggers_replace = terraform_data.key[count.index].id
  input            = terraform_data.user[count.index].id
}

output "grants" {
  value = terraform_data.grant[*].id
}
`

func named(i int) (trigger, input string) { return nameOf(i), "" }

func sizeOf(i int) string { return fmt.Sprint(10 << (i % 5)) }

func objectItem(i int) string {
	return fmt.Sprintf(`{ name = %q, size = %q, zone = "zone-%d" }`, nameOf(i), sizeOf(i), i%3)
}

func single(n int) root {
	return root{
		files: map[string]string{"main.tf": stringItems + oneBlock}, items: n, item: quotedName, moves: n,
		resources: func(add func(resource)) { add(resource{name: "user", count: n, arguments: named}) },
	}
}

// chained is a family of three blocks, each of which reads the one before.
func chained(n int) root { return withDependants(single(n), "", n) }

func withDependants(r root, suffix string, n int) root {
	first := r.resources
	r.files["dependants"+suffix+".tf"] = suffixed(twoDependants, suffix)
	r.moves += 2 * n
	r.resources = func(add func(resource)) {
		first(add)
		add(resource{name: "key" + suffix, count: n, arguments: func(i int) (string, string) { return idOf("user"+suffix, i), "" }})
		add(resource{name: "grant" + suffix, count: n, arguments: func(i int) (string, string) { return idOf("key"+suffix, i), idOf("user"+suffix, i) }})
	}
	return r
}

func suffixed(text, suffix string) string {
	for _, name := range []string{"items", "user", "key", "grant"} {
		text = strings.ReplaceAll(text, name, name+suffix)
	}
	return text
}

// edited has lost its first item since the apply, and has a new one in the middle.
func edited(n int) root {
	r := chained(n)
	r.item = func(i int) string {
		switch {
		case i < n/2:
			return quotedName(i + 1)
		case i == n/2:
			return `"new"`
		}
		return quotedName(i)
	}
	return r
}

func objects(n int) root {
	return withDependants(root{
		files: map[string]string{"main.tf": objectItems + `
resource "terraform_data" "user" {
  count            = length(var.items)
  triggers_replace = "${var.items[count.index].zone}/${var.items[count.index].name}"
  input            = lookup(element(var.items, count.index), "size")
}
`},
		items: n, item: objectItem, moves: n,
		resources: func(add func(resource)) {
			add(resource{name: "user", count: n, arguments: func(i int) (string, string) { return fmt.Sprintf("zone-%d/%s", i%3, nameOf(i)), sizeOf(i) }})
		},
	}, "", n)
}

func indexKeyed(n int) root {
	return root{
		files: map[string]string{"main.tf": objectItems + `
resource "terraform_data" "user" {
  for_each         = { for i, item in var.items : i => item }
  triggers_replace = each.value.name
  input            = each.value.size
}

resource "terraform_data" "key" {
  for_each         = { for i, item in var.items : i => item }
  triggers_replace = terraform_data.user[each.key].id
}
`},
		items: n, item: objectItem, moves: 2 * n,
		resources: func(add func(resource)) {
			add(resource{name: "user", count: n, textKeys: true, arguments: func(i int) (string, string) { return nameOf(i), sizeOf(i) }})
			add(resource{name: "key", count: n, textKeys: true, arguments: func(i int) (string, string) { return idOf("user", i), "" }})
		},
	}
}

// modules has n instances of a module, which holds a positional block of three.
func modules(n int) root {
	return root{
		files: map[string]string{"team/main.tf": stringItems + oneBlock, "main.tf": stringItems + `
module "team" {
  source = "./team"
  count  = length(var.items)
  items  = [for role in ["read", "write", "own"] : "${var.items[count.index]}-${role}"]
}
`},
		items: n, item: quotedName, moves: 4 * n,
		resources: func(add func(resource)) {
			for team := range n {
				add(resource{module: fmt.Sprintf("module.team[%d]", team), name: "user", count: 3, arguments: func(i int) (string, string) {
					return nameOf(team) + "-" + []string{"read", "write", "own"}[i], ""
				}})
			}
		},
	}
}

// families has n chained families in one root, each over a list of its own.
func families(n int) root {
	const length = 5
	r := root{files: map[string]string{}, resources: func(func(resource)) {}}
	for f := range n {
		suffix, others := fmt.Sprintf("_%d", f), r.resources
		var names []string
		for i := range length {
			names = append(names, quotedName(i))
		}
		r.files["main"+suffix+".tf"] = fmt.Sprintf("variable \"items%s\" {\n  default = [%s]\n}\n", suffix, strings.Join(names, ", ")) + suffixed(oneBlock, suffix)
		r.moves += length
		r.resources = func(add func(resource)) {
			others(add)
			add(resource{name: "user" + suffix, count: length, arguments: named})
		}
		r = withDependants(r, suffix, length)
	}
	return r
}
