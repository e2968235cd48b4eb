package eval_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// chain declares local.last as n steps from first; @ in step is the local before.
func chain(n int, first, step string) string {
	var src strings.Builder
	fmt.Fprintf(&src, "variable \"given\" {}\nlocals {\nl0 = %s\nlast = local.l%d\n", first, n)
	for i := range n {
		fmt.Fprintf(&src, "l%d = %s\n", i+1, strings.ReplaceAll(step, "@", fmt.Sprint("local.l", i)))
	}
	return src.String() + "}\n"
}

// cubic takes a billion rounds and builds nothing.
const cubic = `[for a in range(1000) : a if length([for b in range(1000) : b if length([for c in range(1000) : c if a + b + c < 0]) > 0]) == 0]`

func TestCancellingEndsTheEvaluation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w := eval.New(load(t, "variable \"on\" { default = true }\nlocals { last = var.on ? "+cubic+" : [] }"), eval.Options{
		Context: ctx,
		Alter:   func(_ *eval.Scope, _ eval.Leaf, v *eval.Value) *eval.Value { cancel(); return v },
	})
	if v := value(t, w.Root, "try(local.last, 1)"); !v.Failed() || w.Err() == nil || !strings.Contains(w.Err().Cause, "interrupted") {
		t.Errorf("kind %d, error %v", v.Kind(), w.Err())
	}
}

func TestRunawaysAreRefused(t *testing.T) {
	for name, src := range map[string]string{
		"count":    "resource \"t\" \"a\" { count = 1e9 }\nlocals { last = t.a }",
		"tuple":    chain(60, "1", "[@, @]"),
		"concat":   chain(60, "[1]", "concat(@, @)"),
		"text":     chain(60, `"ab"`, `"${@}${@}"`),
		"number":   chain(60, "3", "@ * @"),
		"product":  chain(60, "[1, 2]", "setproduct(@, @)"),
		"try":      chain(60, "1", "try([@, @], 1)"),
		"depth":    chain(30_000, "1", "@"),
		"infinity": "locals { last = \"k${1e999999999}\" }",
		"steps":    "locals { last = " + cubic + " }",
		"sets":     "locals { last = [for a in range(1000) : a if length(setproduct(toset(range(1000)), toset(range(a % 200)))) < 0] }",
		"union":    "locals { last = length(setunion(setproduct(range(1000), range(50)), [[\"a\", 1]])) }",
		"encoding": "locals { last = jsonencode(setproduct(toset(range(1000)), range(50))) }",
		"pattern":  "locals { last = [for a in range(100) : regexall(\"x${a}\", format(\"%1000000d\", a))] }",
		"loops":    "locals { last = [for a in range(1000) : [for b in range(1000) : [a, b, range(1000)]]] }",
	} {
		t.Run(name, func(t *testing.T) {
			w := eval.New(load(t, src), eval.Options{})
			v := value(t, w.Root, "local.last")
			if err := w.Err(); !v.Failed() || err == nil || err.Code != "limit" || err.At.Line == 0 {
				t.Errorf("kind %d, error %v", v.Kind(), err)
			}
		})
	}
}

func TestLargeFileIsUnknown(t *testing.T) {
	path := filepath.Join(t.TempDir(), "image.zip")
	if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, 100<<20)); err != nil {
		t.Fatal(err)
	}
	w := eval.New(load(t, ""), eval.Options{})
	if v := value(t, w.Root, fmt.Sprintf("filesha256(%q)", path)); v.Op() != "filesha256" || w.Err() != nil {
		t.Errorf("kind %d, error %v", v.Kind(), w.Err())
	}
}

func TestForkAltersNoUndeclaredVariable(t *testing.T) {
	fork := eval.New(load(t, ""), eval.Options{}).Root.Fork(func(*eval.Scope, eval.Leaf, *eval.Value) *eval.Value { return eval.Int(1) }, nil)
	expect(t, fork, map[string]string{"var.absent": "unknown"})
}

