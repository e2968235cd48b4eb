package state

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/secret"
)

// valueOf evaluates an expression that spells out an expected value.
func valueOf(t *testing.T, text string) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	value, diags := expr.Value(&hcl.EvalContext{
		Variables: map[string]cty.Value{
			"unknown": cty.DynamicVal, "no_string": cty.NullVal(cty.String), "no_strings": cty.ListValEmpty(cty.String),
			"secret": cty.StringVal("s").Mark(secret.Mark), "secrets": cty.TupleVal([]cty.Value{cty.StringVal("s")}).Mark(secret.Mark),
		},
		Functions: map[string]function.Function{
			"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
			"toset":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
			"tomap":  stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		},
	})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return value
}

func wantValue(t *testing.T, got cty.Value, want string) {
	t.Helper()
	if value := valueOf(t, want); !got.RawEquals(value) {
		t.Errorf("got  %#v\nwant %#v", got, value)
	}
}

var values = []struct{ name, kind, json, paths, want string }{
	{"scalars", "t", `["a\"\\\/\u00e9\ud83d\ude00\\", -3, 0.1, 1e2, 12345678901234567890, true, null]`, ``, `["a\"\\/é😀\\", -3, 0.1, 100, 12345678901234567890, true, null]`},
	{"containers", "t", `{"b": [], "c": {}, "d": [{"e": 1}]}`, ``, `{b = [], c = {}, d = [{e = 1}]}`},
	{"wrapped string", "t", `{"value": "x", "type": "string"}`, ``, `"x"`},
	{"wrapped null", "t", `{"value": null, "type": "string"}`, ``, `no_string`},
	{"wrapped in a block", "t", `[{"b": {"value": 1, "type": "number"}}]`, ``, `[{b = 1}]`},
	{"wrapped collections", "t", `{"value": [["b", "a"], [], {"k": [1]}], "type": ["tuple", [["set", "string"], ["list", "string"], ["map", ["list", "number"]]]]}`,
		``, `[toset(["a", "b"]), no_strings, tomap({k = tolist([1])})]`},
	{"block with a wrapper's fields", "t", `[{"type": "string", "value": "x"}]`, ``, `[{type = "string", value = "x"}]`},
	{"no type", "t", `{"value": "x", "type": "TXT"}`, ``, `{type = "TXT", value = "x"}`},
	{"further field", "t", `{"value": "x", "type": "string", "z": 1}`, ``, `{type = "string", value = "x", z = 1}`},
	{"typed value with a wrapper's fields", "t", `{"value": {"value": "x", "type": "string"}, "type": ["map", "string"]}`, ``, `tomap({type = "string", value = "x"})`},
	{"sorted wrapper of a collection", "t", `{"type": ["list", "string"], "value": ["x"]}`, ``, `tolist(["x"])`},
	{"sorted wrapper in terraform_data", "terraform_data", `{"type": "string", "value": "x"}`, ``, `"x"`},
	{"value that does not fit its type", "t", `{"value": ["x", 1], "type": ["list", "string"]}`, ``, `["x", 1]`},
	{"secret", "t", `"s"`, `[[{"type":"get_attr","value":"a"}]]`, `secret`},
	{"secret part", "t", `["x", {"k": "s", "l": "y"}]`,
		`[[{"type":"get_attr","value":"a"},{"type":"index","value":{"value":1,"type":"number"}},{"type":"index","value":{"value":"k","type":"string"}}]]`,
		`["x", {k = secret, l = "y"}]`},
	{"secret member of a set", "t", `["s"]`, `[[{"type":"get_attr","value":"a"},{"type":"index","value":{"value":"s","type":"string"}}]]`, `secrets`},
	{"step that is not understood", "t", `["s"]`, `[[{"type":"get_attr","value":"a"},{"type":"index","value":{"value":{}}}]]`, `secrets`},
	{"path that is not understood", "t", `"s"`, `[{"a": 1}]`, `secret`},
	{"another attribute is secret", "t", `"x"`, `[[{"type":"get_attr","value":"b"}]]`, `"x"`},
}

func objectOf(kind, value, paths string) string {
	return rawState(rawResource(kind, `{"attributes": {"a": `+value+`}, "sensitive_attributes": `+cmp.Or(paths, "[]")+`}`))
}

func TestAttributeValues(t *testing.T) {
	for _, c := range values {
		t.Run(c.name, func(t *testing.T) {
			o := mustParse(t, objectOf(c.kind, c.json, c.paths)).Resources[0].Objects[0]
			wantValue(t, o.Attributes(), "{a = "+c.want+"}")
			one, _ := o.Attribute("a")
			wantValue(t, one, c.want)
		})
	}
}

func TestNamesAndAbsentAttributes(t *testing.T) {
	objects := mustParse(t, rawState(rawResource("t", `{"index_key": 0, "attributes": {"b": null, "a": {"c": 1}}}, {"index_key": 1}`))).Resources[0].Objects
	if _, found := objects[0].Attribute("c"); found || !slices.Equal(objects[0].Names(), []string{"a", "b"}) || objects[1].Names() != nil {
		t.Errorf("found c: %v; names %q and %q", found, objects[0].Names(), objects[1].Names())
	}
	wantValue(t, objects[1].Attributes(), "{}")
}

func TestFlatAttributes(t *testing.T) {
	s := mustParse(t, rawState(rawResource("t", `{"attributes_flat": {"id": "i-1", "tags.%": "1", "tags.Name": "x"}}`)))
	wantValue(t, s.Resources[0].Objects[0].Attributes(), `{id = "i-1", tags = unknown}`)
}

func TestAHugeAttributeIsUnknown(t *testing.T) {
	s := mustParse(t, withAttributes(`{"id": "x", "a": [`+strings.Repeat("0,", maxValues)+`0]}`))
	wantValue(t, s.Resources[0].Objects[0].Attributes(), `{id = "x", a = unknown}`)
}

// Hashed as sets, these would never finish.
func TestDeeplyNestedSetsAreTuples(t *testing.T) {
	value, kind := `[]`, `["set", "string"]`
	for range 60 {
		value, kind = `[[], `+value+`]`, `["set", `+kind+`]`
	}
	got, _ := mustParse(t, objectOf("t", `{"value": `+value+`, "type": `+kind+`}`, "")).Resources[0].Objects[0].Attribute("a")
	if !got.Type().IsTupleType() {
		t.Errorf("got a %s", got.Type().FriendlyName())
	}
}

// FuzzAttributes holds the scanner against encoding/json, and the decoder against cty's.
func FuzzAttributes(f *testing.F) {
	for _, c := range values {
		f.Add(c.json, c.paths)
	}
	f.Fuzz(func(t *testing.T, value, paths string) {
		s, err := Parse("state", []byte(objectOf("t", value, paths)))
		if !json.Valid([]byte(value)) || !utf8.ValidString(value) {
			if scan := newCursor([]byte(value + " ")); scan.skip(0) == nil && scan.peek() == 0 && scan.at > len(value) {
				t.Fatal("accepted what is not JSON")
			}
			return
		}
		if err != nil {
			if paths == "" {
				wantCode(t, err, finding.CodeLimit)
			}
			return
		}
		got, _ := s.Resources[0].Objects[0].Attributes().UnmarkDeep()
		var want ctyjson.SimpleJSONValue
		if paths != "" || strings.Contains(value, "value") || want.UnmarshalJSON([]byte(`{"a":`+value+`}`)) != nil {
			return
		}
		if !got.RawEquals(want.Value) {
			t.Errorf("got %#v, want %#v", got, want.Value)
		}
	})
}
