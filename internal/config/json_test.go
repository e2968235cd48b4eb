package config

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfmod/tfmod/internal/edit"
	"github.com/tfmod/tfmod/internal/syntax"
)

func jsonModule(t *testing.T, src string) *Module {
	t.Helper()
	return files{"a.tf.json": src}.module(t)
}

func TestJSONReadsLikeNativeSyntax(t *testing.T) {
	m := jsonModule(t, `{
  "//": "${not read",
  "data": null,
  "variable": {"v": {"type": "list(string)", "default": ["${text"], "description": "${"}},
  "resource": [{"t": {"a": {
    "count": "${length(var.v)}",
    "depends_on": ["t.b[0]"],
    "lifecycle": {"ignore_changes": "all"},
    "dynamic": {"rule": {"for_each": "${var.v}", "content": {"port": 80}}}
  }}}, {"t": {"b": [{}], "c": null}}],
  "moved": [{"from": "t.b", "to": "t.b[\"x\"]"}],
  "terraform": {"required_version": ">= 1.1"}
}`)
	expect(t, arguments(m, m.Ordered[0]),
		"count = length(var.v)", "depends_on = [t.b[0]]", "dynamic.content.port = 80", "dynamic.for_each = var.v", "lifecycle.ignore_changes = all")
	ty, _ := m.Variables["v"].Type()
	expect(t, []string{ty.FriendlyName(), m.Text(m.Variables["v"].Default), m.Moved[0].To.String(), m.RequiredCore[0]},
		"list of string", `["$${text"]`, `t.b["x"]`, ">= 1.1")
	expect(t, []int{len(m.Ordered), m.Ordered[0].At().Line}, 2, 6)
}

func TestJSONTextIsNativeSyntax(t *testing.T) {
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{"a": cty.MapVal(map[string]cty.Value{"k": cty.StringVal("v")})}}
	for _, value := range []string{
		`"${a[\"k\"]}"`, `"say \"${a[\"k\"]}\"\n\\"`, `"a\/b"`, `"$${a}"`, `"%{ for k in a }\"${k}\"%{ endfor }"`, `"${\n1 +\n2}"`,
		`[1, -1.5e3, null, true, "${a[\"k\"]}"]`, `{"for": {}, "${a.k}": []}`,
	} {
		m := jsonModule(t, `{"locals": {"l": `+value+`}}`)
		want, wantDiags := m.Locals["l"].Expr.Value(ctx)
		text := m.Text(m.Locals["l"].Expr)
		snippet, err := syntax.Parse(text)
		if err != nil || wantDiags.HasErrors() {
			t.Errorf("%s as %s: %v %v", value, text, err, wantDiags)
		} else if got, _ := snippet.Expr.Value(ctx); !got.RawEquals(want) {
			t.Errorf("%s as %s: got %#v, want %#v", value, text, got, want)
		}
	}
}

func TestLargeGeneratedJSONLoads(t *testing.T) {
	m := jsonModule(t, `{"locals": {"l": [`+strings.Repeat(`"${f(g(a, \"k\"))}",`, 1000)+`1]}}`)
	expect(t, []int{len(syntax.Children(m.Locals["l"].Expr))}, 1001)
}

func TestEditingJSONChangesOnlyTheStringsConcerned(t *testing.T) {
	const src = `{"resource": {"t": {"b": {
	"plain":  "t.a[0] \u00e9\/",
	"twice":  "\u00e9<${t.a[0].id}>\n${t.a[0].id}",
	"rule":   {"id": "${t.a[0].id}"},
	"rule":   {"${t.a[0].id}": 1},
	"depends_on": ["t.a[0]"]
}}},
"ephemeral": {"t": {"c": {"depends_on": ["t.a[0]"]}}}}` + "\r\n"
	const want = `{"resource": {"t": {"b": {
	"plain":  "t.a[0] \u00e9\/",
	"twice":  "é<${t.a[\"x\"].id}>\n${t.a[\"x\"].id}",
	"rule":   {"id": "${t.a[\"x\"].id}"},
	"rule":   {"${t.a[\"x\"].id}": 1},
	"depends_on": ["t.a[\"x\"]"]
}}},
"ephemeral": {"t": {"c": {"depends_on": ["t.a[\"x\"]"]}}}}` + "\r\n"
	file := jsonModule(t, src).Files[0]
	var splices []edit.Splice
	for _, argument := range syntax.Arguments(file.Body) {
		syntax.Free(argument.Expr, nil, func(e *hclsyntax.ScopeTraversalExpr) {
			key := e.Traversal[2].SourceRange()
			splices = append(splices, edit.Splice{Start: key.Start.Byte, End: key.End.Byte, Text: `["x"]`})
		})
	}
	if got, err := file.Apply(splices); err != nil || string(got) != want {
		t.Errorf("got %v\n%s", err, got)
	}
	for name, bad := range map[string]edit.Splice{"structure": {Start: 1, End: 2}, "overlap": splices[0], "two strings": {Start: len(src), End: len(file.Text)}} {
		if _, err := file.Apply([]edit.Splice{splices[0], bad}); err == nil {
			t.Errorf("%s: the edit was made", name)
		}
	}
}