func TestSharedSymbolsStayCheap(t *testing.T) {
	for _, step := range []string{"concat(@, @)", `"${@}${@}"`, "try(@.a, @.b)", "@ ? @ : @", "[@, @][var.given]", "[@.a, @.b][var.given]"} {
		root := load(t, chain(60, "var.given", step))
		a, b := value(t, eval.New(root, eval.Options{}).Root, "local.last"), value(t, eval.New(root, eval.Options{}).Root, "local.last")
		if a.Kind() != eval.Symbol || !eval.Same(a, b) || a.Why().UntilApply {
			t.Errorf("%s: kind %d, %+v", step, a.Kind(), a.Why())
		}
	}
}

func TestSelfReferenceFails(t *testing.T) {
	w := eval.New(load(t, `
locals {
  a = [local.b]
  b = local.a
}
resource "t" "a" { name = t.a.name }
module "m" {
  source = "./m"
  in     = try(module.m, null)
}
-- m/main.tf --
variable "in" {}
output "out" { value = var.in }
`), eval.Options{})
	expect(t, w.Root, map[string]string{"local.a": "failure", "t.a.name": "unknown", "can(module.m.out)": "unknown"})
	if w.Err() != nil {
		t.Error(w.Err())
	}
}

func TestForksDoNotUseUpTheInstances(t *testing.T) {
	w := eval.New(load(t, "module \"m\" { source = \"./m\" }\n-- m/main.tf --\nresource \"t\" \"a\" { count = 70000 }\noutput \"n\" { value = length(t.a) }"), eval.Options{})
	for range 3 {
		expect(t, w.Root.Fork(nil, nil), map[string]string{"module.m.n": "70000"})
	}
}

var oddValues = []string{
	"null", "var.absent", `""`, "-1", "0.5", "1e30", "true", "[]", "{}", "[null, [1]]", "var.none", "var.ports", "var.sizes",
	"var.secrets", "module.one", "module.counted", "any", "[any, 1]", "given", "[given]", "[1, 2][given]", "toset([any, [1]])",
}

// exercise panics if evaluation does, or if one of the methods that every value has does.
func exercise(t *testing.T, scope *eval.Scope, text string) {
	snippet, err := syntax.Parse(text)
	if err != nil {
		return
	}
	defer func() {
		if r := recover(); r != nil {
			t.Errorf("%s: %v", text, r)
		}
	}()
	env := scope.Env().With("any", eval.Sample("s")).With("given", eval.Input("given"))
	v := env.Eval(snippet.Expr)
	_, _, _, _ = v.Cty(), v.Type(), v.Why(), eval.AsForEach(v)
	if again := env.Eval(snippet.Expr); scope.World().Err() == nil && !eval.Same(v, again) {
		t.Errorf("%s differs from itself", text)
	}
}

func TestOddOperands(t *testing.T) {
	root := loadDir(t, "testdata/known")
	forms := []string{"A[B]", "A == B", "A % B", "A / B", "A && B", "true ? A : B", "A[*][B]", `"${A}${B}"`, "{ (A) = B }", "{ for k, v in A : v => k... if B }", "merge(A, B...)", "tolist([A, B])", "toset([A, B])", "tomap({ a = A, b = B })", "lookup(A, \"a\", B)", "slice(A, 0, B)"}
	for name := range strings.FieldsSeq("element zipmap index contains lookup concat merge coalescelist coalesce range setproduct chunklist setunion formatlist try") {
		forms = append(forms, name+"(A, B)")
	}
	for name := range strings.FieldsSeq("length flatten keys values reverse one distinct tolist toset tomap tostring nonsensitive sort jsonencode can") {
		forms = append(forms, name+"(true ? A : B)")
	}
	for _, form := range forms {
		for _, a := range oddValues {
			scope := eval.New(root, eval.Options{}).Root
			for _, b := range oddValues {
				exercise(t, scope, strings.NewReplacer("A", "("+a+")", "B", "("+b+")").Replace(form))
			}
		}
	}
}

func FuzzEval(f *testing.F) {
	for i, text := range cases(f, "known") {
		if i%10 == 0 {
			f.Add(text)
		}
	}
	root := loadDir(f, "testdata/known")
	f.Fuzz(func(t *testing.T, text string) {
		// Generated paths must not reach the files of the machine.
		if !strings.Contains(text, "file") && syntax.CheckNesting([]byte(text)) == nil {
			exercise(t, eval.New(root, eval.Options{}).Root, text)
		}
	})
}
