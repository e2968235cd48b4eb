package key

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/finding"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/shape"
	"github.com/tfmod/tfmod/transform/internal/trial"
)

// Validate checks the form of a key that the user gives.
func Validate(text string) error {
	snippet, err := syntax.Parse(text)
	switch {
	case err != nil:
		return errors.New("it is not an expression")
	case !syntax.Uses(snippet.Expr, Item):
		return fmt.Errorf("it does not read `%s`, the element", Item)
	case slices.ContainsFunc([]string{"count", "each", "self"}, func(name string) bool { return syntax.Uses(snippet.Expr, name) }):
		return errors.New("a key cannot read count, each or self")
	}
	return nil
}

// declassified is X if the user's key is nonsensitive(X).
func (r Request) declassified() (string, bool) {
	snippet, err := syntax.Parse(r.Given)
	if err != nil {
		return "", false
	}
	inner, ok := syntax.Unary(snippet.Expr, "nonsensitive")
	if !ok {
		return "", false
	}
	return snippet.Src.Text(inner), true
}

func (r Request) isSensitive(source *shape.Source) bool {
	return source.Written != nil && r.Members[0].Loop == nil &&
		!slices.ContainsFunc(r.Instances, func(instance trial.ModuleInstance) bool { return !instance.Scope.Eval(source.Written).Has(eval.Secret) })
}

// given checks the user's own key.
func (r Request) given(source *shape.Source) (*Choice, *finding.Reason) {
	inner, declassified := r.declassified()
	if declassified && r.isSensitive(source) {
		// A loop over a sensitive list is sensitive whatever its keys are, so the list itself is unmasked.
		source, r.Given = source.Unmasked(), inner
	}
	all := r.itemsOf(source)
	if reason := all.gather(); reason != nil {
		return nil, reason
	}
	snippet, err := syntax.Parse(r.Given)
	if err != nil {
		return nil, all.reason(finding.CodeInvalidKey, chooseOne, "the key is not an expression")
	}
	for _, read := range pathsRead(snippet.Expr) {
		p := all.item()
		for _, next := range read {
			p = all.child(p, next)
		}
		if !declassified && all.isSecret(p) {
			return nil, all.sensitive(r.Given)
		}
	}
	choice := &Choice{Source: source, Text: r.Given, Reason: "you chose it", Given: true, expr: snippet.Expr}
	if reason := all.check(choice); reason != nil {
		return nil, reason
	}
	return choice, nil
}

// pathsRead lists the parts of the item that a key reads.
func pathsRead(key syntax.Expr) []path {
	var paths []path
	for _, s := range newTracer(&config.Module{}, func(syntax.Expr, bindings) (flow, bool) { return nil, false }).trace(key, bindings{}.with(Item, flow{{}})) {
		paths = append(paths, s.unparsed().from)
	}
	return paths
}
