package match

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfmod/tfmod/internal/config"
	"github.com/tfmod/tfmod/internal/eval"
	"github.com/tfmod/tfmod/internal/syntax"
)

const replaceTriggeredBy = "replace_triggered_by"

// trigger is an entry of replace_triggered_by: a resource or an instance, and one of its attributes or "".
type trigger struct {
	owner     syntax.Expr
	attribute string
}

func triggersOf(block *config.Block) (triggers []trigger) {
	for _, nested := range block.Body.Blocks {
		if list := nested.Body.Attributes[replaceTriggeredBy]; nested.Type == "lifecycle" && list != nil {
			for _, e := range syntax.Children(list.Expr) {
				triggers = append(triggers, triggerOf(e))
			}
		}
	}
	return triggers
}

func triggerOf(e syntax.Expr) trigger {
	owner, rest := syntax.Bare(e), hcl.Traversal(nil)
	switch e := owner.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		owner, rest = e.Source, e.Traversal
	case *hclsyntax.ScopeTraversalExpr:
		for i, step := range e.Traversal {
			if _, named := step.(hcl.TraverseAttr); named && i > 1 {
				owner, rest = &hclsyntax.ScopeTraversalExpr{Traversal: e.Traversal[:i], SrcRange: e.SrcRange}, e.Traversal[i:]
				break
			}
		}
	}
	for _, step := range rest {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return trigger{owner, attribute.Name}
		}
	}
	return trigger{owner: owner}
}

// fires reports whether a plan updates or replaces what a trigger names. To create it is not enough.
func (f *forecast) fires(t trigger, instance *eval.Instance) bool {
	named := instance.Env().Eval(t.owner)
	return slices.ContainsFunc(append([]*eval.Value{named}, named.Items()...), func(v *eval.Value) bool {
		if v.Kind() != eval.Whole {
			return false
		}
		owner := v.Instance()
		switch fate := f.fateOf(owner); {
		case fate == nil:
			return false
		case t.attribute == "":
			return fate.Certain || len(fate.changed) > 0
		default:
			// A new object has the same arguments, and all else anew.
			return f.outdated(owner, t.attribute) || fate.Certain && !slices.Contains(owner.ArgumentNames(), t.attribute)
		}
	})
}
