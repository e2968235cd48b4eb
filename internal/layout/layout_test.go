package layout_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/addr"
	"github.com/tfmod/tfmod/internal/layout"
	"github.com/tfmod/tfmod/internal/state"
	"github.com/tfmod/tfmod/internal/statetree"
)

func path(t *testing.T, text string) addr.Path {
	t.Helper()
	parsed, err := addr.Parse(strings.ReplaceAll(text, "'", `"`))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// The outcomes are those of tofu and terraform. MODULE: before a statement declares it in that module.
func TestStatements(t *testing.T) {
	for _, c := range []struct{ state, statements, want string }{
		{"t.a[0]", "t.b[0]>t.b['x'] t.a>t.b", "t.b['x']"},
		{"t.a[0]", "t.a>t.b t.a[0]>t.a['x']", "t.b['x']"},
		{"t.a[0]", "t.a>t.b t.a[0]>t.b['x']", "cycle"},
		{"t.a", "t.a[0]>t.a['x'] t.a>t.a[0]", "t.a['x']"},
		{"t.a", "t.a>t.a['x'] t.a[0]>t.a['x']", "ambiguous"},
		{"t.a[0]", "t.a[0]>t.a['x'] t.a[0]>t.a['y']", "ambiguous"},
		{"t.a[0]", "t.a[0]>t.a['x'] t.a[0]>t.a['x']", "t.a['x']"},
		{"t.a[0]", "t.a['0']>t.a['x']", "t.a[0]"},
		{"t.a['0']", "t.a['0']>t.a['1'] t.a['1']>t.a['0']", "cycle"},
		{"t.a[0] t.a['x']", "t.a[0]>t.a['x']", "t.a[0] t.a['x']"},
		{"t.a[0]", "module.m.t.a[0]>module.m.t.a['x'] t.a>module.m.t.a", "module.m.t.a['x']"},
		{"module.c[0].t.a[0]", "module.c.t.a[0]>module.c.t.a['x']", "module.c[0].t.a[0]"},
		{"module.c[0].t.a[0]", "module.c['p'].t.a[0]>module.c['p'].t.a['x'] module.c[0]>module.c['p']", "module.c['p'].t.a['x']"},
		{"module.c[0].t.a[0]", "module.c[0]>module.c['p'] module.c[0].t.a[0]>module.c[0].t.a['x']", "module.c['p'].t.a['x']"},
		{"module.c[0].t.a[0]", "module.c[0]>module.c['p'] module.c[0].t.a[0]>module.c['p'].t.a['x']", "cycle"},
		{"module.c[0].t.a module.c[1].t.a", "module.c[0]>module.c['p'] module.c:t.a>t.b", "module.c[1].t.b module.c['p'].t.b"},
		{"module.c[0].t.a[0]", "module.c:t.a[0]>t.a['x'] module.c[0].t.a[0]>module.c[0].t.a['y']", "ambiguous"},
		{"module.c[1].t.a", "module.c>module.d", "module.d[1].t.a"},
		{"module.c.t.a", "module.c>module.c[0]", "module.c[0].t.a"},
	} {
		var resources []string
		for text := range strings.FieldsSeq(c.state) {
			at, key := path(t, text), ""
			if !at.Last().Key.IsZero() {
				key = `"index_key":` + at.Last().Key.Literal() + ","
			}
			resources = append(resources, fmt.Sprintf(`{"module":%q,"mode":"managed","type":"t","name":%q,"instances":[{%s"attributes":{}}]}`, at.Parent(), at.Last().Block.Name, key))
		}
		s, err := state.Parse("state", []byte(`{"version":4,"lineage":"x","resources":[`+strings.Join(resources, ",")+`]}`))
		if err != nil {
			t.Fatal(err)
		}
		var statements []*layout.Statement
		for text := range strings.FieldsSeq(c.statements) {
			module, move, declared := strings.Cut(text, ":")
			if !declared {
				module, move = "", text
			}
			from, to, _ := strings.Cut(move, ">")
			statements = append(statements, &layout.Statement{Module: path(t, module), From: path(t, from), To: path(t, to)})
		}
		if got := outcome(statetree.Of(s), statements); got != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.state, c.statements, got, c.want)
		}
	}
}

func outcome(root *statetree.Node, statements []*layout.Statement) string {
	set := layout.NewSet(statements)
	switch {
	case len(set.Cycles) > 0:
		return "cycle"
	case slices.ContainsFunc(statements, func(s *layout.Statement) bool { return len(set.Rivals(s)) > 0 }):
		return "ambiguous"
	}
	set.Apply(root)
	var addresses []string
	for at := range root.Managed(nil) {
		addresses = append(addresses, strings.ReplaceAll(at.String(), `"`, "'"))
	}
	return strings.Join(addresses, " ")
}
