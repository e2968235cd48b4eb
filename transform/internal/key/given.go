package key

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
	"github.com/tfmod/tfmod/transform/internal/detect"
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

func (r Request) isSensitive(source *detect.Source) bool {
	return source.List != nil && r.Members[0].Loop == nil &&
		!slices.ContainsFunc(r.Places, func(place trial.Place) bool { return !place.Scope.Eval(source.List).Has(eval.Secret) })
}

// givenParts lists what the user's key reads of the item, unless the user has said that it is no secret.
func (r Request) givenParts(source *detect.Source) []string {
	snippet, err := syntax.Parse(r.Given)
	if _, declassified := r.declassified(); err != nil || declassified || source.Unmasked {
		return nil
	}
	return partsRead(snippet.Expr)
}

// partsRead lists the paths from the item that a key reads, such as ".name".
func partsRead(key syntax.Expr) []string {
	var parts []string
	syntax.Inspect(key, func(e syntax.Expr) bool {
		if args, ok := syntax.Call(e, "lookup", -1); ok && len(args) > 1 && syntax.Is(args[0], Item) {
			name, _ := syntax.String(args[1])
			parts = append(parts, syntax.Field(name))
			return false
		}
		if _, plain := e.(*hclsyntax.ScopeTraversalExpr); plain && syntax.StartsWith(syntax.Traversal(e), Item) {
			parts = append(parts, strings.TrimPrefix(syntax.Canonical(e), Item))
		}
		return true
	})
	return parts
}
