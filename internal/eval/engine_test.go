package eval_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/internal/testenv"
)

// cases lists the source of the expressions in a folder of testdata.
func cases(tb testing.TB, folder string) []string {
	tb.Helper()
	src, err := os.ReadFile(filepath.Join("testdata", folder, "cases.hcl"))
	if err != nil {
		tb.Fatal(err)
	}
	file, diags := hclsyntax.ParseConfig(src, "cases.hcl", hcl.InitialPos)
	if diags.HasErrors() {
		tb.Fatal(diags)
	}
	var texts []string
	for _, e := range syntax.Children(file.Body.(*hclsyntax.Body).Attributes["cases"].Expr) {
		texts = append(texts, syntax.Source(src).Text(e))
	}
	return texts
}

// engine copies a folder of testdata, gives it an output for each case, and returns a way to run tofu there.
func engine(t *testing.T, folder, format string, texts []string) func(args ...string) []byte {
	t.Helper()
	tofu, dir := testenv.Tool(t, "tofu"), t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", folder))); err != nil {
		t.Fatal(err)
	}
	var outputs strings.Builder
	for i, text := range texts {
		fmt.Fprintf(&outputs, "output \"case%d\" {\n sensitive = true\n value = %s\n}\n", i, fmt.Sprintf(format, text))
	}
	if err := os.WriteFile(filepath.Join(dir, "outputs.tf"), []byte(outputs.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(args ...string) []byte {
		t.Helper()
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), tofu, append(args, "-no-color")...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), testenv.Offline()...), &stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("tofu %s: %v\n%s", args[0], err, &stderr)
		}
		return out
	}
	run("init")
	return run
}

func decode[T any](t *testing.T, src []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(src, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestValuesAreThoseOfTofu(t *testing.T) {
	t.Parallel()
	texts := cases(t, "known")
	// The extra brackets keep the fallback apart from a null, and the marks of the value from try.
	run := engine(t, "known", "try([for v in [%s] : [v, issensitive(v), issensitive(jsonencode(v))]][0], [])", texts)
	run("apply", "-auto-approve")
	outputs := decode[map[string]struct {
		Type  cty.Type
		Value json.RawMessage
	}](t, run("output", "-json"))
	scope := eval.New(loadDir(t, "testdata/known"), eval.Options{}).Root
	for i, text := range texts {
		output := outputs[fmt.Sprint("case", i)]
		answer, err := ctyjson.Unmarshal(output.Value, output.Type)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if problem := compare(value(t, scope, text), answer.AsValueSlice()); problem != "" {
			t.Errorf("%s: %s", text, problem)
		}
	}
}

// compare takes tofu's answer: nothing for an error, or the value, whether it is sensitive, and whether a part is.
func compare(got *eval.Value, answer []cty.Value) string {
	switch {
	case len(answer) == 0 && got.Failed():
		return ""
	case len(answer) == 0:
		return fmt.Sprintf("got %#v, but tofu fails", got.Cty())
	case got.Failed():
		return fmt.Sprintf("%s, but tofu gives %#v", got.Cause(), answer[0])
	}
	got = withOutputs(got)
	switch {
	case !got.Known():
		return fmt.Sprintf("depends on %s, but tofu gives %#v", got.Why().What, answer[0])
	case !got.Cty().RawEquals(answer[0]):
		return fmt.Sprintf("got %#v, but tofu gives %#v", got.Cty(), answer[0])
	case got.Has(eval.Secret) != answer[1].True() || got.Holds(eval.Secret) != answer[2].True():
		return fmt.Sprintf("is and holds a secret: %t, %t; in tofu: %t, %t", got.Has(eval.Secret), got.Holds(eval.Secret), answer[1].True(), answer[2].True())
	}
	return ""
}

// withOutputs replaces each instance of a module by the object of its outputs.
func withOutputs(v *eval.Value) *eval.Value {
	if v.Kind() == eval.Whole {
		fields := map[string]*eval.Value{}
		for name := range v.Instance().Module().Tree.Module.Outputs {
			fields[name] = v.Attr(name)
		}
		return eval.Mapping(eval.Object, fields)
	}
	if v.Known() || v.Len() == 0 {
		return v
	}
	items := make([]*eval.Value, v.Len())
	for i := range items {
		items[i] = withOutputs(v.At(i))
	}
	return v.Rebuild(v.Keys(), items)
}

func TestKnownIsWhatAPlanKnows(t *testing.T) {
	t.Parallel()
	texts := cases(t, "unknown")
	// jsonencode is unknown as soon as a part of its argument is.
	run := engine(t, "unknown", "jsonencode(%s)", texts)
	run("plan", "-out=plan")
	plan := decode[struct {
		Outputs map[string]struct{ After *string } `json:"output_changes"`
	}](t, run("show", "-json", "-plan=plan"))
	scope := eval.New(loadDir(t, "testdata/unknown"), eval.Options{}).Root
	for i, text := range texts {
		want := "unknown"
		if after := plan.Outputs[fmt.Sprint("case", i)].After; after != nil {
			want = *after
		}
		if got := show(value(t, scope, text)); got != want {
			t.Errorf("%s: got %s, but the plan has %s", text, got, want)
		}
	}
}
