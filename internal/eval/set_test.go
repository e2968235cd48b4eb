package eval_test

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/eval/funcs"
	"github.com/tfmod/tfmod/internal/syntax"
)

// The order of a set decides which item an index stands for, so it has to be cty's.
func TestSetsAreThoseOfCty(t *testing.T) {
	library := &hcl.EvalContext{Functions: map[string]function.Function{}}
	for _, name := range []string{"toset", "tolist", "tomap", "setunion", "setintersection", "setsubtract", "setproduct"} {
		library.Functions[name], _ = funcs.New(t.TempDir()).Lookup(name)
	}
	scope := eval.New(load(t, ""), eval.Options{}).Root
	for _, text := range []string{
		`toset([10, 9, -1, 0.5, 9, null, 1e12])`,
		`toset([true, null, false, true])`,
		`toset(["b", null, "a\"", "a"])`,
		`toset([[10], [9], [0], [-3], [0.25], [12345678902], [12345678901], [9999999999], [1]])`,
		`toset([{ b = "x", a = 2 }, { b = "é\n", a = 10 }, { b = "x y", a = 2 }, { b = "x", a = 2 }])`,
		`toset([tomap({ b = true }), tomap({ a = false, c = true }), tomap({ a = false })])`,
		`toset([tolist(["a", "b"]), tolist(["a"]), tolist(["a", null])])`,
		`toset([toset([10, 9]), toset([2])])`,
		`setproduct(toset([10, 9]), ["b", "a", "b"])`,
		`setproduct(toset(["a"]), [1, "x"], toset([true, false]))`,
		`setunion([10, 9], toset([9, 1]), [])`,
		`setunion([10, 9], ["9"])`,
		`setintersection(["a", "b", "c"], ["c", "a"], toset(["a", "c", "d"]))`,
		`setintersection(["a"], [])`,
		`setsubtract([{ a = 1 }, { a = 2 }], [{ a = 1 }])`,
		`setsubtract([], [1])`,
	} {
		snippet, err := syntax.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		want, diags := snippet.Expr.Value(library)
		if diags.HasErrors() {
			t.Fatal(diags)
		}
		if got := value(t, scope, text); !eval.Same(got, eval.FromCty(want)) || !got.Type().Equals(want.Type()) {
			t.Errorf("%s is %#v, or in another order, and not %#v", text, got.Cty(), want)
		}
	}
}
