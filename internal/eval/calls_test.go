package eval_test

import (
	"testing"

	"github.com/tfmod/tfmod/internal/eval"
)

func TestRememberedCallsGiveTheSameValues(t *testing.T) {
	root, calls := load(t, ""), eval.Calls{}
	for _, text := range []string{
		`upper("a")`, `upper(sensitive("a"))`, `upper("a")`, `md5("a")`,
		`jsonencode(1)`, `jsonencode("1")`, `jsonencode(true)`, `jsonencode("true")`,
		`cidrsubnet("10.0.0.0/8", 8, 1)`, `cidrsubnet("10.0.0.0/8", 1, 8)`, `cidrsubnet("10.0.0.0/8", 1, 8)`,
	} {
		want := value(t, eval.New(root, eval.Options{}).Root, text)
		if got := value(t, eval.New(root, eval.Options{Calls: calls}).Root, text); !eval.Same(got, want) {
			t.Errorf("%s is %s, want %s", text, show(got), show(want))
		}
	}
	if len(calls) == 0 {
		t.Error("no call is remembered")
	}
}
