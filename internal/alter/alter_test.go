package alter

import (
	"testing"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
)

func doubled(v *eval.Value) *eval.Value {
	n, _ := v.Int()
	return eval.Int(2 * n)
}

func TestCopies(t *testing.T) {
	sizes := func(a, b int) *eval.Value {
		return eval.Mapping(eval.Map, map[string]*eval.Value{"a": eval.Int(a), "b": eval.Int(b)}).With(eval.Secret)
	}
	own, other := config.Ref{Kind: config.ToVariable, Name: "a"}, config.Ref{Kind: config.ToLocal, Name: "a"}
	both := Chain(Set(eval.Int(3), own), nil, Only(doubled, own))
	for name, c := range map[string]struct{ got, want *eval.Value }{
		"a map keeps its keys and its mark": {Parts(sizes(1, 2), doubled), sizes(2, 4)},
		"a number has no parts":             {Parts(eval.Int(1), doubled), eval.Int(1)},
		"a field is left out":               {eval.Mapping(eval.Map, Fields(sizes(1, 2), "a")), eval.Mapping(eval.Map, map[string]*eval.Value{"b": sizes(1, 2).Attr("b")})},
		"alterations go in order":           {both(nil, eval.Leaf{Ref: own}, eval.Int(1)), eval.Int(6)},
		"a local is not the variable":       {both(nil, eval.Leaf{Ref: other}, eval.Int(1)), eval.Int(1)},
	} {
		if !eval.Same(c.got, c.want) {
			t.Errorf("%s: got %#v", name, c.got.Cty())
		}
	}
}
