package addr

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

var wellFormed = map[string]Path{
	``:                   nil,
	`t.a`:                {{Block: Block{Managed, "t", "a"}}},
	`t.a[0]`:             {{Block{Managed, "t", "a"}, IntKey(0)}},
	`t.a["0"]`:           {{Block{Managed, "t", "a"}, StringKey("0")}},
	`t.a[""]`:            {{Block{Managed, "t", "a"}, StringKey("")}},
	`t.a["x\"\\\n$${}"]`: {{Block{Managed, "t", "a"}, StringKey("x\"\\\n${}")}},
	`t.module`:           {{Block: Block{Managed, "t", "module"}}},
	`data.t.a-b[2]`:      {{Block{Data, "t", "a-b"}, IntKey(2)}},
	`ephemeral.t.é`:      {{Block: Block{Ephemeral, "t", "é"}}},
	`module.m`:           {{Block: Call("m")}},
	`module.m["a.b]"].module.data[1].t.a`: {
		{Call("m"), StringKey("a.b]")}, {Call("data"), IntKey(1)}, {Block: Block{Managed, "t", "a"}}},
}

var malformed = []string{`t`, `t.`, `.a`, `module`, `data.t`, `t.a.id`, `t.a.t.b`, `t.a.module.m`, `t[0].a`, `module[0].m`, `module.m.t`,
	`t.a[0][1]`, `t.a[-1]`, `t.a[1.5]`, `t.a[1e30]`, `t.a[true]`, `t.a[x]`, `t.a[*]`, `t.a["${x}"]`, `t.a['x']`, `t.a["x`, `t.a t.b`, ` `, `resource.module.m`}

func TestParseAndString(t *testing.T) {
	for text, want := range wellFormed {
		if got, err := Parse(text); err != nil || !slices.Equal(got, want) || got.String() != text {
			t.Errorf("%s: got %#v, %v", text, got, err)
		}
	}
}

func TestParseGivesOneSpelling(t *testing.T) {
	for text, want := range map[string]string{`resource.t.a`: `t.a`, `t.a[ 01 ]`: `t.a[1]`, `t.a["e\u0301"]`: `t.a["é"]`} {
		if got, err := Parse(text); err != nil || got.String() != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range malformed {
		if got, err := Parse(text); err == nil || !strings.Contains(err.Error(), strconv.Quote(text)) {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range wellFormed {
		f.Add(text)
	}
	for _, text := range malformed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(path.String()); err != nil || !slices.Equal(again, path) {
			t.Errorf("%q is written %q, which reads as %q, %v", text, path, again, err)
		}
	})
}

// A key that reads back as another would move an object to an address that nothing declares.
func FuzzKeySurvivesQuoting(f *testing.F) {
	for _, seed := range []string{"", "a b", `"\`, "\n\r\t\x00\x7f", "${x}", "%{x}", "$", "$$", "$${x}", "$$${x}", "%%{x}", "$%{", "e\u0301", "😀", "\u2028\ufeff", "\U000e0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		key := StringKey(text)
		if path, err := Parse("t.a" + key.String()); err != nil || path.Last().Key != key {
			t.Errorf("%q is written %s, which reads as %s, %v", text, key, path, err)
		}
	})
}
