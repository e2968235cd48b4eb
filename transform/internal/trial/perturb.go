package trial

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/alter"
	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

// Trial is a module with other inputs.
type Trial struct {
	// Name completes "it differs …".
	Name  string
	Scope *eval.Scope
}

// shortLength passes ten, where the order of numerals as text departs from that of numbers.
const shortLength = 12

// Perturbed varies a module's collections, and turns each of the switches, which are boolean variables.
func Perturbed(scope *eval.Scope, switches []config.Ref) []Trial {
	fill := filler{empties: true}.alter
	trials := []Trial{
		{"when the lists are reversed", scope.Fork(alter.Chain(shorten, lists(reversed)), nil)},
		{"when the lists are longer", scope.Fork(alter.Chain(shorten, lists(longer)), nil)},
		{"when the lists are shorter", scope.Fork(alter.Chain(shorten, lists(shorter)), nil)},
		{"when the lists are empty", scope.Fork(lists(func([]*eval.Value) []*eval.Value { return nil }), nil)},
		{"when the empty lists are filled", scope.Fork(alter.Chain(shorten, fill), nil)},
		{"when the lists differ in length", scope.Fork(alter.Chain(shorten, fill, uneven()), nil)},
	}
	for _, ref := range switches {
		trials = append(trials, Trial{"when " + ref.String() + " is switched", scope.Fork(alter.Chain(shorten, fill, alter.Only(opposite, ref)), nil)})
	}
	return trials
}

func opposite(v *eval.Value) *eval.Value {
	if truth, ok := v.Truth(); ok {
		return markedLike(v, eval.Bool(!truth))
	}
	return v
}

// markedLike keeps what is made from a secret a secret.
func markedLike(old, made *eval.Value) *eval.Value {
	if old.Has(eval.Secret) {
		return made.With(old.Marks())
	}
	return made
}

// PastTen grows the lists to where positions as text, "10" before "2", are out of order.
func PastTen(scope *eval.Scope) Trial {
	grow := func(items []*eval.Value) []*eval.Value {
		for items = longer(items); len(items) < shortLength; {
			items = append([]*eval.Value{another(items[0])}, items...)
		}
		return items
	}
	return Trial{"when the lists have more than ten items", scope.Fork(alter.Chain(shorten, filler{empties: true}.alter, lists(grow)), nil)}
}

// SwitchedOff assumes that conditions do not hold, and drops the variables that only they protect.
func SwitchedOff(scope *eval.Scope, conditions map[string]bool, nulled []config.Ref) *eval.Scope {
	off := map[string]bool{}
	for text, truth := range conditions {
		off[text] = !truth
	}
	return scope.Fork(alter.Chain(shorten, alter.Set(eval.NullValue(), nulled...)), assume(off))
}

func isConstructor(e syntax.Expr) bool {
	switch syntax.Bare(e).(type) {
	case *hclsyntax.TupleConsExpr, *hclsyntax.ObjectConsExpr:
		return true
	}
	return false
}

// lists changes every sequence among the inputs, also within mappings.
func lists(change func(items []*eval.Value) []*eval.Value) eval.Alteration {
	var apply func(v *eval.Value) *eval.Value
	apply = func(v *eval.Value) *eval.Value {
		if v.IsSequence() && v.Len() > 0 {
			return v.Rebuild(nil, change(v.Parts()))
		}
		return alter.Parts(v, apply)
	}
	return func(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		if v.Len() == 0 || !IsInput(scope, leaf) {
			return v
		}
		return apply(v)
	}
}

// longMapping is the size above which a map is data, and not a record whose fields are read by name.
const longMapping = 200

func shorten(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
	if v.IsMapping() && v.Len() > longMapping && IsInput(scope, leaf) {
		v = v.Rebuild(v.Keys()[:shortLength], v.Parts()[:shortLength])
	}
	return lists(func(items []*eval.Value) []*eval.Value { return items[:min(len(items), shortLength)] })(scope, leaf, v)
}

func reversed(items []*eval.Value) []*eval.Value {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func shorter(items []*eval.Value) []*eval.Value { return items[1:] }

func longer(items []*eval.Value) []*eval.Value {
	return append([]*eval.Value{another(items[len(items)-1])}, items...)
}

// uneven lengthens every other input, so that lists which are equally long today are not.
func uneven() eval.Alteration {
	turn := false
	return func(scope *eval.Scope, leaf eval.Leaf, v *eval.Value) *eval.Value {
		if !v.IsSequence() {
			return v
		}
		if turn = !turn; turn {
			return lists(longer)(scope, leaf, v)
		}
		return v
	}
}

// another is like v, but differs in every string and number.
func another(v *eval.Value) *eval.Value {
	text, _ := v.Text()
	switch n, whole := v.Int(); {
	case v.IsString() && v.Has(eval.Sampled):
		return markedLike(v, eval.Sample(text+"-z"))
	case v.IsString():
		return markedLike(v, eval.String(text+"-z").With(eval.Sampled))
	case whole:
		return markedLike(v, eval.Int(n+7919).With(eval.Sampled))
	}
	return alter.Parts(v, another)
}
