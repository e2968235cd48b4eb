package syntax

import "testing"

// Each row holds spellings of one expression, which must differ from those of every other row.
func TestSame(t *testing.T) {
	rows := [][]string{
		{`a.b[0]`, `a["b"].0`, `"${(a).b[0]}"`},
		{`a.b["0"]`},
		{`1`, `1.0`},
		{`"1"`},
		{`a - b - c`, `(a - b) - c`},
		{`a - (b - c)`},
		{`f(a)`, "f(\na,\n)"},
		{`f(a...)`},
		{`{ a = 1 }`, `{ "a" : 1 }`},
		{`{ (a) = 1 }`},
		{`[for k, v in a : v]`},
		{`[for v, k in a : v]`},
		{`[for k, v in a : k if v]`},
		{`{ for k, v in a : k => v }`},
		{`{ for k, v in a : k => v... }`},
		{`a[*].b[0]`},
		{`a.*.b[0]`},
		{`a[*].b`, `a.*.b`},
		{`"${a}${b}"`},
		{`[a, b]`},
		{`a[b]`},
	}
	for i, row := range rows {
		for j, other := range rows {
			for _, text := range other {
				if got := Same(mustParse(t, row[0]).Expr, mustParse(t, text).Expr); got != (i == j) {
					t.Errorf("Same(%s, %s) = %t", row[0], text, got)
				}
			}
		}
	}
}

func TestAtom(t *testing.T) {
	equal := Canonical(mustParse(t, `a == b`).Expr)
	for text, want := range map[string]bool{`a == b`: false, `a != b`: true, `!(a == b)`: true, `!(a != b)`: false} {
		if atom, negated := Atom(mustParse(t, text).Expr); atom != equal || negated != want {
			t.Errorf("%s: got %s, %t", text, atom, negated)
		}
	}
}
