package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
)

func TestOverridesMergeAfterAllOtherFiles(t *testing.T) {
	m := files{
		"main.tf": `
resource "t" "a" {
  for_each = var.m
  kept     = 1
  replaced = 1
  rule { port = 1 }
  disk { size = 1 }
  lifecycle { prevent_destroy = true }
}
locals { l = 1 }
variable "v" {
  default   = 1
  sensitive = true
}
output "o" { value = 1 }`,
		"a_override.tf": `
resource "t" "a" {
  count    = 2
  replaced = 2
  dynamic "rule" { for_each = [] }
  lifecycle { create_before_destroy = true }
}
locals { l = 2 }
variable "v" { default = 2 }
output "o" { sensitive = true }`,
		"override.tf.json": `{"resource": {"t": {"a": {"replaced": 3}}}}`,
	}.module(t)
	block := m.Ordered[0]
	expect(t, arguments(m, block),
		"count = 2", "disk.size = 1", "dynamic.for_each = []", "for_each = var.m", "kept = 1",
		"lifecycle.create_before_destroy = true", "lifecycle.prevent_destroy = true", "replaced = 3")
	expect(t, []string{block.File.Name, block.Repeat().Name, m.FileOf(block.Repeat().SrcRange).Name}, "main.tf", "count", "a_override.tf")
	expect(t, []string{m.Text(m.Locals["l"].Expr), m.Text(m.Variables["v"].Default), m.Text(m.Outputs["o"].Body.Attributes["value"].Expr)}, "2", "2", "1")
	expect(t, []bool{m.Variables["v"].Sensitive, m.Outputs["o"].Sensitive, block.Syntax.Body.Attributes["count"] == nil}, true, true, true)
}

func TestVariables(t *testing.T) {
	for body, want := range map[string]string{
		``:                   "any text",
		`type = any`:         "any",
		`type = number`:      "number text",
		`type = "string"`:    "string text",
		`type = "list"`:      "list(any)",
		`type = map`:         "map(any)",
		`type = set(string)`: "set(string)",
		`type = nonsense(1)`: "any",
		`sensitive = "true"`: "any text sensitive",
		`sensitive = false`:  "any text",
		`ephemeral = true`:   "any text sensitive",
		`nullable = false`:   "any text not-null",
		`type = object({ a = optional(bool, true) })`: "object({a=bool}) defaults",
	} {
		v := files{"a.tf": "variable \"v\" {\n" + body + "\n}"}.module(t).Variables["v"]
		ty, defaults := v.Type()
		got := typeexpr.TypeString(ty)
		for i, has := range []bool{v.TakesText(), v.Sensitive, !v.Nullable, defaults != nil} {
			if has {
				got += []string{" text", " sensitive", " not-null", " defaults"}[i]
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestSignsOfARoot(t *testing.T) {
	for src, want := range map[string]string{
		`provider "p" {}`:               "false false []",
		`provider "p" { alias = "a" }`:  "false false []",
		`provider "p" { region = "a" }`: "true false []",
		"terraform {\ncloud {}\n}":      "false true []",
		"terraform {\nbackend \"s3\" {}\nrequired_version = \">= 1.1\"\n}": "false true [>= 1.1]",
	} {
		m := files{"a.tf": src}.module(t)
		if got := fmt.Sprint(m.HasProvider, m.Backend != nil, m.RequiredCore); got != want {
			t.Errorf("%s: got %s, want %s", src, got, want)
		}
	}
}

func TestIgnores(t *testing.T) {
	for list, want := range map[string]string{
		`all`:                 "[] true",
		`["*"]`:               "[] true",
		`[name, tags]`:        "[] true",
		`["tags.a"]`:          "[] true",
		`[tags[0]]`:           "[] true",
		`[tags.a, tags["b"]]`: "[a b] true",
		`[tags.a, tags]`:      "[] true",
		`[tags_all, a.tags]`:  "[] false",
	} {
		m := files{"a.tf": "resource \"t\" \"a\" {\nlifecycle { ignore_changes = " + list + " }\n}"}.module(t)
		if got := fmt.Sprint(m.Ordered[0].Ignores("tags")); got != want {
			t.Errorf("%s: got %s, want %s", list, got, want)
		}
	}
}

func TestIgnoreComments(t *testing.T) {
	const heard = "not silenced"
	for src, want := range map[string]string{
		"# tfmod:ignore a pool\nBLOCK {}":               "a pool",
		"//tfmod:ignore: a pool\r\n# more\r\nBLOCK {}":  "a pool",
		"\ufeff# tfmod:ignore\nBLOCK {}":                "",
		"\ufeffBLOCK {}":                                heard,
		"/* tfmod:ignore a pool */\nBLOCK {}":           "a pool",
		"BLOCK { # tfmod:ignore a pool\n}":              "a pool",
		"BLOCK {\n  count = 1 # tfmod:ignore a pool\n}": "a pool",
		"# tfmod:ignore\n\nBLOCK {}":                    heard,
		"# tfmod:ignored\nBLOCK {}":                     heard,
		"# tfmod:ignore\nlocals {}\nBLOCK {}":           heard,
		"locals {} # tfmod:ignore\nBLOCK {}":            heard,
		"BLOCK {}\n# tfmod:ignore\nlocals {}":           heard,
		"BLOCK {\n  a = \"# tfmod:ignore\"\n}":          heard,
		"BLOCK {\n  a = <<E\n# tfmod:ignore\nE\n}":      heard,
	} {
		m := files{"a.tf": strings.Replace(src, "BLOCK", `resource "t" "a"`, 1)}.module(t)
		got, silenced := m.Ordered[0].Silenced()
		if !silenced {
			got = heard
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", src, got, want)
		}
	}
}
