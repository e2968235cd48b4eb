package pin

import (
	"slices"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/secret"
	"github.com/tfmod/tfmod/transform/internal/flow"
)

// A pick from a list of plain values is pinned by the value. A new item picks as before.
//
//	element(var.zones, i)  →  try(local.pins[each.key], element(var.zones, i))
//	var.zones[0]           →  local.pin
func valueReader(use *flow.Use) *reader {
	return &reader{Use: use, live: use.Term, options: use.List, around: same}
}

// picksValues reports whether a list holds strings or numbers that a first plan knows, and that are no instance's own.
func picksValues(use *flow.Use) bool {
	for choices := range use.ByScope() {
		first := choices[0]
		if list := first.Env.Eval(use.List); !isPlain(list) || list.Len() > 0 && flow.Repeated(list.At(0), first.Env.Scope) != nil {
			return false
		}
	}
	return len(use.Rest) == 0 && flow.Listed(use.Module, use.List) == nil
}

func isPlain(list *eval.Value) bool {
	return list.IsSequence() && !slices.ContainsFunc(list.Items(), func(v *eval.Value) bool { return !isPinnable(v) })
}

func isPinnable(v *eval.Value) bool {
	text, _ := v.Text()
	return v.Kind() == eval.Primitive && !v.Has(eval.Secret) && !secret.Shaped(text)
}
