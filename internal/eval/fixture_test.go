package eval_test

import (
	"os"
	"path/filepath"
	"testing"

	ctyjson "github.com/zclconf/go-cty/cty/json"
	"golang.org/x/tools/txtar"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// load reads a txtar archive whose comment is the root's main.tf.
func load(t *testing.T, src string) *config.Tree {
	t.Helper()
	archive, dir := txtar.Parse([]byte(src)), t.TempDir()
	archive.Files = append(archive.Files, txtar.File{Name: "main.tf", Data: archive.Comment})
	files, err := txtar.FS(archive)
	if err == nil {
		err = os.CopyFS(dir, files)
	}
	if err != nil {
		t.Fatal(err)
	}
	return loadDir(t, dir)
}

func loadDir(tb testing.TB, dir string) *config.Tree {
	tb.Helper()
	dir, err := filepath.Abs(dir)
	if err != nil {
		tb.Fatal(err)
	}
	root, err := new(config.Loader).Tree(dir, filepath.Join(dir, ".terraform"))
	if err != nil {
		tb.Fatal(err)
	}
	return root
}

func parse(t *testing.T, text string) syntax.Expr {
	t.Helper()
	snippet, err := syntax.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return snippet.Expr
}

func value(t *testing.T, scope *eval.Scope, text string) *eval.Value {
	t.Helper()
	return scope.Eval(parse(t, text))
}

// show is a value as JSON, or "unknown", or "failure".
func show(v *eval.Value) string {
	switch {
	case v.Failed():
		return "failure"
	case !v.Known():
		return "unknown"
	}
	text, err := ctyjson.SimpleJSONValue{Value: v.Cty()}.MarshalJSON()
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// expect checks expressions against what show gives for them.
func expect(t *testing.T, scope *eval.Scope, wanted map[string]string) {
	t.Helper()
	for text, want := range wanted {
		if v := value(t, scope, text); show(v) != want {
			t.Errorf("%s = %s (%s), want %s", text, show(v), v.Why().What, want)
		}
	}
}
