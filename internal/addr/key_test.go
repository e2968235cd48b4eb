package addr

import (
	"cmp"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestKeyForms(t *testing.T) {
	type forms struct {
		text, literal, address  string
		isZero, isInt, isString bool
	}
	for key, want := range map[Key]forms{
		{}:             {isZero: true},
		IntKey(0):      {text: "0", literal: "0", address: "[0]", isInt: true},
		StringKey("0"): {text: "0", literal: `"0"`, address: `["0"]`, isString: true},
		StringKey(""):  {literal: `""`, address: `[""]`, isString: true},
	} {
		_, isInt := key.Int()
		if got := (forms{key.Text(), key.Literal(), key.String(), key.IsZero(), isInt, key.IsString()}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func wantAscending[T any](t *testing.T, items []T, compare func(a, b T) int) {
	t.Helper()
	for i, a := range items {
		for j, b := range items {
			if got := compare(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%v against %v gives %d", a, b, got)
			}
		}
	}
}

func TestKeyOrder(t *testing.T) {
	keys := []Key{{}, IntKey(2), IntKey(10)}
	for _, text := range []string{"", "2", "10", "1a", "B", "a"} {
		keys = append(keys, StringKey(text))
	}
	wantAscending(t, keys, Key.Compare)
}

func TestKeyOf(t *testing.T) {
	for want, value := range map[Key]cty.Value{IntKey(3): cty.NumberIntVal(3), StringKey("3"): cty.StringVal("3")} {
		if got, ok := KeyOf(value); !ok || got != want {
			t.Errorf("%#v gives %s, %v", value, got, ok)
		}
	}
	for _, value := range []cty.Value{cty.NullVal(cty.String), cty.UnknownVal(cty.String), cty.True, cty.NumberIntVal(-1), cty.NumberFloatVal(0.5), cty.PositiveInfinity} {
		if got, ok := KeyOf(value); ok {
			t.Errorf("%#v gives %s", value, got)
		}
	}
}
