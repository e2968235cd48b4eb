package funcs

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func TestTemplateWithImpureCallIsUnknown(t *testing.T) {
	for _, template := range []string{`$${timestamp()}`, `$${try(uuid(), 1)}`, `$${provider::aws::arn_parse(1)}`} {
		got, err := evaluate(t, New(t.TempDir()), `templatestring("`+template+`", {})`)
		if err != nil || got.IsKnown() {
			t.Errorf("%s = %#v, %v; want unknown", template, got, err)
		}
	}
}

func TestEachTableReadsItsOwnRoot(t *testing.T) {
	for _, want := range []string{"one", "other"} {
		dir := t.TempDir()
		writeFiles(t, dir, map[string]string{"name": want})
		if got, err := evaluate(t, New(dir), `core::file("name")`); err != nil || got.AsString() != want {
			t.Errorf("got %#v, %v; want %q", got, err, want)
		}
	}
}

// BenchmarkCall shows what a call costs beside that of the bare library function.
func BenchmarkCall(b *testing.B) {
	items := make([]cty.Value, 1000)
	for i := range items {
		items[i] = cty.StringVal(fmt.Sprint("item", i))
	}
	for _, c := range []struct {
		name    string
		library body
		args    []cty.Value
	}{
		{"upper", stdlib.UpperFunc.Call, items[:1]},
		{"format", stdlib.FormatFunc.Call, []cty.Value{cty.StringVal("%s-%02d"), items[0], cty.Zero}},
		{"element", stdlib.ElementFunc.Call, []cty.Value{cty.ListVal(items), cty.Zero}},
		{"length", stdlib.LengthFunc.Call, []cty.Value{cty.ListVal(items)}},
	} {
		f, _ := New(b.TempDir()).Lookup(c.name)
		for side, call := range map[string]body{"table": f.Call, "library": c.library} {
			b.Run(c.name+"/"+side, func(b *testing.B) {
				for b.Loop() {
					if _, err := call(c.args); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
