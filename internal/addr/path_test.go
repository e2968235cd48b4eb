package addr

import (
	"slices"
	"testing"
)

func mustParse(t *testing.T, text string) Path {
	t.Helper()
	path, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestDerivedPathsShareNothing(t *testing.T) {
	path := slices.Grow(mustParse(t, `module.m[0].t.a["x"]`), 4)
	module := path.Parent()
	for want, got := range map[string]Path{
		`module.m[0].module.b`:    module.Child(Call("b"), Key{}),
		`module.m[0].module.c[1]`: module.Child(Call("c"), IntKey(1)),
		`module.m[0].t.d`:         module.Join(mustParse(t, "t.d")),
		`module.m[0].t.a[2]`:      path.WithKey(IntKey(2)),
		`module.m.t.a`:            path.WithoutKeys(),
		`module.m[0].t.a["x"]`:    path,
	} {
		if got.String() != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestHasPrefixComparesWholeSteps(t *testing.T) {
	path := mustParse(t, `module.mm[0].module.n`)
	for prefix, want := range map[string]bool{``: true, `module.mm[0]`: true, path.String(): true,
		`module.mm`: false, `module.m[0]`: false, `module.mm["0"]`: false, path.String() + ".t.a": false} {
		if path.HasPrefix(mustParse(t, prefix)) != want {
			t.Errorf("%s: want %v", prefix, want)
		}
	}
}

func TestPathOrder(t *testing.T) {
	var paths []Path
	for _, text := range []string{``, `t.b`, `t.b[2]`, `t.b[10]`, `u.a`, `data.a.a`, `module.a`, `module.a.t.a`, `module.a[0]`} {
		paths = append(paths, mustParse(t, text))
	}
	wantAscending(t, paths, Path.Compare)
}
